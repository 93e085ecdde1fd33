"""The results that a workflow's jobs uploaded. They explain a verdict, and never make it a pass."""

from collections import Counter
from collections.abc import Iterator

from gen_ci.errors import FailureError
from gen_ci.pipeline.job import REPORTS_FOLDER
from gen_ci.pipeline.project import Project
from gen_ci.results.files import read_result
from gen_ci.results.job_tables import why
from gen_ci.results.model import RESULT_FILE, JobResult

MAX_REASON = 300

Reports = dict[str, JobResult]


def uploaded_results(project: Project, judged: list[JobResult]) -> Reports:
    """By job, without any that GitHub's verdict shows to be from an earlier attempt."""
    folder = project.root / REPORTS_FOLDER
    # A lone artifact is downloaded with no folder of its own.
    files = [folder / RESULT_FILE, *sorted(folder.glob(f"*/{RESULT_FILE}"))]
    found = {report.job: report for report in map(read_result, files) if report}
    return {
        job: found[job]
        for batch in judged
        for job in project.batches.get(batch.job, ())
        if job in found and batch.verdict in ("failed", found[job].verdict)
    }


def explained(project: Project, judged: list[JobResult], reports: Reports) -> Iterator[JobResult]:
    """A failed job of the workflow gives way to those of its jobs that say why they failed."""
    for batch in judged:
        jobs = project.batches.get(batch.job, ())
        known = [reports[job] for job in jobs if job in reports]
        failed = [report for report in known if report.verdict == "failed"]
        if batch.verdict != "failed" or batch.reason:
            yield batch
            continue
        for report in failed:
            yield _failure(report.job, why(report))
        if not failed and known and len(known) == len(jobs):
            yield _failure(batch.job, "a step outside `gen-ci run` failed: see its log")
        elif not failed or len(known) < len(jobs):
            yield _failure(batch.job, "see its log")


def shard_faults(
    project: Project, judged: list[JobResult], reports: Reports
) -> Iterator[JobResult]:
    """Each shard finds the tests for itself, so builds that differ could leave one out."""
    siblings: dict[str, list[str]] = {}
    for job in project.jobs.values():
        if job.shard:
            siblings.setdefault(job.key._replace(shard=None).id, []).append(job.id)
    passed = {
        job
        for batch in judged
        for job in project.batches.get(batch.job, ())
        if batch.verdict == "passed"
    }
    for whole, jobs in siblings.items():
        if not passed.issuperset(jobs):
            continue
        if silent := [job for job in jobs if job not in reports]:
            yield _failure(whole, f"{silent[0]} left no report, so its tests cannot be counted")
            continue
        shards = [reports[job] for job in jobs]
        tests = [test for shard in shards for test in shard.tests]
        runs = Counter(test.name for test in tests)
        if wrong := [name for shard in shards for name in shard.test_names if runs[name] != 1]:
            yield _failure(whole, f"{wrong[0]} ran in {runs[wrong[0]]} shards, and must run in one")
        elif tests and all(test.skipped for test in tests):
            yield _failure(whole, "every test was skipped, so its shards have shown nothing")


def _failure(job: str, reason: str) -> JobResult:
    code = FailureError.exit_code
    return JobResult(job=job, verdict="failed", reason=reason[:MAX_REASON], exit_code=code)
