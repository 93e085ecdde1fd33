"""Which jobs an event skips, and why. `gen-ci plan` and the gate job both ask here."""

from gen_ci.pipeline import trust
from gen_ci.pipeline.job import Job
from gen_ci.pipeline.project import Project
from gen_ci.pipeline.trust import Event

NIGHTLY_EVENTS = ("schedule", "workflow_dispatch")


def optional_jobs(project: Project) -> set[str]:
    """The jobs that an event can skip for a reason other than trust."""
    matrix = project.matrix
    families = {core.family for core in matrix.cores.values()} - {None}
    has_other_families = bool(matrix.layout) and len(families) > 1

    def is_optional(job: Job) -> bool:
        if job.stage.nightly or job.stage.ignore:
            return True
        ignores_files = job.stage.ignore is None and bool(matrix.ignore)
        return bool(job.key.core) and (ignores_files or has_other_families)

    return {job.id for job in project.jobs.values() if is_optional(job)}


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
        elif need := next((need for need in needs if need in skipped), None):
            skipped[job_id] = f"it needs {need}, which is skipped"
    if event.name == "pull_request" and event.changed:
        skipped |= _unaffected(project, event.changed, skipped)
    return {job_id: skipped[job_id] for job_id in project.needs if job_id in skipped}


def _unaffected(
    project: Project, changed: tuple[str, ...], skipped: dict[str, str]
) -> dict[str, str]:
    from gen_ci.pipeline.impact import affected_jobs  # `--check` has no use for its imports

    candidates = optional_jobs(project) - skipped.keys()
    if not candidates:
        return {}
    candidates -= affected_jobs(project, changed)
    reasons: dict[str, str] = {}
    needed: set[str] = set()
    for job_id, needs in reversed(project.needs.items()):
        if job_id in candidates and job_id not in needed:
            reasons[job_id] = "no changed file can affect it"
        elif job_id not in skipped:
            needed.update(needs)
    return reasons
