"""Reads a test's output as it comes, and says what is missing from it or wrong with it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol

from gen_ci.matrix.tests import Expect
from gen_ci.results.model import Case
from gen_ci.steps.known_failures import Symptoms
from gen_ci.system.text import LineSplitter, without_colour
from gen_ci.testing.frameworks.gtest import GTest
from gen_ci.testing.frameworks.reader import Reader
from gen_ci.testing.frameworks.tap import Tap
from gen_ci.testing.frameworks.unity import Unity
from gen_ci.testing.numbers import Costs, CycleCount, Numbers


class _Check(Protocol):
    def read(self, text: str) -> None: ...

    def faults(self) -> Iterator[str]: ...

    @property
    def decided(self) -> bool:
        """Whether it has seen all that it waits for, right or wrong."""


class Evidence:
    """Keeps cases, counts and first faults, never the output itself."""

    def __init__(
        self,
        expect: Expect,
        numbers: Sequence[str] = (),
        broken_cases: Mapping[str, str] | None = None,
    ) -> None:
        """`numbers` are those of the file that `equal` names, if it names one."""
        self.symptoms = Symptoms(expected="\n".join(expect.contains))
        self.costs = Costs()
        self._lines = LineSplitter()
        self._phrases = _Phrases(expect)
        self._cycles = expect.cycles and CycleCount(expect.cycles)
        values = expect.values and Numbers(expect.values, numbers or expect.values.equal)
        self._readers = list(_readers(expect, broken_cases or {}))
        checks = self._phrases, values, *self._readers, self._cycles, self.costs
        self._checks: list[_Check] = [check for check in checks if check]

    def feed(self, chunk: bytes) -> None:
        if chunk:
            self._read(self._lines.feed(chunk))
            self._phrases.search(without_colour(self._lines.unfinished))  # such as a prompt

    def finish(self) -> None:
        self._read(self._lines.finish())
        for reader in self._readers:
            reader.finish()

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
        has_derailed = any(reader.derailed for reader in self._readers)
        return bool(self.symptoms.fatal or self._phrases.forbidden or has_derailed)

    @property
    def cases(self) -> list[Case]:
        return [case for reader in self._readers for case in reader.cases]

    @property
    def cycles(self) -> int | None:
        return self._cycles.count if self._cycles else None

    def faults(self) -> list[str]:
        return [*self.symptoms.fatal, *(each for check in self._checks for each in check.faults())]


def _readers(expect: Expect, broken_cases: Mapping[str, str]) -> Iterator[Reader]:
    if expect.gtest:
        yield GTest(expect.gtest, broken_cases)
    if expect.unity:
        yield Unity(expect.unity, broken_cases)
    if expect.tap:
        yield Tap(expect.tap, broken_cases)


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
