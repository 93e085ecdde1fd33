"""Checks the trust rules on the finished text, so that no customisation gets around them."""

import re
from collections.abc import Iterator
from typing import Any

from gen_ci.errors import InvalidFileError
from gen_ci.matrix import reader
from gen_ci.matrix.reader import KeyPath, Problem
from gen_ci.pipeline import trust
from gen_ci.pipeline.job import Job
from gen_ci.pipeline.project import Project
from gen_ci.workflow.pins import actions as pins

MAX_EXPRESSION_LENGTH = 21_000  # GitHub's limit


def problems(project: Project, text: str) -> Iterator[Problem]:
    """Users write only inside jobs: triggers, the gate and the last job are out of their reach."""
    try:
        document = reader.parse(text.encode(), project.matrix.workflow_file)
        faults = document.duplicates
    except InvalidFileError as error:
        faults = error.findings
    lines = text.split("\n")
    for fault in faults:
        line = lines[(fault.line or 1) - 1].strip()
        yield Problem(("templates",), f"the result is not valid YAML at {line!r}: {fault.message}")
    if faults:
        return

    licensed = trust.licensed_jobs(project)
    for job_id in project.needs:
        path: KeyPath = project.jobs[job_id].place() if job_id in project.jobs else ("jobs", job_id)
        job = document.data["jobs"][job_id]
        for message in _job(project, job_id, job, is_licensed=job_id in licensed):
            yield Problem(path, message)


def _job(project: Project, job_id: str, job: dict[str, Any], is_licensed: bool) -> Iterator[str]:
    stage_job = project.jobs.get(job_id)
    if is_licensed and not _is_gated(job["if"]):
        yield "its `if` must be one expression with balanced brackets"
    elif not is_licensed and (wanted := trust.privilege(job)):
        yield (
            f"it uses {wanted}, which only a licensed job may have; "
            "naming a secret under the stage's `secrets` makes it one"
        )
    if "uses" not in job and "timeout-minutes" not in job:
        yield "every job needs `timeout-minutes`"
    if stage_job and "continue-on-error" in job:
        yield "`continue-on-error` would hide its failure from the last job"
    if any(len(text) > MAX_EXPRESSION_LENGTH for text in trust.expressions(job)):
        yield f"an expression is over GitHub's {MAX_EXPRESSION_LENGTH:,} characters"

    steps = job.get("steps", [])
    if not (isinstance(steps, list) and all(isinstance(step, dict) for step in steps)):
        yield "its `steps` must be a list of mappings"
        return
    if stage_job and not any(project.run_command(stage_job) in str(s.get("run")) for s in steps):
        yield "no step runs the stage: keep `<< super() >>` in steps.j2"
    may_hold_toolchain = job.get("environment") == trust.environment(project.matrix)
    for step in (job, *steps):
        yield from _step(step)
        if may_hold_toolchain and _publishes(step, stage_job):
            yield (
                f"{step['uses'].partition('@')[0]} could publish the toolchain or licence: "
                "a licensed job hands files on through `artifacts`, and has no cache"
            )


def _step(step: dict[str, Any]) -> Iterator[str]:
    if "uses" in step and not pins.is_fixed(str(step["uses"])):
        yield f"{step['uses']} is not pinned to a commit"
    inputs = step.get("with")
    for script in (step.get("run"), isinstance(inputs, dict) and inputs.get("script")):
        if found := list(trust.expressions(script)):
            yield (
                f"${{{{{found[0][:60]}}}}} in a script invites injection: "
                "put it under `env`, and use that variable"
            )


def _publishes(step: dict[str, Any], job: Job | None) -> bool:
    action = str(step.get("uses")).partition("@")[0].lower()
    if not re.search(r"/(cache(/save)?|upload-(pages-)?artifact)$", action):
        return False
    inputs = step.get("with")
    own_paths = (job.artifact_file, job.reports_folder) if job else ()
    return not (isinstance(inputs, dict) and inputs.get("path") in own_paths)


def _is_gated(condition: str) -> bool:
    """Whether the trust condition must hold for the whole of `condition` to hold."""
    rest = re.sub(r"'[^']*'", "", condition.removeprefix(f"${{{{ {trust.IS_LICENSED}")[:-2])
    depth = 0
    for token in re.findall(r"[()]|\|\||\}\}", rest):
        depth += {"(": 1, ")": -1}.get(token, 0)
        if depth < 0 or token == "}}" or (token == "||" and not depth):
            return False
    return not depth
