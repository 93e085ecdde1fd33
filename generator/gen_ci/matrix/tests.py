"""Models of tests, and of the evidence on which they pass."""

import re
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from gen_ci.matrix.reader import Unquoted
from gen_ci.matrix.values import (
    Filled,
    Model,
    NumberPattern,
    OneOrMore,
    Paths,
    ProjectPath,
    Reason,
    Words,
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


def _not_a_bare_list(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    """`excludes: FAIL, ERROR` would be one text, which no output holds."""
    if isinstance(value, Unquoted) and _LIST_WITHOUT_BRACKETS.search(value):
        raise ValueError(
            f"write a list as [a, b], or put quotes around {value!r} if it is one text"
        )
    return validate(value)


def _numbers_or_file(texts: list[str]) -> list[str]:
    wrong = [text for text in texts if not NUMBER.fullmatch(text)]
    if not wrong:
        return texts
    if len(texts) > 1 or not re.search("[A-Za-z{]", wrong[0]):
        raise ValueError(f"expected a number, a list such as [1, 2] or a file, not {wrong[0]!r}")
    return [project_path(wrong[0])]


class Values(Model):
    """Numbers that the output must hold: these, in order, and no more."""

    equal: Annotated[OneOrMore[str], Field(min_length=1), AfterValidator(_numbers_or_file)]
    """The numbers, or a text file that holds them."""
    pattern: NumberPattern = r"^\s*\[\d+\] (\S+)$"
    """Captures each number from a line. The default reads the output of gen-ci's runner."""
    tolerance: NonNegativeFloat | None = None
    """The absolute difference that counts as equal. With neither tolerance, integers must be
    exact, and floats get 1e-8 here and a relative 1e-5."""
    relative_tolerance: NonNegativeFloat | None = None
    """A share of the expected number that is added to `tolerance`."""

    @property
    def file(self) -> str | None:
        return None if NUMBER.fullmatch(self.equal[0]) else self.equal[0]


class Cycles(Model):
    """A cycle count to report."""

    pattern: NumberPattern
    """Captures the count from a line."""
    budget: PositiveInt | None = None
    """The most cycles that pass."""


class Expect(Model):
    """The evidence on which a test passes."""

    exit_code: int = 0
    """The exit code."""
    contains: OneOrMore[Filled] = []
    """Text that must appear."""
    excludes: Annotated[OneOrMore[Filled], WrapValidator(_not_a_bare_list)] = []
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

    @model_validator(mode="after")
    def _asks_for_evidence(self) -> Self:
        if not self.reads_output and "exit_code" not in self.model_fields_set:
            raise ValueError("give `contains`, `values`, `gtest`, `unity`, `tap` or `exit_code`")
        return self


class Test(Model):
    """One run of a program: on the core's simulator, or directly in a stage with no cores."""

    each: Paths[ProjectPath] = []
    """Globs. After the build, each file that matches is a test. In `program`, `args` and
    `equal`, `{each}` is its path and `{stem}` is its name without the suffix."""
    program: ProjectPath = "{each}"
    """The program. It is required without `each`."""
    args: OneOrMore[str] = []
    """Its arguments."""
    cores: Words[str] | None = None
    """Only on these of the stage's cores."""
    timeout: Annotated[PositiveFloat, Field(le=432_000)] = 300
    """Its time limit in seconds."""
    expect: Expect
    """What makes it pass."""
    watch: Annotated[NonNegativeFloat, Field(le=432_000)] = 1
    """On a simulator that never exits: the seconds to keep watching after the evidence."""
    broken: Annotated[dict[Filled, Reason], shorthand(WHOLE_TEST)] = {}
    """Why it is known to fail, or reasons by the name of a case. With `each`, a name is `FILE` or
    `FILE/CASE`. What is marked and passes is an error."""
    retries: Annotated[NonNegativeInt, Field(le=100)] = 0
    """How often to try again after a failure. A later pass is shown as flaky."""

    @model_validator(mode="after")
    def _has_something_to_run(self) -> Self:
        if not self.each:
            if "program" not in self.model_fields_set:
                raise ValueError("missing key 'program', or 'each' to find the programs")
            if any("{each}" in text for text in (self.program, *self.args)):
                raise ValueError("`{each}` needs the key `each`")
        elif not any(map(PLACEHOLDER.search, (self.program, *self.args))):
            raise ValueError('every match would run the same command: put "{each}" in `args`')
        return self


class JUnit(Model):
    """JUnit files that the stage's scripts write. Their cases become the job's."""

    files: Paths[ProjectPath]
    """The files, or globs of them."""
    at_least: PositiveInt = 1
    """At least this many cases pass, and none fails."""


JUnitFiles = Annotated[JUnit, shorthand("files")]
