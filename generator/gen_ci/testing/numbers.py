"""The numbers in a test's output: its values, its cycle count and its costs."""

import math
import re
from collections.abc import Iterator, Sequence
from decimal import MAX_EMAX, MAX_PREC, Context, Decimal
from itertools import chain
from typing import NamedTuple

from gen_ci.matrix.tests import NUMBER, Cycles, Values
from gen_ci.system.text import MAX_LINE

# ExecuTorch's own defaults. They hold a float32's rounding, and tell 0 from any likely result.
DEFAULT_TOLERANCE = 1e-8
DEFAULT_RELATIVE_TOLERANCE = 1e-5
MAX_COSTS = 100_000

_INTEGER = re.compile(r"[+-]?(?:0[xX][0-9a-fA-F]+|[0-9_]+)")
_WHOLE = re.compile(rf"{_INTEGER.pattern}(?:\.0*)?")
_EXACT = Context(prec=MAX_PREC, Emax=MAX_EMAX, traps=[])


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


class _Mismatch(NamedTuple):
    error: float
    description: str


class Numbers(_Captures):
    def __init__(self, values: Values, expected: Sequence[str]) -> None:
        super().__init__(values.pattern)
        self._expected = expected
        self._for_integers = self._for_floats = (
            values.tolerance or 0,
            values.relative_tolerance or 0,
        )
        if values.tolerance is None and values.relative_tolerance is None:
            self._for_floats = DEFAULT_TOLERANCE, DEFAULT_RELATIVE_TOLERANCE
        self._count = self._wrong = 0
        self._first: _Mismatch | None = None
        self._largest: _Mismatch | None = None

    def read(self, text: str) -> None:
        captures = self._captures(text)
        due = self._expected[self._count : self._count + len(captures)]
        for index, (found, wanted) in enumerate(zip(captures, due, strict=False), self._count):
            if found != wanted and (error := self._error(found.strip(), wanted)):
                mismatch = _Mismatch(error, f"value {index} is {found}, not {wanted}")
                self._wrong += 1
                self._first = self._first or mismatch
                if not self._largest or error > self._largest.error:
                    self._largest = mismatch
        self._count += len(captures)

    def _error(self, found: str, wanted: str) -> float:
        """How far apart they are, or 0 if they count as equal."""
        if not NUMBER.fullmatch(found):
            return math.inf
        if _INTEGER.fullmatch(wanted) and _WHOLE.fullmatch(found):
            absolute, relative = map(Decimal, self._for_integers)
            distance = _EXACT.subtract(_exact(found), _exact(wanted)).copy_abs()
            allowed = _EXACT.fma(relative, _exact(wanted).copy_abs(), absolute)
            return 0 if distance <= allowed else float(distance)
        actual, expected = float(_exact(found)), float(_exact(wanted))
        if not (math.isfinite(actual) and math.isfinite(expected)):
            return 0 if str(actual) == str(expected) else math.inf  # NaN does not equal itself
        error = abs(actual - expected)
        return 0 if error <= self._for_floats[0] + self._for_floats[1] * abs(expected) else error

    @property
    def decided(self) -> bool:
        return self._count >= len(self._expected)

    def faults(self) -> Iterator[str]:
        if self._fault:
            yield self._fault
        if self._first and self._largest:
            yield self._first.description
            if len(self._expected) > 1:
                yield (
                    f"{self._wrong:,} of {len(self._expected):,} values differ, and the largest "
                    f"error is {self._largest.error:.6g}, where {self._largest.description}"
                )
        if not self._count:
            yield f"no line matches the pattern of the values, {self._pattern.pattern}"
        elif self._count != len(self._expected):
            yield f"the number of values is {self._count:,}, not {len(self._expected):,}"


def _exact(number: str) -> Decimal:
    """Decimal reads an integer of any length, where `int` has a limit."""
    number = number.lower()
    if "x" in number:
        return Decimal(int(number, 16))
    return _EXACT.create_decimal(re.sub(r"_|\.(?=[in])", "", number))  # YAML writes .inf and .nan


class CycleCount(_Captures):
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


class Costs:
    """Collects lines such as `# cost conv add.out: 1200 cycles`. Those of one name add up."""

    _LINE = re.compile(r"# cost ([^\n]{1,300}): ([0-9]{1,30}) (instructions|cycles)\b")
    decided = True  # no test has to print any

    def __init__(self) -> None:
        self.by_name: dict[str, int] = {}
        self.unit: str | None = None
        self._fault: str | None = None

    def read(self, text: str) -> None:
        for name, amount, unit in self._LINE.findall(text) if "# cost " in text else ():
            self.unit = self.unit or unit
            if unit != self.unit:
                self._fault = "some costs are in cycles, and some in instructions"
            elif len(self.by_name) >= MAX_COSTS and name not in self.by_name:
                self._fault = f"the output has costs of more than {MAX_COSTS:,} names"
            else:
                self.by_name[name] = self.by_name.get(name, 0) + int(amount)

    def faults(self) -> Iterator[str]:
        if self._fault:
            yield self._fault
