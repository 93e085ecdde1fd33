"""Which jobs a command line asks for, and which of them this machine can run."""

from typing import NamedTuple

from gen_ci.environment import setting
from gen_ci.errors import GenCiError, InputError, SurroundingsError
from gen_ci.findings import unknown
from gen_ci.pipeline.job import Job
from gen_ci.pipeline.project import Project


class Node(NamedTuple):
    id: str
    stage: str | None
    core: str | None
    needs: tuple[str, ...]


def _nodes(project: Project) -> list[Node]:
    jobs = project.jobs
    return [
        Node(
            i,
            jobs[i].key.stage if i in jobs else None,
            jobs[i].key.core if i in jobs else None,
            needs,
        )
        for i, needs in project.needs.items()
    ]


class Selection(NamedTuple):
    nodes: list[Node]  # in the order in which to run them
    skips: dict[str, GenCiError]  # by job id: why not, as the error to give if nothing else runs


def select(project: Project, stage: str | None, core: str | None) -> Selection:
    matrix = project.matrix
    if core and (reason := project.core(core).disabled):
        raise InputError(f"the core {core} is disabled: {reason}")
    if stage in matrix.jobs:
        raise InputError(f"{stage} is a raw job, which only the workflow can run")
    if stage is not None and stage not in matrix.stages:
        raise InputError(f"{project.document.file}: {unknown('stage', stage, matrix.stages)}")

    nodes = [
        node
        for node in _nodes(project)
        if stage in (None, node.stage) and core in (None, node.core)
    ]
    if core is not None and not nodes:
        raise InputError(f"{stage or 'the pipeline'} has no job for the core {core!r}")
    skips: dict[str, GenCiError] = {}
    if stage is None:
        nodes = _with_needs(project, nodes)
        skips = {node.id: why for node in nodes if (why := _obstacle(project, node, core))}
    if core is None:
        for node, reason in _disabled(project, stage).items():
            nodes.append(node)
            skips[node.id] = InputError(f"{node.core} is disabled: {reason}")
    return Selection(nodes, skips)


def _with_needs(project: Project, nodes: list[Node]) -> list[Node]:
    wanted = {node.id for node in nodes}
    for node in reversed(_nodes(project)):
        if node.id in wanted:
            wanted.update(node.needs)
    return [node for node in _nodes(project) if node.id in wanted]


def _obstacle(project: Project, node: Node, named_core: str | None) -> GenCiError | None:
    if not (job := project.jobs.get(node.id)):
        return InputError("it is a raw job, which only the workflow can run")
    if job.stage.nightly:
        return InputError(f"it is nightly; `{project.run_command(job)}` runs it")
    if named_core is None and (reason := _unconfigured(project, job)):
        return SurroundingsError(reason)
    return None


def _unconfigured(project: Project, job: Job) -> str | None:
    """With only some of its settings, the user means to run the job, and is told what it lacks."""
    if any(map(setting, job.stage.secrets)):
        return None
    if job.key.core:
        from gen_ci.toolchain.provide import unconfigured

        if reason := unconfigured(project, job.tools):
            return reason
    if job.stage.secrets:
        return f"it needs {' and '.join(job.stage.secrets)}, which this machine does not set"
    return None


def _disabled(project: Project, stage: str | None) -> dict[Node, str]:
    """The jobs that disabled cores would have."""
    reasons = {name: core.disabled for name, core in project.matrix.cores.items() if core.disabled}
    return {
        Node(key.id, key.stage, key.core, ()): reasons[str(key.core)]
        for key in project.disabled_jobs
        if stage in (None, key.stage)
    }
