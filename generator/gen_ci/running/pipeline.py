"""Runs the selected jobs one after another."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gen_ci.environment import in_actions
from gen_ci.errors import GenCiError, InputError, SurroundingsError
from gen_ci.execution.watchdog import Watchdog, watchdog
from gen_ci.pipeline.job import WORK_FOLDER
from gen_ci.pipeline.project import Project
from gen_ci.results.model import JobResult
from gen_ci.running.job import JobRun, Options, discard_results
from gen_ci.running.observer import Observer
from gen_ci.running.selection import Selection


def run_pipeline(
    project: Project, selection: Selection, observer: Observer, *, setup: bool
) -> list[JobResult]:
    options = Options(setup, in_checkout=in_actions() and len(selection.jobs) == 1)
    results = []
    blockers: dict[str, JobResult] = {}  # by job id: what stops the jobs that need it
    with _sole_run(project.root) as guard:
        for job_id in selection.jobs:
            job, skip = project.jobs.get(job_id), selection.skips.get(job_id)
            if blocked := [blockers[n] for n in project.needs.get(job_id, ()) if n in blockers]:
                origin = blockers[job_id] = min(blocked, key=lambda each: each.verdict != "failed")
                verb = "failed" if origin.verdict == "failed" else "was skipped"
                result = _skipped(job_id, InputError(f"it needs {origin.job}, which {verb}"))
                if job and origin.verdict == "failed":
                    discard_results(project, job)
            elif skip:
                result = _skipped(job_id, skip)
            else:
                result = JobRun(project, project.jobs[job_id], options, guard, observer).run()
            if job and result.verdict != "passed":  # a raw job never runs here, and stops nothing
                blockers.setdefault(job_id, result)
            observer.job_ended(result)
            results.append(result)
    return results


def exit_code(results: list[JobResult]) -> int:
    """A run in which every job was skipped has shown nothing, and so has not passed."""
    ran = [result for result in results if result.verdict != "skipped"]
    return max((result.exit_code for result in ran or results), default=0)


def _skipped(job_id: str, why: GenCiError) -> JobResult:
    return JobResult(job=job_id, verdict="skipped", reason=str(why), exit_code=why.exit_code)


@contextmanager
def _sole_run(root: Path) -> Iterator[Watchdog]:
    """Two runs in one project would test each other's artifacts."""
    folder = root / WORK_FOLDER
    folder.mkdir(exist_ok=True)
    (folder / ".gitignore").write_text("*\n")
    with (folder / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise SurroundingsError(f"another `gen-ci run` is at work in {root}") from None
        with watchdog(folder / "children.lock") as guard:
            yield guard
