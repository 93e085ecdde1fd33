"""Which jobs an event skips, and why. `gen-ci plan` and the gate job both ask here."""

from gen_ci.matrix.project import Project
from gen_ci.workflow import trust
from gen_ci.workflow.trust import Event

NIGHTLY_EVENTS = ("schedule", "workflow_dispatch")


def optional_jobs(project: Project) -> set[str]:
    """The jobs that an event can skip for a reason other than trust."""
    matrix = project.matrix
    families = {core.family for core in matrix.cores.values()} - {None}
    by_path = matrix.ignore or (matrix.layout and len(families) > 1)
    return {
        job.id for job in project.jobs.values() if job.stage.nightly or (by_path and job.core_name)
    }


def skipped_jobs(project: Project, event: Event) -> dict[str, str]:
    """The reason for each job that does not run."""
    skipped: dict[str, str] = {}
    refusal = trust.refusal(project.matrix, event)
    licensed = trust.licensed_jobs(project)
    for node in project.nodes.values():
        job = project.jobs.get(node.id)
        if job and job.stage.nightly and event.name not in NIGHTLY_EVENTS:
            skipped[node.id] = "it runs only on the schedule and on manual runs"
        elif refusal and node.id in licensed:
            skipped[node.id] = refusal
        elif need := next((need for need in node.needs if need in skipped), None):
            skipped[node.id] = f"it needs {need}, which is skipped"
    if event.name == "pull_request" and event.changed:
        skipped |= _unaffected(project, event.changed, skipped)
    return {job_id: skipped[job_id] for job_id in project.nodes if job_id in skipped}


def _unaffected(
    project: Project, changed: tuple[str, ...], skipped: dict[str, str]
) -> dict[str, str]:
    from gen_ci.workflow.changes import unaffected_cores

    cores, optional = unaffected_cores(project, changed), optional_jobs(project)
    reasons: dict[str, str] = {}
    needed: set[str] = set()
    for node in reversed(project.nodes.values()):
        if node.id in skipped:
            continue
        if node.core in cores and node.id in optional and node.id not in needed:
            reasons[node.id] = f"no changed file can affect {node.core}"
        else:
            needed.update(node.needs)
    return reasons
