"""Runs the selected jobs one after another."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from gen_ci.errors import GenCiError, InputError, SurroundingsError
from gen_ci.pipeline.job import WORK_FOLDER, Job
from gen_ci.pipeline.project import Project
from gen_ci.running.job import discard_results, run_job
from gen_ci.running.observer import Observer
from gen_ci.running.selection import Selection


class Outcome(NamedTuple):
    job_id: str
    result: Literal["passed", "failed", "skipped"]
    seconds: float | None = None
    cause: GenCiError | None = None


def run_pipeline(
    project: Project, selection: Selection, observer: Observer, *, setup: bool
) -> list[Outcome]:
    outcomes = []
    blockers: dict[str, Outcome] = {}  # by job id: what stops the jobs that need it
    with _work_folder(project.root):
        for node in selection.nodes:
            job, skip = project.jobs.get(node.id), selection.skips.get(node.id)
            if blocked := [blockers[need] for need in node.needs if need in blockers]:
                origin = blockers[node.id] = min(blocked, key=lambda each: each.result != "failed")
                verb = "failed" if origin.result == "failed" else "was skipped"
                cause = InputError(f"it needs {origin.job_id}, which {verb}")
                outcome = Outcome(node.id, "skipped", cause=cause)
                if job and origin.result == "failed":
                    discard_results(project, job)
            elif job and not skip:
                outcome = _attempt(project, job, observer, setup)
            else:
                outcome = Outcome(node.id, "skipped", cause=skip)
            if job and outcome.cause:  # a raw job never runs here, so nothing waits for it
                blockers.setdefault(node.id, outcome)
            observer.job_ended(outcome)
            outcomes.append(outcome)
    return outcomes


def exit_code(outcomes: list[Outcome]) -> int:
    """A run in which every job was skipped has shown nothing, and so has not passed."""
    ran = [outcome for outcome in outcomes if outcome.result != "skipped"]
    return max((each.cause.exit_code for each in ran or outcomes if each.cause), default=0)


def _attempt(project: Project, job: Job, observer: Observer, setup: bool) -> Outcome:
    observer.job_started(job)
    started = time.monotonic()
    try:
        run_job(project, job, observer, setup=setup)
    except GenCiError as error:
        return Outcome(job.id, "failed", time.monotonic() - started, error)
    return Outcome(job.id, "passed", time.monotonic() - started)


@contextmanager
def _work_folder(root: Path) -> Iterator[None]:
    """Two runs in one folder would test each other's artifacts."""
    (root / WORK_FOLDER).mkdir(exist_ok=True)
    (root / WORK_FOLDER / ".gitignore").write_text("*\n")
    with (root / WORK_FOLDER / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise SurroundingsError(f"another `gen-ci run` is at work in {root}") from None
        yield
