"""A valid matrix, resolved into jobs, and its place on disk: what every command starts from."""

import logging
import shlex
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from gen_ci.errors import InputError
from gen_ci.findings import unknown
from gen_ci.matrix.cores import Core
from gen_ci.matrix.load import read_matrix, validate
from gen_ci.matrix.model import Matrix
from gen_ci.matrix.reader import Document, Problem
from gen_ci.pipeline import rules
from gen_ci.pipeline.batches import Batches, pack
from gen_ci.pipeline.graph import Graph
from gen_ci.pipeline.job import Job, variant_toolchain
from gen_ci.pipeline.key import JobKey
from gen_ci.pipeline.tools import Tools
from gen_ci.pipeline.variants import Node

log = logging.getLogger(__name__)


class CMakeAdditions(NamedTuple):
    options: dict[str, str]
    script: Path  # CMake includes it after each `project()`


class Gaps(NamedTuple):
    skips: dict[str, str]  # why each test that the core cannot run is skipped
    goals: str  # what the other tests should reach, as a report names it after "7 of"
    total: int
    unreached: list[str]
    faults: list[str]  # the gaps that the matrix does not excuse, and its needless excuses


class Hooks(Protocol):
    """All that a job asks of the framework whose models it builds for and runs."""

    def shared_families(self) -> Collection[str]:
        """The families on whose kernels every other one falls back."""

    def cmake_additions(self, models: Sequence[Path]) -> CMakeAdditions:
        """What tailors a build to the files of `cmake.models`."""

    def gaps(
        self,
        project: "Project",
        job: Job,
        folder: Path,
        files: Mapping[str, Path],
        broken: Collection[str],
        also: Path | None,
    ) -> Gaps | None:
        """`folder` is the job's own, and `files` holds the file of each test that has one.
        `also` is the file of that name under the stage's `reach`."""


class Project(NamedTuple):
    matrix: Matrix
    root: Path  # absolute
    matrix_file: str  # from the root, with forward slashes
    document: Document
    needs: dict[str, tuple[str, ...]]  # of every job, raw ones too; each comes after its needs
    jobs: dict[str, Job]  # the jobs of stages, in the same order
    disabled_jobs: list[JobKey]  # those that disabled cores would have
    toolsets: list[Tools]  # each pair of core and toolchain, once
    batches: Batches  # the jobs of the workflow that run all those in `needs`, in the same order
    given_hooks: Hooks | None

    @property
    def hooks(self) -> Hooks:
        assert self.given_hooks, "a command that plans or runs jobs gives them to `load`"
        return self.given_hooks

    def core(self, name: str) -> Core:
        """The core that a user named on the command line."""
        if name not in self.matrix.cores:
            raise InputError(f"{self.document.file}: {unknown('core', name, self.matrix.cores)}")
        return self.matrix.cores[name]

    def tools(self, name: str) -> Tools:
        """Those of the core or the job that a user named on the command line."""
        if name in self.jobs and name not in self.matrix.cores:
            return self.jobs[name].tools
        core = self.core(name)
        jobs = {job.tools.name: job for job in self.jobs.values() if job.key.core == name}
        if core.toolchain or not jobs or None in jobs:
            return Tools.of(self.matrix, name)
        first, *others = jobs.values()
        if others:
            examples = ", ".join(job.id for job in jobs.values())
            raise InputError(f"{name} has several toolchains: name a job, such as {examples}")
        return first.tools

    def all_tools(self, *, disabled_too: bool = False) -> list[Tools]:
        """Those of every core, and of every variant that names a toolchain."""
        return [
            tools
            for tools in self.toolsets
            if disabled_too or not (tools.core and self.matrix.cores[tools.core].disabled)
        ]

    def batch_of(self) -> dict[str, str]:
        """For each job, the job of the workflow that runs it."""
        return {job_id: name for name, ids in self.batches.items() for job_id in ids}

    def batch_needs(self) -> dict[str, tuple[str, ...]]:
        """`needs`, between the jobs of the workflow."""
        batch_of = self.batch_of()
        return {
            name: tuple(dict.fromkeys(batch_of[need] for need in self.needs[ids[0]]))
            for name, ids in self.batches.items()
        }

    def compared_jobs(self) -> set[str]:
        """The jobs that also run on a base commit: those of `compare` stages, and their needs."""
        compared = {job.id for job in self.jobs.values() if job.stage.compare}
        return self.with_needs(compared) & self.jobs.keys()

    def with_needs(self, ids: set[str]) -> set[str]:
        """These jobs and all that they need, directly or not."""
        wanted = set(ids)
        for job_id, needs in reversed(self.needs.items()):
            if job_id in wanted:
                wanted.update(needs)
        return wanted

    def with_dependents(self, ids: set[str]) -> set[str]:
        """These jobs and all that need them, directly or not."""
        found = set(ids)
        for job_id, needs in self.needs.items():
            if not found.isdisjoint(needs):
                found.add(job_id)
        return found

    def command(self, *arguments: str, file: str | None = None) -> str:
        """A gen-ci command line for this matrix, to be run at the root."""
        file = file or self.matrix_file
        option = ("-f", file) if file != "matrix.yaml" else ()
        return shlex.join(("gen-ci", *option, *arguments))

    def run_command(self, job: Job) -> str:
        if job.key.variant or job.shard:
            return self.command("run", job.id)
        core = ("--core", job.key.core) if job.key.core else ()
        return self.command("run", job.key.stage, *core)


def load(path: Path, hooks: Hooks | None = None) -> Project:
    document, keys = read_matrix(path)
    graph = Graph(keys)
    matrix = validate(document, keys, graph.problems)

    needs = {node.key.id: node.needs for node in graph.nodes}
    nodes = [node for node in graph.nodes if node.key.stage in matrix.stages]
    jobs = {node.key.id: Job.resolve(matrix, node) for node in nodes}
    toolsets = _toolsets(matrix, [*nodes, *graph.disabled])
    problems = list(rules.problems(matrix, nodes, jobs, toolsets))

    folder = path.parent.resolve()
    root = (folder / matrix.root).resolve()
    if any(
        (below / ".git").exists() for below in (folder, *folder.parents) if root in below.parents
    ):
        problems.append(Problem(("root",), f"{matrix.root!r} leaves the repository"))
    matrix_file = (folder / path.name).relative_to(root).as_posix()
    if "${{" in matrix_file or not matrix_file.isprintable():
        problems.append(Problem((), "rename the file: a workflow cannot hold its name as text"))
    if problems or document.duplicates:
        raise document.error(*problems)
    # A template may tell cores apart.
    batches = pack(needs, jobs, by_core=bool(matrix.templates))
    log.debug("%s has its root at %s, and its jobs install %s", path, root, matrix.tool)
    for job in jobs.values():
        needed = ", ".join(job.needs) or "no job"
        log.debug("%s needs %s, and uses the tools of %s", job.id, needed, job.tools.name or "PATH")
    disabled = [node.key for node in graph.disabled]
    return Project(
        matrix, root, matrix_file, document, needs, jobs, disabled, toolsets, batches, hooks
    )


def _toolsets(matrix: Matrix, nodes: list[Node]) -> list[Tools]:
    """Those of the jobs, and of each core that has no job or names a toolchain of its own."""
    pairs = [(node.key.core, variant_toolchain(matrix, node)) for node in nodes]
    used = {core for core, _ in pairs}
    pairs += [(n, None) for n, core in matrix.cores.items() if core.toolchain or n not in used]
    return [Tools.of(matrix, *pair) for pair in dict.fromkeys(pairs)]
