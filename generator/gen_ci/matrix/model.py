"""The model of the whole file."""

import re
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, Field

from gen_ci.matrix.cores import Core, Store, Toolchain
from gen_ci.matrix.raw import RawJob
from gen_ci.matrix.runner import RunnerOrLabels
from gen_ci.matrix.stages import Stage
from gen_ci.matrix.triggers import Triggers
from gen_ci.matrix.values import (
    Commit,
    Container,
    CoreName,
    IgnorePattern,
    Image,
    JobName,
    Line,
    Model,
    Name,
    ProjectPath,
    Words,
    matching,
    project_path,
)

WORKFLOWS = ".github/workflows"


class GitSource(NamedTuple):
    url: str
    commit: str


def git_source(tool: str) -> GitSource | None:
    match = re.fullmatch(r"(?:git\+)?((?:https|ssh|file)://\S+)@([0-9a-f]{40})", tool)
    return match and GitSource(match[1], match[2])


def _tool(text: str) -> str:
    if re.match(r"(git\+)?https://[^/]*@", text):
        raise ValueError("the URL holds a user or password, which the workflow would publish")
    if git_source(text):
        return text
    if "://" in text or text.startswith("git@"):
        raise ValueError("expected a git URL at a full commit: git+https://HOST/PATH@COMMIT")
    if "/" not in text and text != "." and not text.endswith(".whl"):
        raise ValueError(
            f"{text!r} would be a package name, and gen-ci is not ours on any registry: "
            "give a path (./third-party/gen-ci) or a git URL at a commit"
        )
    return project_path(text)


def _public(container: Container) -> Container:
    if container.username or container.password_secret:
        raise ValueError(
            "it must be public, since a fork's pull request gets no secret for `result`; "
            "name a private image in a stage or a toolchain"
        )
    return container


class Layout(Model):
    """Where the sources are. With it, `gen-ci audit` is a job that licensed jobs wait for."""

    backend: ProjectPath
    """The folder that holds one folder for each family of cores."""
    examples: ProjectPath | None = None
    """The folder that holds the backend's examples."""


class Matrix(Model):
    """A pipeline. Top-level keys that start with `x-` are ignored, as a home for anchors."""

    name: Line
    """The workflow's name."""
    tool: Annotated[Line, AfterValidator(_tool)]
    """How a job installs gen-ci: a wheel or a folder in the repository, or `git+URL@COMMIT`."""
    root: Annotated[str, matching(r"\.\.?(/\.\.)*/?", "a folder above, such as ../..")] = "."
    """The repository's top folder, seen from this file. All other paths start there."""
    output: Annotated[ProjectPath, matching(r".*[^/]\.ya?ml", "a .yml file")] | None = None
    """The file to generate. Default: `.github/workflows/<name>.yml`."""
    repository: Annotated[str, matching(r"[\w-]+/[\w.-]+", "OWNER/NAME")] | None = None
    """The home repository. Needed with `store`, and whenever a job is licensed."""
    runner: RunnerOrLabels | None = None
    """The runner of every job, gen-ci's own too. Default: `ubuntu-24.04`."""
    container: Annotated[Image, AfterValidator(_public)] | None = None
    """The image of every job that names none, gen-ci's own too. It must be public."""
    triggers: Triggers = Field(default_factory=Triggers.model_construct)
    """When the workflow starts."""
    store: Store | None = None
    """The private bucket of licensed archives."""
    deployments: bool = False
    """Let each licensed job create a deployment. An environment with a custom protection rule
    needs that, and so does act, which does not know the key that turns them off."""
    layout: Layout | None = None
    """Where the sources are."""
    ignore: Words[IgnorePattern] = []
    """Files that no core's job reads, as .gitignore patterns. A pull request that changes only
    these, and other families' folders, skips that core's jobs."""
    toolchains: dict[Name, Toolchain] = {}
    """Toolchains, by name."""
    cores: dict[CoreName, Core] = {}
    """Cores, by name."""
    stages: Annotated[dict[JobName, Stage], Field(min_length=1)]
    """Stages, by name."""
    jobs: dict[JobName, RawJob] = {}
    """Raw jobs in GitHub's syntax, by id. Their `needs` names stages and other raw jobs."""
    templates: ProjectPath | None = None
    """A folder of `<block>.j2` files, each of which overrides that block of every stage's job."""
    pins: dict[Line, Commit] = {}
    """The commit of each `owner/repo@tag` that raw steps and jobs use. `gen-ci pin` writes it."""

    @property
    def workflow_file(self) -> str:
        slug = "-".join(re.findall(r"[a-z0-9_]+", self.name.lower())) or "gen-ci"
        return self.output or f"{WORKFLOWS}/{slug}.yml"
