"""What is kept of a test's output."""

import shlex
from functools import cache, partial
from pathlib import Path

from gen_ci.guard.secrets import Secrets
from gen_ci.results.model import Case, TestResult
from gen_ci.steps.places import FAILED_ASSERTION, PLACE, Places, unplaced
from gen_ci.steps.workspace import Workspace
from gen_ci.system.text import LineSplitter, printable, without_colour

KEPT_BYTES = 1 << 19  # of each end of a log
EXCERPT_LINES = 20
LINE_WIDTH = 300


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
    return without_colour("".join(LineSplitter().of([bytes(content)]))).removesuffix("\n")


class Publisher:
    """Makes a program's text fit for a report: masked, printable, and naming the user's files."""

    def __init__(self, workspace: Workspace, directory: str = ".") -> None:
        self._workspace = workspace
        self.places = Places(workspace.project.root, workspace.root, directory)
        self._make_folder = cache(partial(Path.mkdir, parents=True, exist_ok=True))

    def text(self, text: str) -> str:
        """Its first lines. Secrets are masked first, so that no cut leaves half of one."""
        masked = self._workspace.folder.in_users_terms(self._workspace.secrets.mask(text))
        return "\n".join(
            map(_shorten, printable(masked).split("\n", EXCERPT_LINES)[:EXCERPT_LINES])
        )

    def case(self, case: Case) -> Case:
        case.name, case.message = self.text(case.name), case.message and self.text(case.message)
        if case.file and case.verdict != "passed":
            case.file = self.places.of_assertion(case.file, case.line) or unplaced(case.file)
        elif case.file:
            case.file = self.places.find(case.file) or case.file
        case.file = case.file and self.text(case.file)
        return case

    def mark_assertion(self, test: TestResult, log: Log) -> None:
        """A failed `assert` ends a program before its framework can say where."""
        if any(case.file for case in test.failed_cases):
            return
        for line in filter(FAILED_ASSERTION.search, log.text(self._workspace.secrets).split("\n")):
            for printed, number in PLACE.findall(line):
                if file := self.places.of_assertion(printed, int(number)):
                    if not (test.cases and test.cases[-1].verdict == "failed"):
                        test.cases.append(Case(name="an assertion", verdict="failed"))
                    case = test.cases[-1]
                    case.message = self.text(f"{line}\n{case.message}".strip())
                    case.file, case.line = self.text(file), int(number)
                    return

    def log(self, file: str, command: list[str], log: Log) -> str:
        """Write a log to the job's reports, and return its command and its last lines."""
        workspace = self._workspace
        heading = printable(f"$ {shlex.join(map(workspace.secrets.mask, command))}")
        text = workspace.folder.in_users_terms(log.text(workspace.secrets))
        path = workspace.reports / file
        self._make_folder(path.parent)
        path.write_bytes(f"{heading}\n{text}\n".encode())
        last = text.rsplit("\n", EXCERPT_LINES)[-EXCERPT_LINES:] if text else []
        return "\n".join([heading, *map(_shorten, last)])


def _shorten(line: str) -> str:
    return line if len(line) <= LINE_WIDTH else f"{line[:LINE_WIDTH]}..."
