"""Models of tests, and of the evidence on which they pass."""

import re
from typing import Annotated, Any, NamedTuple

from gen_ci.matrix.reader import Unquoted
from gen_ci.matrix.validation import Limits, ShortForm
from gen_ci.matrix.values import (
    Filled,
    NumberPattern,
    OneOrMore,
    Paths,
    PositiveInt,
    ProjectPath,
    Reason,
    Words,
    as_list,
    not_empty,
    project_path,
    shorthand,
)

PLACEHOLDER = re.compile(r"\{(each|stem)\}")
WHOLE_TEST = "*"
NUMBER = re.compile(
    r"[+-]?(?:0x[0-9a-f]+|(?:\d+(?:_\d+)*(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?|\.?(?:inf(?:inity)?|nan))",
    re.ASCII | re.IGNORECASE,
)

_LIST_WITHOUT_BRACKETS = re.compile(r"[,;\uff0c]|^[-\u2013\u2022].*\s[-\u2013\u2022]|^\u2022")


def _not_a_bare_list(value: Any) -> Any:
    """`excludes: FAIL, ERROR` would be one text, which no output holds."""
    if isinstance(value, Unquoted) and _LIST_WITHOUT_BRACKETS.search(value):
        raise ValueError(
            f"write a list as [a, b], or put quotes around {value!r} if it is one text"
        )
    return as_list(value)


def _numbers_or_file(texts: list[str]) -> list[str]:
    wrong = [text for text in texts if not NUMBER.fullmatch(text)]
    if not wrong:
        return texts
    if len(texts) > 1 or not re.search("[A-Za-z{]", wrong[0]):
        raise ValueError(f"expected a number, a list such as [1, 2] or a file, not {wrong[0]!r}")
    return [project_path(wrong[0])]


class Values(NamedTuple):
    """Numbers that the output must hold: these, in order, and no more."""

    equal: Annotated[OneOrMore[str], not_empty, _numbers_or_file]
    """The numbers, or a text file that holds them."""
    pattern: NumberPattern = r"^\s*\[\d+\] (\S+)$"
    """Captures each number from a line. The default reads the output of gen-ci's runner."""
    tolerance: Annotated[float, Limits(at_least=0)] | None = None
    """The absolute difference that counts as equal. With neither tolerance, integers must be
    exact, and floats get 1e-8 here and a relative 1e-5."""
    relative_tolerance: Annotated[float, Limits(at_least=0)] | None = None
    """A share of the expected number that is added to `tolerance`."""

    @property
    def file(self) -> str | None:
        return None if NUMBER.fullmatch(self.equal[0]) else self.equal[0]


class Cycles(NamedTuple):
    """A cycle count to report."""

    pattern: NumberPattern
    """Captures the count from a line."""
    budget: PositiveInt | None = None
    """The most cycles that pass."""


class Expect(NamedTuple):
    """The evidence on which a test passes."""

    exit_code: int | None = None
    """The exit code. Default: `0`."""
    contains: OneOrMore[Filled] = []
    """Text that must appear."""
    excludes: Annotated[list[Filled], ShortForm(_not_a_bare_list)] = []
    """Text that must not appear."""
    values: Values | None = None
    """Numbers that must appear."""
    gtest: PositiveInt | None = None
    """At least this many gtest tests pass, and none fails."""
    unity: PositiveInt | None = None
    """At least this many Unity tests pass, and none fails."""
    tap: PositiveInt | None = None
    """At least this many TAP tests pass, and none fails."""
    cycles: Cycles | None = None
    """A cycle count that must appear."""

    @property
    def reads_output(self) -> bool:
        return bool(self.contains or self.values or self.gtest or self.unity or self.tap)

    def check(self) -> None:
        if not self.reads_output and self.exit_code is None:
            raise ValueError("give `contains`, `values`, `gtest`, `unity`, `tap` or `exit_code`")


class Test(NamedTuple):
    """One run of a program: on the core's simulator, or directly in a stage with no cores."""

    expect: Expect
    """What makes it pass."""
    each: Paths[ProjectPath] = []
    """Globs. After the build, each file that matches is a test. In `program`, `args` and
    `equal`, `{each}` is its path and `{stem}` is its name without the suffix."""
    program: ProjectPath = "{each}"
    """The program. It is required without `each`."""
    args: OneOrMore[str] = []
    """Its arguments."""
    cores: Words[str] | None = None
    """Only on these of the stage's cores."""
    timeout: Annotated[float, Limits(above=0, at_most=432_000)] = 300
    """Its time limit in seconds."""
    watch: Annotated[float, Limits(at_least=0, at_most=432_000)] = 1
    """On a simulator that never exits: the seconds to keep watching after the evidence."""
    broken: Annotated[dict[Filled, Reason], shorthand(WHOLE_TEST)] = {}
    """Why it is known to fail, or reasons by the name of a case. With `each`, a name is `FILE` or
    `FILE/CASE`. What is marked and passes is an error."""
    retries: Annotated[int, Limits(at_least=0, at_most=100)] = 0
    """How often to try again after a failure. A later pass is shown as flaky."""

    def check(self) -> None:
        if not self.each:
            if self.program == "{each}":
                raise ValueError("missing key 'program', or 'each' to find the programs")
            if any("{each}" in text for text in (self.program, *self.args)):
                raise ValueError("`{each}` needs the key `each`")
        elif not any(map(PLACEHOLDER.search, (self.program, *self.args))):
            raise ValueError('every match would run the same command: put "{each}" in `args`')


class JUnit(NamedTuple):
    """JUnit files that the stage's scripts write. Their cases become the job's."""

    files: Paths[ProjectPath]
    """The files, or globs of them."""
    at_least: PositiveInt = 1
    """At least this many cases pass, and none fails."""


JUnitFiles = Annotated[JUnit, shorthand("files")]
