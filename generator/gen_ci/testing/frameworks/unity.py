"""Reads the output of Unity, and of its fixture extension."""

import re
from collections.abc import Mapping

from gen_ci.results.model import Case, CaseVerdict
from gen_ci.testing.frameworks.reader import Reader, last_word

_VERDICT = re.compile(r":(PASS|FAIL|IGNORE|INFO)\b:? ?")
_LINE_NUMBER = re.compile(r":(\d{1,9})(?::|\)? )")  # the second form is for Eclipse and Qt Creator
_FILE_END = re.compile(r"\.[A-Za-z]\w{0,3}$")
_REPEAT = re.compile(r"Unity test run (\d{1,9}) of (\d{1,9})")
_SUMMARY = re.compile(r"(?<!\d)(\d{1,9}) Tests (\d{1,9}) Failures (\d{1,9}) Ignored")
_FIXTURE = re.compile(r"(IGNORE_)?TEST\((\w{1,200}), (\w{1,200})\)")
_FIXTURE_PASS = re.compile(r" PASS(?: \(\d+ ms\))?\s*$")
_VERDICTS: dict[str, CaseVerdict] = {"PASS": "passed", "FAIL": "failed", "IGNORE": "skipped"}


class Unity(Reader):
    framework = "Unity"
    how_to_list_cases = "a program that uses Unity's fixtures needs -v"

    def __init__(self, minimum: int, broken: Mapping[str, str]) -> None:
        super().__init__(minimum, broken)
        self._run: list[Case] = []  # the cases since the last summary
        self._first_cases: set[tuple[str, str | None]] = set()  # of each run so far
        self._running: str | None = None  # a fixture prints its name first, and its verdict later
        self._repeat = self._repeats = 1  # which run of how many, with the fixture's `-r`
        self._by_name: dict[str, Case] = {}

    def _read_line(self, line: str) -> None:
        verdict = _VERDICT.search(line)
        head = line[: verdict.start()] if verdict else line
        if fixture := _FIXTURE.search(head):
            self._running = f"{fixture[2]}.{fixture[3]}"
            head = head.replace(fixture[0], " ")
        places = list(_LINE_NUMBER.finditer(head.partition('("')[0])) if verdict else []
        if verdict and places:
            if verdict[1] in _VERDICTS:
                # A logger's prefix and a case's name may hold a colon and a number too.
                after_files = [each for each in places if _ends_in_file(head, each.start())]
                place = (after_files or places)[-1]
                self._end(
                    head[place.end() :].strip() or self._running or "a test with no name",
                    _VERDICTS[verdict[1]],
                    message="" if verdict[1] == "PASS" else line[verdict.end() :].strip(),
                    file=last_word(head[: place.start()]),
                    line=int(place[1]),
                )
        elif self._running and fixture and fixture[1]:
            self._end(self._running, "skipped")
        elif self._running and _FIXTURE_PASS.search(line):
            self._end(self._running, "passed")
        elif summary := " Failures " in line and _SUMMARY.search(line):
            self._read_summary(int(summary[1]), int(summary[2]))
        elif repeat := _REPEAT.search(line):
            if int(repeat[1]) != self._repeat % self._repeats + 1:
                self._restarted()
            self._repeat, self._repeats = int(repeat[1]), max(int(repeat[2]), 1)
            self.decided = False

    def _end(self, name: str, verdict: CaseVerdict, **details: str | int | None) -> None:
        case = Case.model_validate({"name": name, "verdict": verdict, **details})
        self._running, self.decided = None, False
        if not self._run and self._repeat == 1:
            if (name, case.file) in self._first_cases:
                self._restarted()
                return
            self._first_cases.add((name, case.file))
        self._run.append(case)
        if self._repeat == 1 or not (earlier := self._by_name.get(name)):
            self._by_name[name] = case
            self._add(case)
        else:
            self._fail_on_repeat(earlier, case)

    def _read_summary(self, tests: int, failures: int) -> None:
        self._require_seen(len(self._run), tests)
        if not self.derailed and failures > sum(case.verdict == "failed" for case in self._run):
            self.derailed = f"Unity counts {failures:,} failures, and has not named them all"
        self._run, self._running, self.decided = [], None, self._repeat >= self._repeats

    def _unfinished(self) -> str:
        run = f" in run {self._repeat + (not self._run):,} of {self._repeats:,}"
        return super()._unfinished() + (run if self._repeat < self._repeats else "")


def _ends_in_file(text: str, end: int) -> bool:
    return bool(_FILE_END.search(text[max(end - 5, 0) : end]))
