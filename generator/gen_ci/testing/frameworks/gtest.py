"""Reads GoogleTest's output."""

import re
from collections.abc import Mapping

from gen_ci.results.model import Case, CaseVerdict
from gen_ci.testing.frameworks.reader import Reader, last_word

# Neither is anchored, because a test's own output need not end its line.
_MARK = re.compile(r"\[(==========| RUN      |       OK |  FAILED  |  SKIPPED |  PASSED  )\] (.*)")
_ASSERTION = re.compile(r"(?::(\d{1,9})|unknown file): (?:Failure|Skipped)\s*$")
_START = re.compile(r"Running (\d{1,9}) tests? from")
_MILLISECONDS = re.compile(r"\((\d{1,12}) ms\)\s*$")
_VERDICTS: dict[str, CaseVerdict] = {"OK": "passed", "FAILED": "failed", "SKIPPED": "skipped"}


class GTest(Reader):
    framework = "gtest"
    how_to_list_cases = "run it without --gtest_brief, and see whether its set-up skips them"

    def __init__(self, minimum: int, broken: Mapping[str, str]) -> None:
        super().__init__(minimum, broken)
        self._by_name: dict[str, Case] = {}
        self._announced: int | None = None  # None between runs
        self._seen = 0
        self._running: str | None = None
        self._place: tuple[str | None, int | None] | None = None  # of the first failed assertion
        self._repeats = False

    def _read_line(self, line: str) -> None:
        if mark := _MARK.search(line):
            self._read_mark(mark[1].strip(), mark[2])
        elif self._place:
            self._note(line)
        elif found := (": Failure" in line or ": Skipped" in line) and _ASSERTION.search(line):
            self._place = (
                (last_word(line[: found.start()]), int(found[1])) if found[1] else (None, None)
            )
        elif "Repeating all tests (iteration" in line:
            self._repeats = True

    def _read_mark(self, kind: str, rest: str) -> None:
        name = re.split(r"[\s,]", rest, maxsplit=1)[0]
        if kind == "RUN":
            self._end_abruptly()
            self._running, self.decided = name, False
            self._place, self._notes = None, []
        elif kind == "PASSED":
            self._read_summary(int(name) if re.fullmatch("[0-9]{1,9}", name) else 0)
        elif kind not in _VERDICTS:
            if start := _START.match(rest):
                if self._announced is not None:
                    self._end_abruptly()
                    self._restarted()
                self._announced, self._seen, self.decided = int(start[1]), 0, False
        elif name == self._running:
            took = _MILLISECONDS.search(rest[-40:])
            self._seen += 1
            self._end(name, _VERDICTS[kind], int(took[1]) / 1000 if took else None)
        elif kind == "FAILED":
            self._read_other_failure(name)

    def _read_summary(self, passed: int) -> None:
        self._end_abruptly()
        if not self.derailed:
            self._require_seen(self._seen, self._announced or max(passed, self._seen))
        self._announced, self._seen, self.decided = None, 0, True

    def _read_other_failure(self, name: str) -> None:
        """The summary lists the failed cases again, and also what failed outside any case."""
        if not name or name.isdigit():
            if name not in ("", "0"):
                return
            name = "its set-up or tear-down"
        name = name.removesuffix(":")
        if name not in self._by_name or self._by_name[name].verdict != "failed":
            self._end(name, "failed")

    def _end(self, name: str, verdict: CaseVerdict, seconds: float | None = None) -> None:
        case, message = Case(name=name, verdict=verdict, seconds=seconds), self._take_notes()
        if verdict != "passed":
            case.message, (case.file, case.line) = message, self._place or (None, None)
        self._running = self._place = None
        if (earlier := self._by_name.setdefault(name, case)) is case:
            self._add(case)
        elif not (self._fail_on_repeat(earlier, case) or self._repeats):
            self._restarted()

    def _end_abruptly(self) -> None:
        if self._running:
            self._notes.append("it started, and never finished")
            self._end(self._running, "failed")

    def finish(self) -> None:
        self._end_abruptly()
        super().finish()
