"""Finds what a job hands on, and packs it."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from gen_ci.errors import FailureError
from gen_ci.matrix.stages import BUILD_FOLDER
from gen_ci.pipeline.job import ARTIFACTS_FOLDER, WORK_FOLDER, Job
from gen_ci.pipeline.project import Project
from gen_ci.steps.workspace import Workspace

_LEFT_OUT = (".git", WORK_FOLDER, ARTIFACTS_FOLDER)  # of a folder that holds them


def file_of(project: Project, job: Job, commit: str | None = None) -> Path:
    """The tar of a job's artifacts, or of those that it made from the base `commit`."""
    file = project.root / job.artifact_file
    return file.with_name(f"{job.id}.{commit[:12]}.tar") if commit else file


def collect(workspace: Workspace, names: list[str]) -> dict[str, Path]:
    """The path of every file, folder and link, by the name under which it is handed on."""
    entries: dict[str, Path] = {}
    for pattern in names:
        if not (found := workspace.find(pattern)):
            place = workspace.locate(pattern)
            raise FailureError(f"the artifact {pattern} is missing: the job did not make {place}")
        for name in found:
            entries.update(_walk(os.path.normpath(name), workspace.root / workspace.locate(name)))
    return entries


def _walk(name: str, top: Path) -> Iterator[tuple[str, Path]]:
    pending = [(name, top, top.is_dir() and not top.is_symlink())]
    while pending:
        name, path, is_folder = pending.pop()
        if name != ".":
            yield name, path
        if is_folder:
            prefix = "" if name == "." else f"{name}/"
            children = (
                (prefix + child.name, path / child.name, child.is_dir(follow_symlinks=False))
                for child in os.scandir(path)
            )
            pending += sorted((each for each in children if each[0] not in _LEFT_OUT), reverse=True)


def pack(workspace: Workspace, entries: dict[str, Path], file: Path | None = None) -> None:
    """Into `file`, or else where the jobs that need this one look for it."""
    from gen_ci.guard.check import Guard
    from gen_ci.steps.pack import pack_entries

    pack_entries(
        ((name, str(path)) for name, path in entries.items()),
        file or file_of(workspace.project, workspace.job),
        Guard(workspace.secrets, workspace.installation),
        partial(_portable_link, workspace),
    )


def _portable_link(workspace: Workspace, name: str, path: str) -> str:
    """The next job has another root, and has this job's build folder as `cmake-out`."""
    link = Path(path)
    text = str(link.readlink())
    target = Path(os.path.normpath(link.parent / text))
    if not target.is_relative_to(workspace.root):
        return text
    build = workspace.root / workspace.job.build_folder
    if workspace.job.stage.cmake and target.is_relative_to(build):
        target = workspace.root / BUILD_FOLDER / target.relative_to(build)
    return os.path.relpath(target, (workspace.root / name).parent)
