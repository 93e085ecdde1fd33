"""Finds what a job hands on, and packs it."""

import os
from functools import partial
from pathlib import Path

from gen_ci.errors import FailureError
from gen_ci.guard.check import Guard
from gen_ci.matrix.stages import BUILD_FOLDER
from gen_ci.pipeline.job import ARTIFACTS_FOLDER, WORK_FOLDER, Job
from gen_ci.steps.pack import pack_entries
from gen_ci.steps.workspace import Workspace
from gen_ci.system.tree import walk

_LEFT_OUT = (".git", WORK_FOLDER, ARTIFACTS_FOLDER)  # of a folder that holds them


def file_name(job: Job, commit: str | None = None) -> str:
    """The tar of a job's artifacts, or of those that it made from the base `commit`."""
    return f"{ARTIFACTS_FOLDER}/{job.id}.{commit[:12]}.tar" if commit else job.artifact_file


def collect(workspace: Workspace, names: list[str]) -> dict[str, str]:
    """The path of every file, folder and link, by the name under which it is handed on."""
    entries = {}
    left_out = {f"{workspace.root}/{name}" for name in _LEFT_OUT}
    for pattern in names:
        if not (found := workspace.find(pattern)):
            place = workspace.locate(pattern)
            raise FailureError(f"the artifact {pattern} is missing: the job did not make {place}")
        for name in found:
            top = os.path.normpath(workspace.root / workspace.locate(name))
            for path, _ in walk(top, leave_out=left_out.__contains__):
                entries[os.path.normpath(name + path.removeprefix(top))] = path
    entries.pop(".", None)
    return entries


def pack(workspace: Workspace, entries: dict[str, str], file: Path) -> None:
    guard = Guard(workspace.secrets, workspace.installation)
    pack_entries(entries, file, guard, partial(_portable_link, workspace))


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
