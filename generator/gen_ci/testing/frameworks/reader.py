"""What the readers share: the rule that only a case that was seen to run can count."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping

from gen_ci.results.model import Case
from gen_ci.system.text import first_few
from gen_ci.testing.globs import is_glob, patterns_by_name

MAX_CASES = 1_000_000
MESSAGE_LINES = 20
RESTARTED = "started again, as it does when a board resets"

_STRAY_BYTES = re.compile("[\0-\b\v-\x1f\x7f\N{REPLACEMENT CHARACTER}\ufeff]+")


class Reader(ABC):
    framework: str
    how_to_list_cases = ""  # for a framework that can be told to print its summary alone

    def __init__(self, minimum: int, broken: Mapping[str, str]) -> None:
        """`broken` holds the reasons of the known failures, by a name or a glob."""
        self.cases: list[Case] = []
        self.decided = False  # whether the output is at the end of a run
        self.derailed: str | None = None  # a fault after which no more is read
        self._minimum = minimum
        self._broken = broken
        self._unused_marks = {name for name in broken if not is_glob(name)}
        self._counted = 0
        self._notes: list[str] = []  # the lines that explain the current case
        self._is_rest_of_line = False

    @abstractmethod
    def _read_line(self, line: str) -> None: ...

    def read(self, text: str) -> None:
        *lines, cut_line = _STRAY_BYTES.sub("", text).split("\n")
        for line in [*lines, cut_line] if cut_line else lines:
            if self.derailed:
                return
            self._read_line(line)
            self._is_rest_of_line = False
        self._is_rest_of_line = bool(cut_line)

    def finish(self) -> None:
        """Hold the cases against the marks, now that the output has ended."""
        marks = patterns_by_name(self._broken, {case.name for case in self.cases})
        for case in self.cases:
            mark = case.name if case.name in self._broken else None
            mark = mark or next(iter(marks.get(case.name, ())), None)
            self._counted += case.verdict == "passed" or (case.verdict == "failed" and bool(mark))
            if not mark:
                continue
            self._unused_marks.discard(mark)
            if case.verdict == "failed":
                case.verdict, case.message = "broken", f"{self._broken[mark]}\n{case.message}"
            elif case.verdict == "passed":
                case.verdict = "failed"
                case.message = f"it passes, so remove its `broken` mark: {self._broken[mark]}"

    def faults(self) -> Iterator[str]:
        if failed := [case.name for case in self.cases if case.verdict == "failed"]:
            yield f"{self.framework} reports a failure in {first_few(failed)}"
        if self.derailed:
            yield self.derailed
        elif not self.decided:
            yield self._unfinished()
        elif self._counted < self._minimum and not failed:
            passed = f"{self._counted:,} {self.framework} tests passed"
            yield f"{passed}, and at least {self._minimum:,} must"
        elif self._unused_marks:
            yield f"`broken` names {min(self._unused_marks)!r}, and there is no such case"

    def _unfinished(self) -> str:
        after = f" after {self.cases[-1].name}" if self.cases else ""
        return f"{self.framework} gave no summary{after}"

    def _add(self, case: Case) -> None:
        self.cases.append(case)
        if len(self.cases) > MAX_CASES:
            self.derailed = f"the output has more than {MAX_CASES:,} cases"

    def _fail_on_repeat(self, earlier: Case, repeat: Case) -> bool:
        """A case that runs several times counts once. True if this is its first failure."""
        if is_first := repeat.verdict == "failed" and earlier.verdict != "failed":
            earlier.verdict, earlier.message = repeat.verdict, repeat.message
            earlier.file, earlier.line = repeat.file, repeat.line
        return is_first

    def _note(self, line: str) -> None:
        # The rest of a very long line may start with half of a secret, which cannot be masked.
        if len(self._notes) < MESSAGE_LINES and line.strip() and not self._is_rest_of_line:
            self._notes.append(line.rstrip())

    def _take_notes(self) -> str:
        notes, self._notes = self._notes, []
        return "\n".join(notes)

    def _require_seen(self, seen: int, announced: int) -> None:
        if seen > announced:
            self._restarted()
        elif seen < announced:
            hint = f": {self.how_to_list_cases}" if self.how_to_list_cases else ""
            self.derailed = (
                f"{self.framework} counts {announced:,} tests, and {seen:,} were seen to run{hint}"
            )

    def _restarted(self) -> None:
        self.derailed = f"{self.framework} {RESTARTED}"


def last_word(text: str) -> str | None:
    """A file's name, without the prefix that a logger put before it."""
    word = re.split(r"[\s\]>|(]", text[-1000:])[-1]
    return word.removeprefix("file://") or None
