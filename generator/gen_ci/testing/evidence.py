"""Reads a test's output as it comes, and says what is missing from it or wrong with it."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Protocol

from gen_ci.execution.known_failures import Symptoms
from gen_ci.execution.text import MAX_LINE, Lines, without_colour
from gen_ci.matrix.tests import Cycles, Expect, Values


class _Check(Protocol):
    def read(self, text: str) -> None: ...

    def faults(self) -> Iterator[str]: ...

    @property
    def decided(self) -> bool:
        """Whether it has seen all that it waits for, right or wrong."""


class Evidence:
    """Keeps counts and first faults, never the output itself."""

    def __init__(self, expect: Expect) -> None:
        self.symptoms = Symptoms(expected="\n".join(expect.contains))
        self._lines = Lines()
        self._phrases = _Phrases(expect)
        self._cycles = expect.cycles and _CycleCount(expect.cycles)
        values = expect.values and _Numbers(expect.values)
        gtest = _GTest(expect.gtest) if expect.gtest else None
        checks = self._phrases, values, gtest, self._cycles
        self._checks: list[_Check] = [check for check in checks if check]

    def feed(self, chunk: bytes) -> None:
        if chunk:
            self._read(self._lines.feed(chunk))
            self._phrases.search(without_colour(self._lines.unfinished))  # such as a prompt

    def finish(self) -> None:
        self._read(self._lines.finish())

    def _read(self, text: str) -> None:
        if text := without_colour(text):
            self.symptoms.read(text)
            for check in self._checks:
                check.read(text)

    @property
    def complete(self) -> bool:
        return all(check.decided for check in self._checks)

    @property
    def has_failed(self) -> bool:
        """Whether the test has failed, whatever may follow."""
        return bool(self.symptoms.fatal or self._phrases.forbidden)

    @property
    def cycles(self) -> int | None:
        return self._cycles.count if self._cycles else None

    def faults(self) -> list[str]:
        return [*self.symptoms.fatal, *(each for check in self._checks for each in check.faults())]


class _Phrases:
    def __init__(self, expect: Expect) -> None:
        self._missing = list(expect.contains)
        self._excluded = expect.excludes
        self._overlap = max(map(len, (*expect.contains, *expect.excludes)), default=1)
        self._before = ""  # a phrase can span lines
        self.forbidden: str | None = None

    def search(self, text: str) -> None:
        text = self._before + text
        self._missing = [phrase for phrase in self._missing if phrase not in text]
        self.forbidden = self.forbidden or next((p for p in self._excluded if p in text), None)

    def read(self, text: str) -> None:
        self.search(text)
        self._before = (self._before + text[-self._overlap :])[-self._overlap :]

    @property
    def decided(self) -> bool:
        return not self._missing

    def faults(self) -> Iterator[str]:
        if self.forbidden:
            yield f"the output holds {self.forbidden!r}"
        for phrase in self._missing:
            yield f"the output lacks {phrase!r}"


class _Captures:
    """Applies a user's pattern to each line, and keeps the first fault in what it captures."""

    def __init__(self, pattern: str) -> None:
        self._pattern = re.compile(pattern)
        self._fault: str | None = None

    def _captures(self, text: str) -> list[str]:
        lines = text.removesuffix("\n").split("\n")
        if not text.endswith("\n") or max(map(len, lines)) > MAX_LINE:
            self._fail(f"a line of over {MAX_LINE:,} characters is too long to read numbers from")
            return []
        return list(chain.from_iterable(map(self._pattern.findall, lines)))

    def _fail(self, fault: str) -> None:
        self._fault = self._fault or fault


class _Numbers(_Captures):
    def __init__(self, values: Values) -> None:
        super().__init__(values.pattern)
        self._values = values
        self._count = 0

    def read(self, text: str) -> None:
        captures = self._captures(text)
        due = self._values.equal[self._count : self._count + len(captures)]
        for index, (found, wanted) in enumerate(zip(captures, due, strict=False), self._count):
            if not self._equal(found, wanted):
                self._fail(f"value {index} is {found}, not {wanted}")
        self._count += len(captures)

    def _equal(self, found: str, wanted: float) -> bool:
        try:
            return abs(float(found) - wanted) <= self._values.tolerance  # never true of NaN
        except ValueError:
            return False

    @property
    def decided(self) -> bool:
        return self._count >= len(self._values.equal)

    def faults(self) -> Iterator[str]:
        if self._fault:
            yield self._fault
        if not self._count:
            yield f"no line matches the pattern of the values, {self._values.pattern}"
        elif self._count != len(self._values.equal):
            yield f"the number of values is {self._count:,}, not {len(self._values.equal):,}"


class _CycleCount(_Captures):
    """Of several counts, the largest has to meet the budget."""

    def __init__(self, cycles: Cycles) -> None:
        super().__init__(cycles.pattern)
        self._budget = cycles.budget
        self.count: int | None = None

    def read(self, text: str) -> None:
        for found in self._captures(text):
            if re.fullmatch("[0-9]{1,30}", digits := found.strip().replace(",", "")):
                self.count = max(self.count or 0, int(digits))
            else:
                self._fail(f"the cycle count is {found}, not a whole number")

    @property
    def decided(self) -> bool:
        return self.count is not None or bool(self._fault)

    def faults(self) -> Iterator[str]:
        if self._fault:
            yield self._fault
        elif self.count is None:
            yield f"no line matches the pattern of the cycle count, {self._pattern.pattern}"
        elif self._budget and self.count > self._budget:
            yield f"{self.count - self._budget:,} cycles over the budget of {self._budget:,}"


class _GTest:
    # Not anchored, because a test's own output need not end its line.
    _MARK = re.compile(
        r"\[(?:==========\] Running (?P<start>\d)| RUN      \] (?P<run>\S+)"
        r"|  FAILED  \] (?P<failed>[^\s,]*)|  PASSED  \] (?P<passed>\d{1,9}) tests?\.)"
    )

    def __init__(self, minimum: int) -> None:
        self._minimum = minimum
        self._passed = 0
        self._running: str | None = None
        self._failed: str | None = None
        self._unfinished = False
        self._restarted = False
        self.decided = False

    def read(self, text: str) -> None:
        for mark in self._MARK.finditer(text):
            if mark["passed"]:
                self._passed = max(self._passed, int(mark["passed"]))  # a repeat adds no tests
                self.decided, self._unfinished, self._running = True, False, None
            elif mark["start"]:
                self._restarted |= self._unfinished  # a board may reset when it crashes
                self.decided, self._unfinished = False, True
            elif mark["run"]:
                self.decided, self._running = False, mark["run"]
            elif not self._failed:
                outside_tests = not mark["failed"] or mark["failed"].isdigit()
                self._failed = "its set-up or tear-down" if outside_tests else mark["failed"]

    def faults(self) -> Iterator[str]:
        if self._failed:
            yield f"gtest reports a failure in {self._failed}"
        if self._restarted:
            yield "gtest started again before its summary"
        if not self.decided:
            yield "gtest gave no summary" + (f" after {self._running}" if self._running else "")
        elif self._passed < self._minimum and not self._failed:
            yield f"{self._passed:,} gtest tests passed, and at least {self._minimum:,} must"
