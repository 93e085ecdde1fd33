"""Puts the artifacts of the jobs that a job needs in its folder."""

from pathlib import Path

from gen_ci.errors import SurroundingsError
from gen_ci.pipeline.job import WORK_FOLDER, Job
from gen_ci.pipeline.project import Project
from gen_ci.progress import Progress
from gen_ci.steps.artifacts import file_of

FROM_FOLDER = f"{WORK_FOLDER}/from"


def restore(
    project: Project, job: Job, root: Path, progress: Progress, commit: str | None = None
) -> list[str]:
    """Return the names of what was restored, a folder's with a slash at its end.

    With `commit`, they are the artifacts that were made from that base.
    """
    names: list[str] = []
    for need in project.jobs.values():  # in this order, so that a later job's file wins
        if need.id not in job.needs or not need.stage.artifacts:
            continue
        file = file_of(project, need, commit)
        if commit and not file.is_file():
            raise SurroundingsError(f"{need.id} has no artifacts of the base")
        if not file.is_file():
            raise SurroundingsError(
                f"it needs the artifacts of {need.id}, and there is no {need.artifact_file}: "
                f"`{project.run_command(need)}` makes it"
            )
        from gen_ci.steps.unpack import unpack  # only a job that needs it pays for it

        prefix = f"{FROM_FOLDER}/{need.id}/" if job.gathers(need) else ""
        progress.note(f"Restoring the artifacts of {need.id}{prefix and ' in '}{prefix}")
        try:
            names += (prefix + name for name in unpack(file, root / prefix))
        except ValueError as error:
            name = file.relative_to(project.root)
            raise SurroundingsError(f"cannot restore {name}: {error}") from None
    return names
