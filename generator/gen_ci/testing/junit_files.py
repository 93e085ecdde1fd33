"""Takes a job's cases from the JUnit files that its scripts wrote."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from xml.etree import ElementTree

from gen_ci.errors import FailureError
from gen_ci.matrix.tests import JUnit
from gen_ci.results.model import Case, JobResult, TestResult
from gen_ci.steps.places import PLACE
from gen_ci.steps.workspace import Workspace
from gen_ci.system.text import without_colour
from gen_ci.testing.frameworks.reader import failure_in
from gen_ci.testing.log import EXCERPT_LINES, Publisher

_Stamp = tuple[int, int, int]


@contextmanager
def reading_junit(workspace: Workspace, junit: JUnit, result: JobResult) -> Iterator[None]:
    """Spans the scripts. If one fails, the cases are still read, and its error stands."""
    before = _stamps(workspace, junit.files)
    try:
        yield
    except FailureError:
        _read_fresh(workspace, junit, before, result)
        raise
    if faults := _read_fresh(workspace, junit, before, result):
        raise FailureError("\n".join(faults))


def _stamps(workspace: Workspace, patterns: list[str]) -> dict[str, _Stamp]:
    """A file from the checkout, an artifact or the last run keeps its stamp."""
    stamps = {}
    for pattern in patterns:
        for name in workspace.find(workspace.expand(pattern, workspace.job.place("junit"))):
            if (path := workspace.root / workspace.locate(name)).is_file():
                status = path.stat()
                stamps[name] = status.st_ino, status.st_ctime_ns, status.st_size
    return stamps


def _read_fresh(
    workspace: Workspace, junit: JUnit, before: dict[str, _Stamp], result: JobResult
) -> list[str]:
    faults, fresh = [], set()
    for pattern in junit.files:
        found = _stamps(workspace, [pattern])
        written = [name for name, stamp in found.items() if before.get(name) != stamp]
        if not written:
            older = ": what is there is from before it" if found else ""
            faults.append(f"this run wrote no JUnit file {pattern}{older}")
        fresh.update(written)
    publisher = Publisher(workspace, workspace.job.stage.directory)
    result.junit = [
        read_junit(workspace.root / workspace.locate(name), name, publisher)
        for name in sorted(fresh)
    ]
    faults += [fault for file in result.junit for fault in file.faults]
    passed = sum(case.verdict == "passed" for file in result.junit for case in file.cases)
    if not faults and passed < junit.at_least:
        faults.append(f"{passed:,} JUnit cases passed, and at least {junit.at_least:,} must")
    return faults


def read_junit(path: Path, name: str, publisher: Publisher) -> TestResult:
    cases, faults, counts_failures = [], [], False
    try:
        for _, element in ElementTree.iterparse(path):
            if element.tag == "testcase":
                cases.append(publisher.case(_case(element, publisher)))
                element.clear()
            elif element.tag in ("testsuite", "testsuites"):
                counts_failures |= any(_number(element, key) for key in ("failures", "errors"))
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        faults.append(f"{name} is not XML that can be read: {error}")
    if failed := [case.name for case in cases if case.verdict == "failed"]:
        faults.append(failure_in(name, failed))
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


def _case(element: ElementTree.Element, publisher: Publisher) -> Case:
    names = dict.fromkeys(filter(None, [element.get("classname"), element.get("name")]))
    case = Case(name=".".join(names), verdict="passed", seconds=_number(element, "time"))
    failure = next((child for child in element if child.tag in ("failure", "error")), None)
    skip, status = element.find("skipped"), element.get("status")
    if failure is not None or status in ("fail", "failed"):
        case.verdict = "failed"
        _explain(case, element, element if failure is None else failure, publisher)
    elif skip is not None or status in ("notrun", "disabled", "skipped"):
        case.verdict, case.message = "skipped", "" if skip is None else skip.get("message", "")
        if skip is not None and skip.get("type") == "pytest.xfail":
            case.verdict = "broken"
        # CTest writes a test that it could not start as skipped, though it counts it as failed.
        elif status == "notrun" and case.message and not case.message.startswith("SKIP_"):
            case.verdict = "failed"
    return case


def _explain(
    case: Case, element: ElementTree.Element, failure: ElementTree.Element, publisher: Publisher
) -> None:
    """pytest gives the assertion as the message, and CTest only gives the program's output."""
    trace = (failure.text or "").strip()
    text = without_colour(trace or element.findtext("system-out") or "").rstrip()
    places = (each for each in PLACE.finditer(text) if publisher.places.candidates(each[1]))
    lines = text.split("\n")[1 - EXCERPT_LINES :]
    if not trace:  # the output names the places of the cases that passed, too
        places = (each for each in places if not _line_at(text, each.end()).endswith(":PASS"))
    if place := next(places, None):
        case.file, case.line = place[1], int(place[2])
        if not trace:
            lines = text[text.rfind("\n", 0, place.start()) + 1 :].split("\n", EXCERPT_LINES)
    elif file := element.get("file"):
        case.file, case.line = file, int(_number(element, "line") or 0) or None
    message = failure.get("message", "")
    case.message = message if message and trace else "\n".join([message, *lines]).strip()


def _line_at(text: str, start: int) -> str:
    return text[start : start + 1000].partition("\n")[0]


def _number(element: ElementTree.Element, key: str) -> float | None:
    with suppress(ValueError):
        if 0 <= (number := float(element.get(key, ""))) < 1e9:
            return number
    return None
