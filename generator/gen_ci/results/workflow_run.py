"""The last job's verdict on a workflow run. GitHub takes any skip for a success; this does not."""

import json
from typing import Any

from gen_ci.errors import FailureError
from gen_ci.pipeline.key import BUILT_IN_JOBS, GATE
from gen_ci.pipeline.project import Project
from gen_ci.results.model import JobResult, Verdict


def judge(project: Project, needs: dict[str, Any]) -> list[JobResult]:
    """A result for each job of the workflow, from its `needs` context."""
    excused = _from_gate(needs, "skipped")
    results: dict[str, JobResult] = {}
    planned = project.batch_needs()
    for job in (*(job for job in needs if job not in planned), *planned):
        match needs[job]["result"] if job in needs else None:
            case None:
                result = _against_the_run(job, "failed", "the workflow is stale: run `gen-ci`")
            case "success":
                result = JobResult(job=job, verdict="passed")
            case "skipped" if job in excused:
                result = JobResult(job=job, verdict="skipped", reason=excused[job])
            case "skipped":
                result = _unforeseen_skip(project, job, [results[n] for n in planned.get(job, ())])
            case "cancelled":
                result = _against_the_run(job, "failed", "it was cancelled, or ran out of time")
            case _:
                result = _against_the_run(job, "failed", "")
        results[job] = result
    # GitHub calls the failure of an optional job a success, and so skips no job because of it.
    for job in results.keys() & _optional_names(project) & needs.keys():
        if results[job].verdict == "passed" and needs[job].get("outputs", {}).get("failed"):
            results[job] = _against_the_run(job, "failed", "")
    return list(results.values())


def excusing_optional(project: Project, results: list[JobResult]) -> list[JobResult]:
    """What went wrong in an optional stage is still shown, and has no exit code."""
    names = _optional_names(project)
    return [
        each.model_copy(update={"exit_code": 0, "reason": f"optional: {each.reason}"})
        if each.exit_code and each.job in names
        else each
        for each in results
    ]


def _optional_names(project: Project) -> set[str]:
    """A result may be named after a job, after its batch, or after all of its shards."""
    names: dict[bool, set[str]] = {True: set(), False: {*project.matrix.jobs, *BUILT_IN_JOBS}}
    batch_of = project.batch_of()
    for job in project.jobs.values():
        names[job.stage.optional] |= {job.id, batch_of[job.id], job.key._replace(shard=None).id}
    return names[True] - names[False]


def without_excluded(project: Project, needs: dict[str, Any]) -> Project:
    """It holds only the entries that the gate let run, so that no other owes a report."""
    excluded = _from_gate(needs, "excluded")
    left_out = {each["entry"]["job"] for batch in excluded.values() for each in batch}
    batches = {
        name: tuple(job for job in ids if job not in left_out)
        for name, ids in project.batches.items()
    }
    jobs = {job_id: job for job_id, job in project.jobs.items() if job_id not in left_out}
    return project._replace(batches=batches, jobs=jobs)


def _from_gate(needs: dict[str, Any], output: str) -> Any:
    return json.loads(needs.get(GATE, {}).get("outputs", {}).get(output) or "{}")


def _unforeseen_skip(project: Project, job: str, needed: list[JobResult]) -> JobResult:
    if stopped := [need for need in needed if need.verdict != "passed"]:
        need = max(stopped, key=lambda each: each.exit_code)
        reason = f"it needs {need.job}"
        return JobResult(job=job, verdict="skipped", reason=reason, exit_code=need.exit_code)
    if _has_condition(project, job):
        return JobResult(job=job, verdict="skipped", reason="its own `if` is false")
    return _against_the_run(job, "skipped", "it should have run")


def _has_condition(project: Project, job: str) -> bool:
    if job in project.matrix.jobs:
        return project.matrix.jobs[job].condition is not None
    return job in project.batches and bool(project.jobs[project.batches[job][0]].stage.condition)


def _against_the_run(job: str, verdict: Verdict, reason: str) -> JobResult:
    return JobResult(job=job, verdict=verdict, reason=reason, exit_code=FailureError.exit_code)
