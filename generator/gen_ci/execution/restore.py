"""Puts the artifacts of the jobs that a job needs in its folder."""

import tarfile
from pathlib import Path

from gen_ci.errors import SurroundingsError
from gen_ci.execution.unpack import unpack
from gen_ci.pipeline.job import WORK_FOLDER, Job
from gen_ci.pipeline.project import Project
from gen_ci.progress import Progress

FROM_FOLDER = f"{WORK_FOLDER}/from"


def restore(project: Project, job: Job, root: Path, progress: Progress) -> list[str]:
    """Return the names of what was restored, a folder's with a slash at its end."""
    names: list[str] = []
    for need in project.jobs.values():  # in this order, so that a later job's file wins
        if need.id not in job.needs or not need.stage.artifacts:
            continue
        file = project.root / need.artifact_file
        if not file.is_file():
            raise SurroundingsError(
                f"it needs the artifacts of {need.id}, and there is no {need.artifact_file}: "
                f"`{project.run_command(need)}` makes it"
            )
        is_one_of_many = need.key.core and not job.key.core  # whose files have the same names
        prefix = f"{FROM_FOLDER}/{need.id}/" if is_one_of_many else ""
        progress.note(f"Restoring the artifacts of {need.id}{prefix and ' in '}{prefix}")
        try:
            names += (prefix + name for name in unpack(file, root / prefix))
        except (tarfile.TarError, ValueError) as error:
            raise SurroundingsError(f"cannot restore {need.artifact_file}: {error}") from None
    return names
