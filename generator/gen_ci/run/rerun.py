"""Running only some tests again: what earlier runs found."""

from pathlib import Path

from gen_ci.errors import InputError
from gen_ci.pipeline.job import WORK_FOLDER, Job
from gen_ci.pipeline.project import Project
from gen_ci.results.files import read_result
from gen_ci.results.model import JobResult
from gen_ci.testing.choice import TestFilter, failed_tests


def remember(project: Project, result: JobResult) -> None:
    """Not among the reports, which the next run discards even if it never gets to its tests."""
    if result.tests:
        _file(project, result.job).parent.mkdir(parents=True, exist_ok=True)
        _file(project, result.job).write_text(result.model_dump_json(), "utf-8")


def last_tested(project: Project, job: Job) -> JobResult | None:
    return read_result(_file(project, job.id)) if job.tests else None


def _file(project: Project, job_id: str) -> Path:
    return project.root / WORK_FOLDER / "last-run" / f"{job_id}.json"


def jobs_to_rerun(project: Project, candidates: set[str], only: TestFilter) -> set[str]:
    """Those that may have a test that the filter picks."""

    def may_have_one(job: Job) -> bool:
        if only.failed:
            return bool(failed_tests(last_tested(project, job)))
        return any(test.each for test in job.tests.values()) or bool(only.choose(job.tests, None))

    jobs = [job for job in project.jobs.values() if job.id in candidates]
    if found := {job.id for job in jobs if may_have_one(job)}:
        return found
    if not only.failed:
        names = [name for job in jobs for name in job.tests]
        only.require_matches([JobResult(job="", verdict="passed", test_names=names)])
    raise InputError("no test failed when it last ran, so --failed has nothing to run")
