"""Puts the artifacts of the jobs that a job needs in its folder."""

import os
from collections.abc import Callable
from pathlib import Path

from gen_ci.archives.chunks import BadArchiveError, Cursor, chunks_of
from gen_ci.archives.extract import extract
from gen_ci.archives.tar_format import tar_members
from gen_ci.errors import SurroundingsError
from gen_ci.matrix.stages import BUILD_FOLDER
from gen_ci.pipeline.job import FROM_FOLDER, Job
from gen_ci.pipeline.project import Project
from gen_ci.progress import Progress


def suppliers(project: Project, job: Job) -> list[Job]:
    """The jobs whose artifacts it receives, in an order in which a later job's file wins."""
    return [need for need in project.jobs.values() if need.id in job.needs and need.stage.artifacts]


def all_suppliers(project: Project, ids: set[str]) -> set[str]:
    """The jobs whose artifacts reach any of these, directly or not."""
    found: set[str] = set()
    for job in reversed(project.jobs.values()):
        if job.id in ids or job.id in found:
            found.update(need.id for need in suppliers(project, job))
    return found


def restore(
    project: Project, job: Job, root: Path, file_of: Callable[[Job], Path], progress: Progress
) -> list[str]:
    """Return the names of what was restored, a folder's with a slash at its end."""
    names: list[str] = []
    for need in suppliers(project, job):
        if not (file := file_of(need)).is_file():
            raise SurroundingsError(
                f"it needs the artifacts of {need.id}, and there is no {need.artifact_file}: "
                f"`{project.run_command(need)}` makes it"
            )
        prefix = f"{FROM_FOLDER}/{need.id}/" if job.gathers(need) else ""
        progress.note(f"Restoring the artifacts of {need.id}{prefix and ' in '}{prefix}")
        try:
            names += (prefix + name for name in unpack(file, root / prefix))
        except BadArchiveError as error:
            raise SurroundingsError(f"cannot restore {need.artifact_file}: {error}") from None
        # CTest's files, and a program that loads libraries, name the folder that built them.
        # A job that is no CMake build may hand on one that it received.
        for name in {need.id} if need.stage.cmake else all_suppliers(project, {need.id}):
            built = root / project.jobs[name].build_folder
            if project.jobs[name].stage.cmake and not os.path.lexists(built):
                built.parent.mkdir(parents=True, exist_ok=True)
                built.symlink_to(root / prefix / BUILD_FOLDER)
    return names


def unpack(file: Path, top: Path) -> list[str]:
    with file.open("rb") as stream:
        return extract(tar_members(Cursor(chunks_of(stream))), top, protected=".git")
