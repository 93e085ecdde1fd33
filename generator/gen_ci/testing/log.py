"""What is kept of a test: its verdict, its log if it failed, and JUnit XML."""

import shlex
from typing import NamedTuple
from xml.etree import ElementTree

from gen_ci.execution.secrets import Secrets
from gen_ci.execution.text import Lines, printable, without_colour
from gen_ci.execution.workspace import Workspace

KEPT_BYTES = 1 << 19  # of each end of a log
EXCERPT_LINES = 20
LINE_WIDTH = 300


class Verdict(NamedTuple):
    """Its text is printable, and holds no secret."""

    name: str
    seconds: float
    cycles: int | None
    faults: tuple[str, ...] = ()
    remedies: tuple[str, ...] = ()
    excerpt: str = ""  # the command, and the end of the log

    @property
    def passed(self) -> bool:
        return not self.faults


class Log:
    """The start and the end of an output of any length."""

    def __init__(self) -> None:
        self._kept = bytearray()
        self._dropped = 0

    def add(self, chunk: bytes) -> None:
        self._kept += chunk
        if len(self._kept) > 4 * KEPT_BYTES:  # not at every chunk, or each would move the rest
            self._drop_middle()

    def _drop_middle(self) -> None:
        if len(self._kept) > 2 * KEPT_BYTES:
            self._dropped += len(self._kept) - 2 * KEPT_BYTES
            del self._kept[KEPT_BYTES:-KEPT_BYTES]

    def text(self, secrets: Secrets) -> str:
        self._drop_middle()
        if not self._dropped:
            return printable(secrets.mask(_decode(self._kept)))
        start = secrets.mask(_decode(self._kept[:KEPT_BYTES]), cut_after=True)
        end = secrets.mask(_decode(self._kept[KEPT_BYTES:]), cut_before=True)
        return printable(f"{start}\n[gen-ci left out {self._dropped:,} bytes here]\n{end}")


def _decode(content: bytearray) -> str:
    return without_colour("".join(Lines().of([bytes(content)]))).removesuffix("\n")


def failed(
    workspace: Workspace,
    verdict: Verdict,
    faults: list[str],
    remedies: list[str],
    command: list[str],
    log: Log,
) -> Verdict:
    """Write the test's log, and add the reasons to its verdict."""
    secrets = workspace.secrets
    heading, text = printable(f"$ {shlex.join(map(secrets.mask, command))}"), log.text(secrets)
    file = workspace.root / workspace.job.reports_folder / f"{verdict.name}.log"
    file.write_text(f"{heading}\n{text}\n", encoding="utf-8")
    last = text.rsplit("\n", EXCERPT_LINES)[-EXCERPT_LINES:] if text else []
    return verdict._replace(
        faults=tuple(_shorten(printable(secrets.mask(fault))) for fault in faults),
        remedies=tuple(dict.fromkeys(remedies)),
        excerpt="\n".join([heading, *map(_shorten, last)]),
    )


def _shorten(line: str) -> str:
    return line if len(line) <= LINE_WIDTH else f"{line[:LINE_WIDTH]}..."


def write_junit(workspace: Workspace, verdicts: list[Verdict]) -> None:
    job = workspace.job
    totals = {
        "tests": str(len(verdicts)),
        "failures": str(sum(not verdict.passed for verdict in verdicts)),
        "errors": "0",
        "time": f"{sum(verdict.seconds for verdict in verdicts):.3f}",
    }
    top = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(top, "testsuite", {"name": job.id, **totals})
    for verdict in verdicts:
        case = ElementTree.SubElement(
            suite, "testcase", name=verdict.name, classname=job.id, time=f"{verdict.seconds:.3f}"
        )
        if verdict.cycles is not None:
            properties = ElementTree.SubElement(case, "properties")
            ElementTree.SubElement(properties, "property", name="cycles", value=str(verdict.cycles))
        if not verdict.passed:
            failure = ElementTree.SubElement(case, "failure", message="; ".join(verdict.faults))
            failure.text = "\n".join([*verdict.remedies, verdict.excerpt])
    ElementTree.indent(top)
    file = workspace.root / job.reports_folder / "junit.xml"
    ElementTree.ElementTree(top).write(file, encoding="utf-8", xml_declaration=True)
