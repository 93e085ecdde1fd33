"""A valid matrix, resolved into jobs, and its place on disk: what every command starts from."""

import shlex
from pathlib import Path
from typing import NamedTuple

from gen_ci.errors import InputError
from gen_ci.findings import unknown
from gen_ci.matrix.cores import Core
from gen_ci.matrix.load import read_matrix, validate
from gen_ci.matrix.model import Matrix
from gen_ci.matrix.reader import Document, Problem
from gen_ci.pipeline import rules
from gen_ci.pipeline.graph import Graph
from gen_ci.pipeline.inputs import Inputs
from gen_ci.pipeline.job import Job
from gen_ci.pipeline.key import JobKey
from gen_ci.pipeline.tools import Tools


class Project(NamedTuple):
    matrix: Matrix
    root: Path  # absolute
    matrix_file: str  # from the root, with forward slashes
    document: Document
    needs: dict[str, tuple[str, ...]]  # of every job, raw ones too; each comes after its needs
    jobs: dict[str, Job]  # the jobs of stages, in the same order
    disabled_jobs: list[JobKey]  # those that disabled cores would have

    def core(self, name: str) -> Core:
        """The core that a user named on the command line."""
        if name not in self.matrix.cores:
            raise InputError(f"{self.document.file}: {unknown('core', name, self.matrix.cores)}")
        return self.matrix.cores[name]

    def tools(self, core: str) -> Tools:
        self.core(core)
        return Tools.of(self.matrix, core)

    def compared_jobs(self) -> set[str]:
        """The jobs that also run on a base commit: those of `compare` stages, and their needs."""
        compared = {job.id for job in self.jobs.values() if job.stage.compare}
        for job_id, needs in reversed(self.needs.items()):
            if job_id in compared:
                compared.update(needs)
        return compared & self.jobs.keys()

    def command(self, *arguments: str, file: str | None = None) -> str:
        """A gen-ci command line for this matrix, to be run at the root."""
        file = file or self.matrix_file
        option = ("-f", file) if file != "matrix.yaml" else ()
        return shlex.join(("gen-ci", *option, *arguments))

    def run_command(self, job: Job) -> str:
        core = ("--core", job.key.core) if job.key.core else ()
        return self.command("run", job.key.stage, *core)


def load(path: Path) -> Project:
    document, keys = read_matrix(path)
    graph = Graph(keys)
    matrix = validate(document, keys, graph.problems)

    tools = {core: Tools.of(matrix, core) for core in (None, *matrix.cores)}
    needs = {key.id: ids for key, ids in graph.needs.items()}
    stage_inputs = {name: Inputs.of_stage(stage) for name, stage in matrix.stages.items()}
    core_inputs = {
        core: Inputs.of_core(matrix.cores.get(core or ""), tools[core]) for core in tools
    }
    jobs = {
        key.id: Job.resolve(
            matrix, key, ids, tools[key.core], (stage_inputs[key.stage], core_inputs[key.core])
        )
        for key, ids in graph.needs.items()
        if key.stage in matrix.stages
    }
    problems = list(rules.problems(matrix, jobs))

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
    return Project(matrix, root, matrix_file, document, needs, jobs, graph.disabled)
