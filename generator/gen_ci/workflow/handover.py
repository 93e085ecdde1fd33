"""Turns a raw job's `artifacts` and `reports` steps into steps that GitHub knows."""

import re
from collections.abc import Iterator

from gen_ci.matrix.raw import Step, WorkflowJob
from gen_ci.pipeline.job import ARTIFACTS_FOLDER, FROM_FOLDER, Job
from gen_ci.pipeline.project import Project
from gen_ci.workflow.pins.actions import DOWNLOAD

_RUNS_AFTER_A_FAILURE = re.compile(r"\b(always|cancelled|failure) *\(", re.IGNORECASE)


def github_steps(project: Project, job_id: str, raw: WorkflowJob) -> Iterator[Step]:
    needed = [project.jobs[need] for need in project.needs[job_id] if need in project.jobs]
    # A job that was skipped has left no reports, and the other jobs' are still worth having.
    may_lack = bool(_RUNS_AFTER_A_FAILURE.search(str(raw.condition))) or None
    for step in raw.steps:
        if not step.handover:
            yield step
            continue
        kind, stage = step.handover
        for job in (job for job in needed if job.key.stage == stage):
            if kind == "artifacts":
                yield _download(job.id, ARTIFACTS_FOLDER)
                yield _unpack(job)
            else:
                download = _download(f"{job.id}.reports", job.reports_folder)
                yield download._replace(continue_on_error=may_lack)


def _download(name: str, path: str) -> Step:
    return Step(uses=f"{DOWNLOAD.action}@{DOWNLOAD.commit}", inputs={"name": name, "path": path})


def _unpack(job: Job) -> Step:
    folder = f"{FROM_FOLDER}/{job.id}"
    script = f"mkdir -p {folder}\ntar -xf {job.artifact_file} -C {folder}\n"
    name = f"Unpack the artifacts of {job.id}"
    return Step(name=name, run=script, shell="bash", working_directory=".")
