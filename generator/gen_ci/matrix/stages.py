"""Models of the work: stages, their builds and their tests."""

from typing import Annotated, Self

from pydantic import (
    AfterValidator,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from gen_ci.matrix.raw import RawStep
from gen_ci.matrix.values import (
    EnvName,
    Expression,
    Filled,
    Image,
    Line,
    Model,
    Name,
    NumberPattern,
    OneOrMore,
    OptionName,
    ProjectPath,
    Script,
    SettingName,
    Swappable,
    matching,
)

DEFAULT_TIMEOUT_MINUTES = 60
BUILD_FOLDER = "cmake-out"  # in a CMake stage's paths, this stands for the job's own build folder

Submodules = Annotated[
    str, matching("(?i)true|false|recursive", "true, false or recursive"), AfterValidator(str.lower)
]


class CMake(Model):
    """A CMake build. `cmake-out/` in the stage's paths is its build folder."""

    source: ProjectPath = "."
    """The folder with CMakeLists.txt. `$ENV{GEN_CI_RUNNER}` is gen-ci's model runner."""
    toolchain_file: ProjectPath | None = None
    """The CMake toolchain file."""
    targets: OneOrMore[Line] = []
    """What to build. Default: everything."""
    options: dict[OptionName, str] = {}
    """Cache variables, passed exactly as typed."""
    models: OneOrMore[ProjectPath] = []
    """.pte files. Only their operators are registered."""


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


class Stage(Model):
    """A step of the pipeline. It does `setup`, `cmake`, `run` and `tests`, in that order."""

    needs: OneOrMore[str] = []
    """Stages and raw jobs to wait for. A stage's artifacts come along."""
    cores: OneOrMore[str] | None = None
    """One job for each of these cores, or for `all`. Default: the cores of the stages it needs."""
    nightly: bool = False
    """Run only on the schedule and on manual runs."""
    runner: Swappable | None = None
    """The runner's label. Default: the matrix's `runner`."""
    container: Image | None = None
    """The image to run in. Default: the toolchain's."""
    python: Annotated[str, matching(r"[\w.*+-]+", "a Python version")] | None = None
    """The Python version that its commands get in a job."""
    submodules: Submodules = "false"
    """Whether to check out submodules: `true`, `false` or `recursive`."""
    env: dict[EnvName, Expression] = {}
    """Environment variables. Values may hold `${{ }}` expressions, which only a job fills in."""
    secrets: OneOrMore[SettingName] = []
    """Names of secrets to pass as environment variables. They make its jobs licensed."""
    timeout: Annotated[PositiveInt, Field(le=7200)] = DEFAULT_TIMEOUT_MINUTES
    """Each job's time limit in minutes."""
    before: list[RawStep] = []
    """Raw workflow steps, between the checkout and the stage's work."""
    setup: OneOrMore[Script] = []
    """Bash commands that prepare a fresh machine. `gen-ci run --no-setup` leaves them out."""
    cmake: CMake | None = None
    """A CMake build."""
    run: OneOrMore[Script] = []
    """Bash commands, each in its own shell at the project's root."""
    tests: dict[Name, Test] = {}
    """Tests, by name."""
    artifacts: OneOrMore[ProjectPath] = []
    """Files and folders to hand on, with their modes and links."""
    after: list[RawStep] = []
    """Raw workflow steps at the end of each job."""

    @model_validator(mode="after")
    def _does_something(self) -> Self:
        if not (self.run or self.cmake or self.tests):
            raise ValueError("a stage needs `run`, `cmake` or `tests`")
        return self
