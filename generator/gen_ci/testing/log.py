"""What is kept of a failed test's output."""

import shlex

from gen_ci.execution.secrets import Secrets
from gen_ci.execution.text import Lines, printable, without_colour
from gen_ci.execution.workspace import Workspace
from gen_ci.results.model import TestResult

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
    return without_colour("".join(Lines().of([bytes(content)]))).removesuffix("\n")


def explain_failure(
    workspace: Workspace,
    result: TestResult,
    faults: list[str],
    remedies: list[str],
    command: list[str],
    log: Log,
) -> None:
    """Write the test's log, and add the reasons to its result."""
    secrets = workspace.secrets
    heading = printable(f"$ {shlex.join(map(secrets.mask, command))}")
    text = workspace.folder.in_users_terms(log.text(secrets))
    (workspace.reports / f"{result.name}.log").write_text(f"{heading}\n{text}\n", encoding="utf-8")
    last = text.rsplit("\n", EXCERPT_LINES)[-EXCERPT_LINES:] if text else []
    result.faults = [_shorten(printable(secrets.mask(fault))) for fault in faults]
    result.remedies = list(dict.fromkeys(remedies))
    result.excerpt = "\n".join([heading, *map(_shorten, last)])


def _shorten(line: str) -> str:
    return line if len(line) <= LINE_WIDTH else f"{line[:LINE_WIDTH]}..."
