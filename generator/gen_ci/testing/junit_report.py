"""Reads one JUnit file. A case counts only if all that the file says of it means a pass."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from gen_ci.results.model import Case, CaseVerdict, TestResult
from gen_ci.steps.places import PLACE
from gen_ci.system.text import first_few
from gen_ci.testing.log import EXCERPT_LINES, Publisher

_SUITES = ("testsuite", "testsuites")
_FAILURES = ("failure", "error")
# What a case or a suite may hold that says nothing against it.
_NEUTRAL = {"system-out", "system-err", "properties", "property", "attachments", "skipped"}
_RETRIES = {"flakyFailure", "flakyError"}  # Maven's, for a case that passed in the end
_STATUSES: dict[str, CaseVerdict] = {
    **dict.fromkeys(("", "run", "completed", "ok", "pass", "passed", "success"), "passed"),
    **dict.fromkeys(("notrun", "skip", "skipped", "disabled", "suppressed"), "skipped"),
    **dict.fromkeys(("ignored", "pending", "untested"), "skipped"),
    **dict.fromkeys(("fail", "failed", "failure", "error"), "failed"),
    "xfail": "broken",
}
_PROLOGUE = re.compile(r"<\?xml\s[^<>]{0,200}>|<!DOCTYPE[^<>]{0,500}>|\ufeff")
_ENCODING = re.compile(rb"\s*<\?xml[^>]*encoding=[\"']([\w.-]+)")
_COLOUR = re.compile(r"(?:\x1b|&#27;|&#x1[bB];)\[[0-9;?]{0,32}[A-Za-z]")
# Tools copy a program's output into a report, though XML allows no such character.
_CONTROL = re.compile(
    r"[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
    r"|&#(?:0*(?:[0-8]|1[124-9]|2\d|3[01])|[xX]0*(?i:[0-8bcef]|1[0-9a-f]));"
)


class _NotJUnitError(Exception):
    pass


def read_junit(path: Path, name: str, publisher: Publisher) -> TestResult:
    cases, faults, counts_failures, strangers = [], [], False, []
    try:
        for element, parent, top in _elements(path):
            if element.tag == "testcase":
                cases.append(publisher.case(_case(element, top, publisher)))
                element.clear()
            elif element.tag in _SUITES:
                counts_failures |= _says_it_failed(element)
            elif parent.tag in _SUITES and element.tag not in _NEUTRAL:
                counts_failures |= any(
                    each.tag in _FAILURES or _says_it_failed(each) for each in element.iter()
                )
                strangers.append(element.tag)
        if strangers and not (cases or counts_failures):
            raise _NotJUnitError(f"it has <{strangers[0]}>, and no <testcase>")
    except (ParseError, LookupError, ValueError) as error:
        faults.append(f"{name} is not XML that can be read: {error}")
    except _NotJUnitError as error:
        faults.append(f"{name} is not a JUnit report: {error}")
    if failed := [case.name for case in cases if case.verdict == "failed"]:
        faults.append(f"{name} reports a failure in {first_few(failed)}")
    elif counts_failures:
        faults.append(f"{name} counts failures that none of its cases shows")
    passed = any(case.verdict == "passed" for case in cases)
    return TestResult(
        name=publisher.text(name),
        seconds=sum(case.seconds or 0 for case in cases),
        cases=cases,
        faults=list(map(publisher.text, faults)),
        skipped="" if passed or faults else "none of its cases passed",
    )


def _elements(path: Path) -> Iterator[tuple[Element, Element, Element]]:
    """Each element as it ends, with its parent and the outermost suite."""
    parser: XMLPullParser[Element] = XMLPullParser(["start", "end"])
    around: list[Element] = []
    for text in _as_one_document(path):
        parser.feed(text)
        for event, element in parser.read_events():  # type: ignore[misc]
            assert isinstance(element, Element)
            if event == "start":
                element.tag = element.tag.rpartition("}")[2]  # without a namespace
                if len(around) == 1 and element.tag not in _SUITES:
                    raise _NotJUnitError(f"it starts with <{element.tag}>, not <testsuite>")
                around.append(element)
            elif len(around) > 1:
                yield element, around[-2], around[1]
                around.pop()
            elif not len(element):
                raise _NotJUnitError("it has no <testsuite>")
            elif (element.text or "").strip() or any((e.tail or "").strip() for e in element):
                raise _NotJUnitError("it has text outside its <testsuite>")
    parser.close()


def _as_one_document(path: Path) -> Iterator[str]:
    """cmocka adds a document to the file for each group."""
    with path.open("rb") as file:
        start = file.read(200)
    declared = _ENCODING.match(start)
    encoding = declared[1].decode() if declared else "utf-8"
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    yield "<file>"
    with path.open(encoding=encoding, errors="replace") as text:
        while lines := text.readlines(1 << 16):
            yield _CONTROL.sub("", _PROLOGUE.sub("", _COLOUR.sub("", "".join(lines))))
    yield "</file>"


def _case(element: Element, top: Element, publisher: Publisher) -> Case:
    names = dict.fromkeys(filter(None, [element.get("classname"), element.get("name")]))
    verdict, message = _verdict(element, top)
    name, seconds = ".".join(names) or "a case with no name", _number(element, "time")
    case = Case(name=name, verdict=verdict, message=message, seconds=seconds)
    if verdict in ("failed", "broken") and not message:
        failure = next((child for child in element if child.tag in _FAILURES), element)
        _explain(case, element, failure, publisher)
    return case


def _verdict(element: Element, top: Element) -> tuple[CaseVerdict, str]:
    """With the reason, unless the case has a failure of its own to show."""
    statuses = _statuses(element)
    verdicts = [_STATUSES.get(status) for status in statuses]
    tags, skip = {child.tag for child in element}, element.find("skipped")
    reason = "" if skip is None else skip.get("message", "")
    if tags.intersection(_FAILURES) or _says_it_failed(element):
        return "broken" if reason.endswith("tagged with !mayfail") else "failed", ""  # Catch2's
    if "broken" in verdicts or (skip is not None and skip.get("type") == "pytest.xfail"):
        return "broken", reason
    # CTest writes a test that it could not start as skipped, though it counts it as failed.
    if "notrun" in statuses and reason and not reason.startswith("SKIP_"):
        return "failed", reason
    if skip is not None:
        return "skipped", reason
    if None in verdicts:
        return "failed", f"its status {statuses[verdicts.index(None)]!r} is not known as a pass"
    if strangers := tags - _NEUTRAL - _RETRIES:
        return "failed", f"it holds <{min(strangers)}>, which is not known as a pass"
    if not element.get("name"):  # as pytest writes the case in which it was interrupted
        return "failed", "it never finished"
    if "skipped" in verdicts or element.get("ignored") == "true":
        return "skipped", ""
    return ("skipped", "it never started") if _never_started(element, top) else ("passed", "")


def _statuses(element: Element) -> list[str]:
    return [element.get(key, "").strip().lower() for key in ("status", "result")]


def _says_it_failed(element: Element) -> bool:
    has_count = any(_number(element, key) for key in ("failures", "errors"))
    return has_count or "failed" in map(_STATUSES.get, _statuses(element))


def _never_started(element: Element, top: Element) -> bool:
    """GoogleTest writes such a case as a pass: in a mere list, or with the clock's zero."""
    if top.get("name") == "AllTests" and not ("failures" in top.attrib or "time" in element.attrib):
        return True
    started = element.get("timestamp", "")
    return started.startswith(("1969-", "1970-")) and started < top.get("timestamp", "")


def _explain(case: Case, element: Element, failure: Element, publisher: Publisher) -> None:
    """pytest's message is the assertion, CppUTest's has the place, and CTest gives only output."""
    trace = (failure.text or "").strip()
    text = (trace or element.findtext("system-out") or "").rstrip()
    places = (each for each in PLACE.finditer(text) if publisher.places.candidates(each[1]))
    lines = text.split("\n")[1 - EXCERPT_LINES :]
    if not trace:  # the output names the places of the cases that passed, too
        places = (each for each in places if not _line_at(text, each.end()).endswith(":PASS"))
    message = failure.get("message", "")
    if place := next(places, None) or PLACE.match(message):
        case.file, case.line = place[1], int(place[2])
        if not trace and place.string is text:
            lines = text[text.rfind("\n", 0, place.start()) + 1 :].split("\n", EXCERPT_LINES)
    elif file := element.get("file"):
        case.file, case.line = file, int(_number(element, "line") or 0) or None
    case.message = message if message and trace else "\n".join([message, *lines]).strip()


def _line_at(text: str, start: int) -> str:
    return text[start : start + 1000].partition("\n")[0]


def _number(element: Element, key: str) -> float | None:
    with suppress(ValueError):
        if 0 <= (number := float(element.get(key, ""))) < 1e9:
            return number
    return None
