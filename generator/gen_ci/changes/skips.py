"""Which jobs an event skips, and why. `gen-ci plan` and the gate job both ask here."""

import logging
from collections.abc import Collection

from gen_ci.changes.conditions import may_run_for_a_pull_request
from gen_ci.matrix.events import PULL_REQUEST_EVENTS
from gen_ci.pipeline import trust
from gen_ci.pipeline.job import Job
from gen_ci.pipeline.project import Project
from gen_ci.pipeline.trust import Event

NIGHTLY_EVENTS = ("schedule", "workflow_dispatch")

log = logging.getLogger(__name__)


def skippable_jobs(project: Project) -> set[str]:
    """The jobs that an event can skip for a reason other than trust."""
    by_event = (job for job in project.jobs.values() if job.stage.nightly or _open_variable(job))
    return {job.id for job in by_event} | _jobs_that_ignore_files(project)


def _open_variable(job: Job) -> str | None:
    """The CI variable without which an open job cannot find its toolchain, if there is one."""
    installed = job.tools.toolchain.installed
    return installed.variable if installed and not (installed.default or job.licensed) else None


def _jobs_of_no_pull_request(project: Project) -> set[str]:
    """Those that are nightly, or whose `if` rules out every pull request."""
    triggers = project.matrix.triggers
    stages = {
        name
        for name, stage in project.matrix.stages.items()
        if stage.nightly
        or (stage.condition and not may_run_for_a_pull_request(stage.condition, triggers))
    }
    return {job.id for job in project.jobs.values() if job.key.stage in stages}


def _jobs_that_ignore_files(project: Project) -> set[str]:
    """Those that a change can skip. If no pull request runs a job, none could be told that it has
    made that job's `ignore` untrue. Such a job therefore ignores nothing."""
    matrix, jobs = project.matrix, project.jobs.values()
    families = {core.family for core in matrix.cores.values()} - {None}
    has_other_families = bool(matrix.layout) and len(families) > 1

    def can_ignore(job: Job) -> bool:
        if job.stage.ignore or job.ignore:
            return True
        ignores_files = job.stage.ignore is None and bool(matrix.ignore)
        return bool(job.key.core) and (ignores_files or has_other_families)

    never_told = project.with_dependents(_jobs_of_no_pull_request(project))
    return {job.id for job in jobs if can_ignore(job)} - never_told


def is_affected(project: Project, job: Job, changed: Collection[str]) -> bool:
    """Whether a pull request that changed these files would have to run the job for its sake."""
    if not changed or job.id not in _jobs_that_ignore_files(project):
        return bool(changed)
    return bool(_affecting(project, {job.id}, changed)[job.id])


def skips_rest_on(project: Project, job: Job) -> set[str]:
    """The jobs whose skips are right only if this job reads nothing that it ignores."""
    skippable = _jobs_that_ignore_files(project)
    if job.id in skippable:
        return {job.id}  # whatever affects it also affects the jobs that get its artifacts
    return project.with_dependents({job.id}) & skippable if job.stage.artifacts else set()


def skipping(project: Project, job: Job, paths: Collection[str]) -> set[str]:
    """The paths that the job must not read, since a change to one would cause a wrong skip."""
    ids = skips_rest_on(project, job)
    found = _affecting(project, ids, paths)
    return {path for job_id in ids for path in paths if path not in found[job_id]}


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


def ruled_out(project: Project, event: Event) -> dict[str, str]:
    """The jobs that GitHub will skip by their own `if`. This is for reports, and skips none."""
    if event.name not in PULL_REQUEST_EVENTS:
        return {}
    return dict.fromkeys(_jobs_of_no_pull_request(project), "no pull request makes its `if` true")


def skipped_batches(project: Project, skipped: dict[str, str]) -> dict[str, str]:
    """The same reasons for the jobs of the workflow that have nothing left to run."""
    return {
        name: skipped[ids[0]]
        for name, ids in project.batches.items()
        if all(job_id in skipped for job_id in ids)
    }


def _unaffected(
    project: Project, changed: tuple[str, ...], skipped: dict[str, str]
) -> dict[str, str]:
    candidates = _jobs_that_ignore_files(project) - skipped.keys()
    found = _affecting(project, candidates, changed)
    unaffected = {job_id for job_id in candidates if not found[job_id]}
    idle = skipped.keys() | unaffected | _jobs_of_no_pull_request(project)
    running = project.with_needs(project.needs.keys() - idle)
    return dict.fromkeys(unaffected - running, "no changed file can affect it")


def _affecting(project: Project, ids: set[str], changed: Collection[str]) -> dict[str, set[str]]:
    if not (ids and changed):
        return {job_id: set() for job_id in ids}
    from gen_ci.changes.impact import affecting  # `--check` has no use for its imports

    return affecting(project, ids, changed)
