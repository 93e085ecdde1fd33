"""Checks the trust rules on each finished job, so that no template or raw step evades them."""

import re
from collections.abc import Iterator

from gen_ci.findings import unknown
from gen_ci.matrix.cache import CACHE_FOLDER
from gen_ci.matrix.model import Matrix
from gen_ci.matrix.raw import Step, WorkflowJob
from gen_ci.pipeline import trust
from gen_ci.workflow.decisions import HAS_CACHE, IS_GUARDED, PlannedJob, StageSteps
from gen_ci.workflow.pins.actions import SAVE, UPLOAD, is_fixed

_PUBLISHING_ACTION = re.compile(r"[^@]*/(cache(/save)?|upload-(pages-)?artifact)(?=@|$)", re.I)


def broken_rules(matrix: Matrix, planned: PlannedJob, job: WorkflowJob) -> Iterator[str]:
    """A message for each rule that `job` breaks. It is what was rendered from `planned`."""
    yield from _access(planned, job)
    yield from _outcome(planned, job)
    yield from _code(job)
    yield from _needs(job if planned.raw else WorkflowJob(needs=job.needs, condition=job.condition))
    if _environment_name(job) == trust.environment(matrix).lower():
        yield from _leaks(planned, job)


def _access(planned: PlannedJob, job: WorkflowJob) -> Iterator[str]:
    """A licensed job waits for the gate's word, and no other job has a privilege."""
    if planned.licensed:
        if not _requires_trust(str(job.condition)):
            yield "its `if` must be one expression with balanced brackets"
    elif wanted := trust.privilege(job):
        yield (
            f"it uses {wanted}, which only a licensed job may have; "
            "naming a secret under the stage's `secrets` makes it one"
        )


def _outcome(planned: PlannedJob, job: WorkflowJob) -> Iterator[str]:
    """A job ends, and its success means that its command passed."""
    if not job.uses and job.timeout_minutes is None:
        yield "every job needs `timeout-minutes`"
    if planned.raw:
        return
    if job.continue_on_error is not None and not planned.optional:
        yield "`continue-on-error` would hide its failure from the last job"
    if not any(planned.command in (step.run or "") for step in job.steps):
        yield "no step runs the stage: keep `<< super() >>` in steps.j2"


def _code(job: WorkflowJob) -> Iterator[str]:
    """What a job runs is fixed by the commit: no action can move, and no event writes a script."""
    for uses in (job.uses, *(step.uses for step in job.steps)):
        if uses is not None and not is_fixed(uses):
            yield f"{uses} is not pinned to a commit"
    scripts = [job.inputs.get("script")] if isinstance(job.inputs, dict) else []
    scripts += [script for step in job.steps for script in (step.run, step.input("script"))]
    for expression in trust.expressions(str(script) for script in scripts if script):
        yield (
            f"${{{{{expression[:60]}}}}} in a script invites injection: "
            "put it under `env`, and use that variable"
        )


def _needs(job: WorkflowJob) -> Iterator[str]:
    """GitHub would take `needs.build.result` for empty text where the jobs are `build-m4`."""
    for expression in trust.expressions(job.texts()):
        for name in filter(None, re.findall(r"'[^']*'|(?<![\w.-])needs\.([\w-]+)", expression)):
            if name.lower() not in map(str.lower, job.needs):
                yield f"{unknown('job among its needs', name, job.needs)}; `needs.*` is all of them"


def _leaks(planned: PlannedJob, job: WorkflowJob) -> Iterator[str]:
    """A job that may hold the toolchain uploads only what `gen-ci run` has inspected."""
    for step in job.steps:
        if (action := _publishing_action(step)) and not _is_inspected(planned.work, action, step):
            yield (
                f"{action} could publish the toolchain or licence: a licensed job hands files on "
                "through `artifacts`, and saves a cache only through `cache: {public: true}`"
            )


def _is_inspected(work: StageSteps | None, action: str, step: Step) -> bool:
    """Whether the step takes what the leak guard has passed, and only once it has."""
    if not work:
        return False
    allowed = {(UPLOAD.action, work.reports_folder, IS_GUARDED)}
    if work.artifact_file:  # with no `if`, the step waits for the command's success
        allowed.add((UPLOAD.action, work.artifact_file, ""))
    if work.keeps_cache:
        allowed.add((SAVE.action, CACHE_FOLDER, HAS_CACHE))
    return (action, str(step.input("path")), str(step.condition or "")) in allowed


def _publishing_action(step: Step) -> str | None:
    match = _PUBLISHING_ACTION.match(step.uses or "")
    return match[0] if match else None


def _environment_name(job: WorkflowJob) -> str | None:
    """In lower case, because GitHub compares these names without case."""
    name = job.environment.get("name") if isinstance(job.environment, dict) else job.environment
    return name.lower() if isinstance(name, str) else None


def _requires_trust(condition: str) -> bool:
    """Whether `condition` starts with the gate's verdict, and cannot be true without it."""
    start = f"${{{{ {trust.IS_LICENSED} "
    if not (condition.startswith(start) and condition.endswith("}}")):
        return False
    rest = re.sub(r"'[^']*'", "", condition[len(start) : -2])
    depth = 0
    for token in re.findall(r"[()]|\|\||\}\}", rest):
        depth += {"(": 1, ")": -1}.get(token, 0)
        if depth < 0 or token == "}}" or (token == "||" and not depth):
            return False
    return not depth
