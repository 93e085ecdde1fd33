"""Which jobs an event skips, and why. `gen-ci plan` and the gate job both ask here."""

from gen_ci.pipeline import trust
from gen_ci.pipeline.project import Project
from gen_ci.pipeline.trust import Event

NIGHTLY_EVENTS = ("schedule", "workflow_dispatch")


def optional_jobs(project: Project) -> set[str]:
    """The jobs that an event can skip for a reason other than trust."""
    matrix = project.matrix
    families = {core.family for core in matrix.cores.values()} - {None}
    by_path = matrix.ignore or (matrix.layout and len(families) > 1)
    return {
        job.id for job in project.jobs.values() if job.stage.nightly or (by_path and job.key.core)
    }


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
    from gen_ci.pipeline.changes import unaffected_cores

    cores, optional = unaffected_cores(project, changed), optional_jobs(project)
    reasons: dict[str, str] = {}
    needed: set[str] = set()
    for job_id, needs in reversed(project.needs.items()):
        core = project.jobs[job_id].key.core if job_id in project.jobs else None
        if job_id in skipped:
            continue
        if core in cores and job_id in optional and job_id not in needed:
            reasons[job_id] = f"no changed file can affect {core}"
        else:
            needed.update(needs)
    return reasons
