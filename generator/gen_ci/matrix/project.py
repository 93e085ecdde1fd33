"""A loaded, valid matrix and its place on disk: what every command starts from."""

import os
import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from gen_ci.errors import InputError, InvalidFileError
from gen_ci.findings import Finding, unknown
from gen_ci.matrix import reader, rules
from gen_ci.matrix.cores import Core
from gen_ci.matrix.graph import Graph, Node
from gen_ci.matrix.job import Job
from gen_ci.matrix.model import Matrix
from gen_ci.matrix.reader import Document, Problem


class Project(NamedTuple):
    matrix: Matrix
    root: Path  # absolute
    matrix_file: str  # from the root, with forward slashes
    document: Document
    nodes: dict[str, Node]  # jobs of stages, and raw jobs, each after those it needs
    jobs: dict[str, Job]  # jobs of stages alone, in the same order
    stage_cores: dict[str, list[str]]  # disabled ones included

    def core(self, name: str) -> Core:
        """The core that a user named on the command line."""
        if name not in self.matrix.cores:
            raise InputError(f"{self.document.file}: {unknown('core', name, self.matrix.cores)}")
        return self.matrix.cores[name]

    def command(self, *arguments: str, file: str | None = None) -> str:
        """A gen-ci command line for this matrix, to be run at the root."""
        file = file or self.matrix_file
        option = ("-f", file) if file != "matrix.yaml" else ()
        return shlex.join(("gen-ci", *option, *arguments))

    def run_command(self, job: Job) -> str:
        core = ("--core", job.core_name) if job.core_name else ()
        return self.command("run", job.stage_name, *core)


def load(path: Path) -> Project:
    if not os.path.lexists(path):
        raise InputError(f"{path} does not exist: name the matrix with -f, or run `gen-ci init`")
    document = reader.read(path)
    if not isinstance(document.data, dict):
        raise refusal(document, [Problem((), "expected a mapping with name, tool and stages")])
    data = {key: value for key, value in document.data.items() if not key.startswith("x-")}
    graph = Graph(data)
    try:
        matrix = Matrix.model_validate(data)
    except ValidationError as error:
        from gen_ci.matrix.explain import explain

        raise refusal(document, [*explain(error), *graph.problems]) from None
    if graph.problems:
        raise refusal(document, graph.problems)

    folder = path.parent.resolve()
    root = (folder / matrix.root).resolve()
    jobs = _jobs(matrix, graph.nodes.values())
    problems = list(rules.problems(matrix, jobs))
    if any(
        (below / ".git").exists() for below in (folder, *folder.parents) if root in below.parents
    ):
        problems.append(Problem(("root",), f"{matrix.root!r} leaves the repository"))
    matrix_file = (folder / path.name).relative_to(root).as_posix()
    if "${{" in matrix_file or not matrix_file.isprintable():
        problems.append(Problem((), "rename the file: a workflow cannot hold its name as text"))
    if problems or document.duplicates:
        raise refusal(document, problems)
    return Project(matrix, root, matrix_file, document, graph.nodes, jobs, graph.stage_cores)


def refusal(document: Document, problems: Iterable[Problem]) -> InvalidFileError:
    findings: set[Finding] = {*document.duplicates, *map(document.locate, problems)}
    return InvalidFileError(*sorted(findings, key=lambda f: (f.line, f.column, f.message)))


def _jobs(matrix: Matrix, nodes: Iterable[Node]) -> dict[str, Job]:
    cores: dict[str | None, Core] = {None: Core.model_construct()}
    cores.update(matrix.cores.items())
    toolchains = {name: matrix.toolchain_of(core) for name, core in cores.items()}
    return {
        job_id: Job(job_id, needs, stage, matrix.stages[stage], core, cores[core], toolchains[core])
        for job_id, stage, core, needs in nodes
        if stage
    }
