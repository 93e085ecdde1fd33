"""Models of the work: stages and their builds."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    PlainValidator,
    PositiveInt,
    model_validator,
)

from gen_ci.matrix.cache import Cache, CacheOrSwitch
from gen_ci.matrix.compare import CompareOrSwitch
from gen_ci.matrix.permissions import Permissions
from gen_ci.matrix.raw import RawStep
from gen_ci.matrix.reach import FamilyReach
from gen_ci.matrix.runner import ConcurrencyOrGroup, RunnerOrLabels
from gen_ci.matrix.tests import JUnitFiles, Test
from gen_ci.matrix.values import (
    EnvName,
    EnvText,
    Expression,
    IgnorePattern,
    Image,
    Line,
    Model,
    Name,
    OneOrMore,
    OptionName,
    Paths,
    ProjectPath,
    Script,
    SettingName,
    Words,
    as_paths,
    matching,
    project_path,
)
from gen_ci.matrix.variants import Axis, AxisName

DEFAULT_TIMEOUT_MINUTES = 60
DEFAULT_RETENTION_DAYS = 30  # as long as GitHub lets a failed job be run again
MAX_SHARDS = 256
BUILD_FOLDER = "cmake-out"  # in a CMake stage's paths, this stands for the job's own build folder

Submodules = bool | Literal["recursive"] | tuple[str, ...]


def _submodules(value: Any) -> Submodules:
    words: dict[str, Submodules] = {"true": True, "false": False, "recursive": "recursive"}
    if isinstance(value, str) and value.lower() in words:
        return words[value.lower()]
    paths = as_paths(value)
    if not (value != "" and isinstance(paths, list) and all(isinstance(p, str) for p in paths)):
        raise ValueError("expected true, false, recursive, or a list of the submodules' paths")
    if isinstance(value, str) and value.lower() in ("yes", "no", "on", "off", "all", "none"):
        raise ValueError(f"expected true, false or recursive; for a submodule, write [{value}]")
    return tuple(dict.fromkeys(map(project_path, paths))) or False


class CMake(Model):
    """A CMake build. `cmake-out/` in the stage's paths is its build folder."""

    source: ProjectPath = "."
    """The folder with CMakeLists.txt. `$ENV{GEN_CI_RUNNER}` is gen-ci's model runner."""
    preset: Line | None = None
    """A configure preset of its CMakePresets.json. The other keys override it."""
    toolchain_file: ProjectPath | None = None
    """The CMake toolchain file."""
    targets: Words[Line] = []
    """What to build. Default: everything."""
    options: dict[OptionName, str] = {}
    """Cache variables, passed exactly as typed."""
    env: dict[EnvName, EnvText] = {}
    """Environment variables for CMake and its build alone, not for `setup` or `run`."""
    models: Paths[ProjectPath] = []
    """.pte or .bpte files. Only their operators are registered."""


class Stage(Model):
    """A step of the pipeline. It does `setup`, `cmake`, `run` and `tests`, in that order."""

    needs: OneOrMore[str] = []
    """Stages and raw jobs to wait for. A stage's artifacts come along."""
    cores: OneOrMore[str] | None = None
    """One job for each of these cores, or for `all`. Default: the cores of the stages it needs."""
    variants: dict[AxisName, Axis] = {}
    """Axes, each with its values: one job for each combination. They add to the axes of the
    stages that it needs. An axis with no values, or `{}` for all, gathers those jobs into one."""
    exceptions: Words[Line] = Field([], alias="except")
    """Combinations to leave out, as globs of `<core>-<values>`."""
    shards: Annotated[PositiveInt, Field(le=MAX_SHARDS)] = 1
    """Split each job's tests among this many jobs, up to 256. It needs `tests` or `junit`."""
    nightly: bool = False
    """Run only on the schedule and on manual runs. Such a job ignores no file."""
    condition: Annotated[str, Field(min_length=1)] | None = Field(None, alias="if")
    """Run only if this expression of GitHub's is true. On a laptop, only if it is named."""
    optional: bool = False
    """Show a failure of its jobs, and let it fail nothing."""
    ignore: Words[IgnorePattern] | None = None
    """Files that its jobs do not read, in place of the matrix's `ignore`. With this key, a pull
    request can skip a stage that has no cores."""
    runner: RunnerOrLabels | None = None
    """The runner, in the workflow. Default: the core's, or else the matrix's."""
    concurrency: ConcurrencyOrGroup | None = None
    """A group in which its jobs take turns, such as a board's name."""
    permissions: Permissions = {}
    """What its jobs' token may do, beside reading the repository. `id-token: write` makes them
    licensed. A private image on ghcr.io needs `packages: read`."""
    container: Image | None = None
    """The image to run in, in the workflow. Default: the toolchain's, or else the matrix's."""
    python: Annotated[str, matching(r"[\w.*+-]+", "a Python version")] | None = None
    """The Python version of the virtual environment that its commands get."""
    submodules: Annotated[
        Submodules, PlainValidator(_submodules, json_schema_input_type=OneOrMore[str])
    ] = False
    """The paths of the submodules that it needs, or `true` for all, or `recursive`."""
    lfs: bool = False
    """Check out the files that Git LFS holds, in place of their pointers. The machine needs
    git-lfs."""
    history: bool = False
    """Give its jobs all commits and tags. Without it they have one commit, on a laptop too."""
    env: dict[EnvName, Expression] = {}
    """Environment variables. Values may hold `${{ }}` expressions, which only a job fills in."""
    secrets: OneOrMore[SettingName] = []
    """Names of secrets to pass as environment variables. They make its jobs licensed."""
    timeout: Annotated[PositiveInt, Field(le=7200)] = DEFAULT_TIMEOUT_MINUTES
    """Each job's time limit in minutes. GitHub's own limit is at least 15 minutes longer, so that
    the job still saves its reports."""
    before: list[RawStep] = []
    """Raw workflow steps, between the checkout and the stage's work."""
    directory: ProjectPath = "."
    """The folder in which `setup` and `run` start. All other paths still start at the root."""
    setup: OneOrMore[Script] = []
    """Bash commands that prepare a fresh machine. `gen-ci run --no-setup` leaves them out."""
    cmake: CMake | None = None
    """A CMake build."""
    run: OneOrMore[Script] = []
    """Bash commands, each in its own shell."""
    tests: dict[Name, Test] = {}
    """Tests, by name."""
    reach: dict[str, FamilyReach] = {}
    """By family: the models that may be skipped, and the kernels that need no test."""
    junit: JUnitFiles | None = None
    """JUnit files that `run` writes."""
    profile: bool = False
    """On QEMU, find each test's instructions by function, peak stack, lines and crash."""
    compare: CompareOrSwitch = None
    """Report what a pull request does to the size of its images and the speed of its tests."""
    cache: CacheOrSwitch = Field(default_factory=Cache.model_construct)
    """What the workflow keeps for the next run."""
    artifacts: Paths[ProjectPath] = []
    """Files and folders to hand on, with their modes and links."""
    retention: Annotated[PositiveInt, Field(le=400)] = DEFAULT_RETENTION_DAYS
    """The days for which GitHub keeps its artifacts and reports."""
    after: list[RawStep] = []
    """Raw workflow steps at the end of each job."""

    @property
    def builds(self) -> bool:
        """Whether it does more than test what other stages have built."""
        return bool(self.cmake or self.run)

    @model_validator(mode="after")
    def _does_something(self) -> Self:
        if not (self.builds or self.tests):
            raise ValueError("a stage needs `run`, `cmake` or `tests`")
        if self.shards > 1 and not (self.tests or self.junit):
            raise ValueError("`shards` needs `tests` or `junit`")
        if self.profile and not self.tests:
            raise ValueError("`profile` needs `tests`")
        if self.compare and self.compare.stack and not self.profile:
            raise ValueError("`compare.stack` needs `profile: true`")
        return self
