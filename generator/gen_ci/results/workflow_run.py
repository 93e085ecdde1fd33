"""The last job's verdict on a workflow run. GitHub takes any skip for a success; this does not."""

import json
from typing import Any

from gen_ci.errors import FailureError
from gen_ci.pipeline.key import GATE
from gen_ci.pipeline.project import Project
from gen_ci.results.job_tables import why
from gen_ci.results.model import JobResult, Verdict

MAX_REASON = 300


def judge(project: Project, needs: dict[str, Any]) -> list[JobResult]:
    """A result for each job, from the workflow's `needs` context."""
    excused = json.loads(needs.get(GATE, {}).get("outputs", {}).get("skipped") or "{}")
    results: dict[str, JobResult] = {}
    for job in (*(job for job in needs if job not in project.needs), *project.needs):
        match needs[job]["result"] if job in needs else None:
            case None:
                result = _against_the_run(job, "failed", "the workflow is stale: run `gen-ci`")
            case "success":
                result = JobResult(job=job, verdict="passed")
            case "skipped" if job in excused:
                result = JobResult(job=job, verdict="skipped", reason=excused[job])
            case "skipped":
                result = _unforeseen_skip(project, job, results)
            case "cancelled":
                result = _against_the_run(job, "failed", "it was cancelled, or ran out of time")
            case _:
                result = _against_the_run(job, "failed", "")
        results[job] = result
    return list(results.values())


def belonging_to(judged: list[JobResult], reports: list[JobResult]) -> list[JobResult]:
    """Of the reports that the jobs uploaded, those that can be about this attempt of the run."""
    by_job = {report.job: report for report in reports}
    return [
        report
        for job in judged
        if (report := by_job.get(job.job))
        and job.verdict != "skipped"
        and (job.verdict, report.verdict) != ("passed", "failed")
    ]


def explain(job: JobResult, reports: list[JobResult]) -> str:
    """A report only gives the reason. The verdict is GitHub's, which no job's code can forge."""
    report = next((each for each in reports if each.job == job.job), None)
    if job.reason or job.verdict != "failed":
        return job.reason
    if report and report.verdict == "failed":
        return why(report)[:MAX_REASON]
    return "a step outside `gen-ci run` failed: see its log" if report else "see its log"


def _unforeseen_skip(project: Project, job: str, results: dict[str, JobResult]) -> JobResult:
    stopped = [results[need] for need in project.needs.get(job, ())]
    if stopped := [need for need in stopped if need.verdict != "passed"]:
        need = max(stopped, key=lambda each: each.exit_code)
        reason = f"it needs {need.job}"
        return JobResult(job=job, verdict="skipped", reason=reason, exit_code=need.exit_code)
    if job in project.matrix.jobs and project.matrix.jobs[job].condition is not None:
        return JobResult(job=job, verdict="skipped", reason="its own `if` is false")
    return _against_the_run(job, "skipped", "it should have run")


def _against_the_run(job: str, verdict: Verdict, reason: str) -> JobResult:
    return JobResult(job=job, verdict=verdict, reason=reason, exit_code=FailureError.exit_code)
