"""Models of the hardware side: the store, toolchains and cores."""

import re
from functools import cache
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    PlainValidator,
    PositiveInt,
    TypeAdapter,
    model_validator,
)

from gen_ci.matrix.runner import RunnerOrLabels
from gen_ci.matrix.values import (
    Bytes,
    EnvName,
    Filled,
    IgnorePattern,
    Image,
    Line,
    Model,
    Name,
    OneOrMore,
    OptionName,
    Paths,
    ProjectPath,
    Reason,
    Script,
    SettingName,
    TextOrVariable,
    Words,
    matching,
    project_path,
)

Sha256 = Annotated[str, matching("[0-9a-fA-F]{64}", "64 hex digits"), AfterValidator(str.lower)]
Url = Annotated[str, matching(r"https?://[^\s/@]+/\S+", "an http(s) URL with no password in it")]
# The key goes into an IAM policy, where these characters would widen or break the grant.
StoreKey = Annotated[Line, matching(r"[^/*?$][^*?$]*", "an object's key, without * ? $")]
_SAFE_FOR_A_TOKEN = r"https://|http://(localhost|127\.0\.0\.1)(:\d+)?/"


class StoreVariables(Model):
    """Names of the CI variables that point at the store, never their values."""

    role: SettingName
    """Holds the ARN of the role that jobs assume."""
    region: SettingName
    """Holds the bucket's region."""
    bucket: SettingName
    """Holds the bucket's name."""

    @property
    def names(self) -> tuple[str, str, str]:
        return self.role, self.region, self.bucket


class Store(Model):
    """The private bucket that holds licensed archives."""

    environment: Line = "licensed"
    """The GitHub environment of licensed jobs. The role's trust policy names it."""
    variables: StoreVariables
    """Names of the CI variables that point at the store."""


class Token(Model):
    """What lets a job download from a private address."""

    secret: SettingName
    """Name of the secret that holds a bearer token, or `user:password`."""


class Archive(Model):
    """A .zip, or a .tar that is plain or compressed with gzip, bzip2, xz, lzma or zstd."""

    key: StoreKey | None = None
    """Its key in the store. Jobs that need it are licensed."""
    url: Url | None = None
    """Its address. Needs `sha256`."""
    token: Token | None = None
    """For a `url` that is not public. Jobs that need it are licensed."""
    sha256: Sha256 | None = None
    """Its digest. For a `key`, the default is the one that `gen-ci store publish` recorded."""

    @model_validator(mode="after")
    def _has_one_verifiable_source(self) -> Self:
        if (self.key is None) == (self.url is None):
            raise ValueError("give either `key` or `url`")
        if self.url and not self.sha256:
            raise ValueError("a `url` needs its `sha256`")
        if self.token and not re.match(_SAFE_FOR_A_TOKEN, self.url or ""):
            raise ValueError("a `token` needs a `url` that starts with https://")
        return self

    @property
    def is_private(self) -> bool:
        return bool(self.key or self.token)


class License(Model):
    """A licence that is not the one in the core's archive."""

    secret: SettingName | None = None
    """Name of the secret that holds the licence file's text."""
    server: SettingName | None = None
    """Name of the CI variable that holds a licence server's `port@host`."""

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.secret is None) == (self.server is None):
            raise ValueError("give either `secret` or `server`")
        return self


class Toolchain(Model):
    """Compilers and simulators. With neither `archive` nor `installed`, they are on PATH."""

    kind: Literal["generic", "xtensa"] = "generic"
    """`xtensa` builds the core registry and exports Cadence's variables."""
    archive: Archive | None = None
    """Where to download it from."""
    installed: TextOrVariable | None = None
    """The folder where it already is, on the runner or in the container."""
    path: Paths[ProjectPath] = []
    """Its folders to put on PATH."""
    env: dict[EnvName, str] = {}
    """Variables to export. `$ENV{GEN_CI_TOOLCHAIN}` is the toolchain's folder."""
    container: Image | None = None
    """The image that holds it, for every job that uses it."""
    license: License | None = None
    """Where its licence comes from. It makes jobs licensed."""
    secrets: OneOrMore[SettingName] = []
    """Names of secrets for `setup`. They make jobs licensed."""
    setup: OneOrMore[Script] = []
    """Commands that come first in every job that uses it, such as a licence activation."""

    @property
    def takes_config(self) -> bool:
        """Whether it builds for a core only together with that core's `config`."""
        return self.kind == "xtensa"

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.archive and self.installed:
            raise ValueError("give either `archive` or `installed`, not both")
        if not (self.archive or self.installed) and (self.path or self.takes_config):
            raise ValueError("`path` and `kind: xtensa` need `archive` or `installed`")
        return self


class CoreConfig(Model):
    """An Xtensa core configuration."""

    name: Name
    """The configuration's name, which becomes XTENSA_CORE."""
    archive: Archive | None = None
    """Its archive. Leave it out if the toolchain already has the core registered."""


class Simulator(Model):
    """How to run a program built for the core."""

    command: Annotated[list[str], Field(min_length=1)]
    """The command. `{program}` and `{args}` are the test's; with `{uart}`, the output is read
    from the file of that name."""
    exits: bool = True
    """False for a simulator that runs for ever: it is stopped once the evidence is complete."""
    seats: PositiveInt | None = None
    """How many may run at once in a job. On a laptop, all jobs of a run share them. Default: one
    for each processor."""

    @model_validator(mode="after")
    def _runs_the_program(self) -> Self:
        if not any("{program}" in word for word in self.command):
            raise ValueError('`command` must name "{program}"')
        return self


class Region(Model):
    """A range of the core's memory."""

    origin: Bytes
    """Its first address."""
    size: Annotated[Bytes, Field(gt=0)]
    """Its length, such as 65536, 0x10000 or 64KiB."""
    reserve: dict[Name, Bytes] = {}
    """Bytes that the image must leave free, by purpose, such as `stack` and `heap`."""


Memory = dict[Name, Region] | str


def _memory(value: object) -> Memory:
    """A union would report each mistake in a region as a wrong path too."""
    if not (isinstance(value, str) and value):
        return _regions().validate_python(value)
    if not re.search(r"/|\.[A-Za-z]{3}$", value):
        raise ValueError(f"expected regions, or the path of the linker's map, not {value!r}")
    return project_path(value)


@cache
def _regions() -> TypeAdapter[dict[str, Region]]:
    return TypeAdapter(dict[Name, Region])


class Core(Model):
    """A processor to build for."""

    family: Name | None = None
    """Its folder under `layout.backend`."""
    toolchain: str | None = None
    """Name of its toolchain."""
    config: CoreConfig | None = None
    """Its configuration, for a toolchain of `kind: xtensa`."""
    archives: dict[EnvName, Archive] = {}
    """Further archives, such as a board SDK. Each one's folder is exported under its name."""
    env: dict[EnvName, str] = {}
    """Variables to export, after the toolchain's."""
    cmake: dict[OptionName, str] = {}
    """CMake options, which override the stage's."""
    ignore: Words[IgnorePattern] = []
    """Patterns to add, for its jobs, to the stage's or the matrix's `ignore`."""
    runner: RunnerOrLabels | None = None
    """The runner of its jobs, unless their stage names one."""
    simulator: Simulator | None = None
    """How its tests run."""
    broken: dict[Name, dict[Filled, Reason]] = {}
    """By the name of a test, marks that are added to that test's `broken` on this core."""
    note: Reason | None = None
    """What a reader of its tests' reports should know, such as what they cannot show."""
    memory: Annotated[Memory, PlainValidator(_memory, json_schema_input_type=Memory)] = {}
    """Its memory regions, or the path of GNU ld's map that lists them. Every image built for the
    core must fit them. With a glob, each image takes the map of its own name."""
    disabled: Reason | None = None
    """Why it gets no jobs for now. The workflow shows the reason."""
