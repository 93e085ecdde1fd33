"""Models of tests, and of the evidence on which they pass."""

from typing import Annotated, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from gen_ci.matrix.values import Filled, Model, NumberPattern, OneOrMore, ProjectPath, shorthand


class Values(Model):
    """Numbers that the output must hold: these, in order, and no more."""

    equal: Annotated[OneOrMore[float], Field(min_length=1)]
    """The numbers."""
    pattern: NumberPattern = r"^\s*\[\d+\] (\S+)$"
    """Captures each number from a line. The default reads the output of gen-ci's runner."""
    tolerance: NonNegativeFloat = 1e-5
    """The largest absolute difference that counts as equal."""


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
    excludes: OneOrMore[Filled] = []
    """Text that must not appear."""
    values: Values | None = None
    """Numbers that must appear."""
    gtest: PositiveInt | None = None
    """At least this many gtest tests pass, and none fails."""
    cycles: Cycles | None = None
    """A cycle count that must appear."""

    @property
    def reads_output(self) -> bool:
        return bool(self.contains or self.values or self.gtest)

    @model_validator(mode="after")
    def _asks_for_evidence(self) -> Self:
        if not self.reads_output and "exit_code" not in self.model_fields_set:
            raise ValueError("give `contains`, `values`, `gtest` or `exit_code`")
        return self


class Test(Model):
    """One run of a program: on the core's simulator, or directly in a stage with no cores."""

    program: ProjectPath
    """The program."""
    args: OneOrMore[str] = []
    """Its arguments."""
    cores: OneOrMore[str] | None = None
    """Only on these of the stage's cores."""
    timeout: Annotated[PositiveFloat, Field(le=432_000)] = 300
    """Its time limit in seconds."""
    expect: Expect
    """What makes it pass."""


class JUnit(Model):
    """JUnit files that the stage's scripts write. Their cases become the job's."""

    files: OneOrMore[ProjectPath]
    """The files, or globs of them."""
    at_least: PositiveInt = 1
    """At least this many cases pass, and none fails."""


JUnitFiles = Annotated[JUnit, shorthand("files")]
