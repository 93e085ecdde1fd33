"""Which jobs an event skips, and why. `gen-ci plan` and the gate job both ask here."""

import logging
from collections.abc import Collection

from gen_ci.matrix.events import PULL_REQUEST_EVENTS
from gen_ci.pipeline import trust
from gen_ci.pipeline.job import Job
from gen_ci.pipeline.project import Project
from gen_ci.pipeline.trust import Event

NIGHTLY_EVENTS = ("schedule", "workflow_dispatch")

log = logging.getLogger(__name__)


def optional_jobs(project: Project) -> set[str]:
    """The jobs that an event can skip for a reason other than trust."""
    by_event = (job for job in project.jobs.values() if job.stage.nightly or _open_variable(job))
    return {job.id for job in by_event} | _jobs_that_ignore_files(project)


def _open_variable(job: Job) -> str | None:
    """The CI variable without which an open job cannot find its toolchain, if there is one."""
    installed = job.tools.toolchain.installed
    return installed.variable if installed and not (installed.default or job.licensed) else None


def _jobs_that_ignore_files(project: Project) -> set[str]:
    matrix = project.matrix
    families = {core.family for core in matrix.cores.values()} - {None}
    has_other_families = bool(matrix.layout) and len(families) > 1

    def can_ignore(job: Job) -> bool:
        if job.stage.ignore:
            return True
        ignores_files = job.stage.ignore is None and bool(matrix.ignore)
        return bool(job.key.core) and (ignores_files or has_other_families)

    return {job.id for job in project.jobs.values() if can_ignore(job)}


def is_affected(project: Project, job: Job, changed: Collection[str]) -> bool:
    """Whether a pull request that changed these files would have to run the job for its sake."""
    if not changed or job.id not in _jobs_that_ignore_files(project):
        return bool(changed)
    from gen_ci.changes.impact import affected_jobs

    return job.id in affected_jobs(project, list(changed))


def skipped_jobs(project: Project, event: Event) -> dict[str, str]:
    """The reason for each job that does not run."""
    skipped: dict[str, str] = {}
    unlicensed = trust.why_unlicensed(project.matrix, event)
    licensed = trust.licensed_jobs(project)
    for job_id, needs in project.needs.items():
        job = project.jobs.get(job_id)
        if job and job.stage.nightly and event.name not in NIGHTLY_EVENTS:
            skipped[job_id] = "it runs only on the schedule and on manual runs"
        elif unlicensed and job_id in licensed:
            skipped[job_id] = unlicensed
        elif job and event.outsider and (variable := _open_variable(job)):
            skipped[job_id] = (
                f"this pull request cannot see the variable {variable}, which locates the "
                f"toolchain; to run it, give toolchains.{job.tools.name}.installed a `default`"
            )
        elif need := next((need for need in needs if need in skipped), None):
            skipped[job_id] = f"it needs {need}, which is skipped"
    if event.name in PULL_REQUEST_EVENTS and event.changed:
        skipped |= _unaffected(project, event.changed, skipped)
    for job_id in project.needs:
        decision = f"is skipped: {skipped[job_id]}" if job_id in skipped else "runs"
        log.debug("on %s, %s %s", event.name, job_id, decision)
    return {job_id: skipped[job_id] for job_id in project.needs if job_id in skipped}


def skipped_batches(project: Project, skipped: dict[str, str]) -> dict[str, str]:
    """The same reasons by job of the workflow, whose jobs are always skipped together."""
    return {name: skipped[ids[0]] for name, ids in project.batches.items() if ids[0] in skipped}


def _unaffected(
    project: Project, changed: tuple[str, ...], skipped: dict[str, str]
) -> dict[str, str]:
    from gen_ci.changes.impact import affected_jobs  # `--check` has no use for its imports

    candidates = _jobs_that_ignore_files(project) - skipped.keys()
    if not candidates:
        return {}
    candidates -= affected_jobs(project, changed)
    reasons: dict[str, str] = {}
    needed: set[str] = set()
    for batch in reversed(project.batches.values()):
        if candidates.issuperset(batch) and needed.isdisjoint(batch):
            reasons |= dict.fromkeys(batch, "no changed file can affect it")
        elif batch[0] not in skipped:
            needed.update(need for job_id in batch for need in project.needs[job_id])
    return reasons
