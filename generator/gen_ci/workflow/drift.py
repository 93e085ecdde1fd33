"""Compares the files on disk with what the matrix generates, and mends them."""

import os
from pathlib import Path
from typing import Literal, NamedTuple

from gen_ci.errors import InputError
from gen_ci.matrix.model import WORKFLOWS
from gen_ci.matrix.reader import Problem
from gen_ci.pipeline.project import Project
from gen_ci.system.files import write_atomically
from gen_ci.workflow.pins.bumps import keep_bumps
from gen_ci.workflow.pins.versions import keep_raised_versions
from gen_ci.workflow.plan import signature
from gen_ci.workflow.render import MAX_WORKFLOW_BYTES, render


class Drift(NamedTuple):
    kind: Literal["missing", "stale", "foreign", "orphaned"]
    file: str  # from the root
    found: str
    wanted: str


def find_drift(project: Project) -> list[Drift]:
    file = project.matrix.workflow_file
    output = project.root / file
    if not output.resolve().is_relative_to(project.root):
        message = f"{file} leaves the repository through a link"
        raise project.document.error(Problem(("output",), message))
    _require_the_top(project)
    wanted = render(project)
    drift = _orphans(project, output)
    if not output.exists():
        return [Drift("missing", file, "", wanted), *drift]
    found = _read(output)
    if found and signature(project, file)[0] not in found.split("\n"):
        return [Drift("foreign", file, found, wanted), *drift]
    wanted = keep_raised_versions(keep_bumps(wanted, found), found)
    return drift if found == wanted else [Drift("stale", file, found, wanted), *drift]


def mend(project: Project, drifts: list[Drift]) -> None:
    for drift in drifts:  # the output comes first, so a failure to write it removes nothing
        if drift.kind == "foreign":
            raise InputError(describe(project, drift))
        if drift.kind == "orphaned":
            (project.root / drift.file).unlink()
        else:
            write_atomically(project.root / drift.file, drift.wanted.encode())


def describe(project: Project, drift: Drift) -> str:
    matrix = project.matrix_file
    return {
        "missing": f"{drift.file} is missing",
        "stale": f"{drift.file} differs from what {matrix} generates",
        "orphaned": f"{drift.file} is left over from an earlier `output` or `name` of {matrix}",
        "foreign": f"{drift.file} was not generated from {matrix}, so it is left alone: "
        "move it away, or set another `output`",
    }[drift.kind]


def _orphans(project: Project, output: Path) -> list[Drift]:
    """Files that this matrix generated under an earlier `name` or `output`.

    A generated file's header holds its own path, so a copy that a user made is not among them.
    """
    orphans = []
    for folder in sorted({output.parent, project.root / WORKFLOWS}):
        for path in sorted(folder.glob("*.y*ml")):
            if not path.is_file() or (output.exists() and path.samefile(output)):
                continue
            file = path.relative_to(project.root).as_posix()
            if "\n".join(signature(project, file)) in _read(path, limit=4096):
                orphans.append(Drift("orphaned", file, _read(path), ""))
    return orphans


def _read(path: Path, limit: int = 2 * MAX_WORKFLOW_BYTES) -> str:
    """The text with LF line ends, because git on Windows may check it out with CRLF."""
    with path.open(encoding="utf-8-sig", errors="replace") as stream:
        return stream.read(limit)


def _require_the_top(project: Project) -> None:
    """Elsewhere no workflow ever starts. `root: .`, or a file outside .github, means that."""
    root, matrix = project.root, project.matrix
    is_for_github = matrix.workflow_file.startswith(".github/")
    if not is_for_github or (matrix.root == "." and "root" in matrix.model_fields_set):
        return
    top = next((each for each in (root, *root.parents) if (each / ".git").exists()), root)
    if top != root:
        upwards = os.path.relpath(top, (root / project.matrix_file).parent)
        message = (
            f"GitHub looks for workflows only at the repository's top, {top}: set "
            f"`root: {upwards}`, and start the matrix's paths there. If this folder is to be a "
            "repository of its own, run `git init` in it, or set `root: .`"
        )
        raise project.document.error(Problem(("root",) if matrix.root != "." else (), message))
