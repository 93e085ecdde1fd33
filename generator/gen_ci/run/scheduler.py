"""Runs the selected jobs side by side, each as soon as the jobs that it needs have passed."""

import fcntl
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from graphlib import TopologicalSorter
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from typing import NamedTuple

from gen_ci.compare.base import find_base
from gen_ci.errors import GenCiError, InputError, SurroundingsError
from gen_ci.pipeline.job import WORK_FOLDER
from gen_ci.pipeline.project import Project
from gen_ci.results.files import write_reports
from gen_ci.results.model import JobResult
from gen_ci.run.job import JobRun, Run
from gen_ci.run.machine import Machine
from gen_ci.run.observer import Observer
from gen_ci.run.outputs import discard_artifacts, discard_results
from gen_ci.run.rerun import partly_tested
from gen_ci.run.selection import Selection
from gen_ci.system.environment import in_actions
from gen_ci.system.process import PROCESSORS
from gen_ci.system.sessions import GRACE_SECONDS
from gen_ci.system.watchdog import Watchdog, watchdog
from gen_ci.testing.choice import TestFilter


class Options(NamedTuple):
    only: TestFilter
    setup: bool = True
    against: str | None = None
    at_once: int | None = None


def run_pipeline(
    project: Project, selection: Selection, options: Options, observe: Callable[[], Observer]
) -> list[JobResult]:
    """`observe` makes the observer of one job. The results are in the selection's order."""
    at_once = options.at_once or PROCESSORS
    jobs = [project.jobs[job] for job in selection.jobs if job in project.jobs]
    is_compared = not project.compared_jobs().isdisjoint(selection.jobs)
    if options.against is not None and not is_compared:
        raise InputError("--against compares nothing here: give a stage `compare: true`")
    with _sole_run(project.root) as guard:
        run = Run(
            project,
            options.setup,
            in_checkout=in_actions() and len(selection.jobs) == 1,
            only=options.only,
            base=find_base(project, options.against) if is_compared else None,
            machine=Machine(jobs, at_once),
            watchdog=guard,
            left_out=frozenset(() if in_actions() else project.jobs.keys() - selection.jobs),
        )
        return _Scheduler(run, selection, observe).run_all(at_once)


def exit_code(results: list[JobResult]) -> int:
    """A run in which every job was skipped has shown nothing, and so has not passed."""
    ran = [result for result in results if result.verdict != "skipped"]
    return max((result.exit_code for result in ran or results), default=0)


class _Scheduler:
    def __init__(self, run: Run, selection: Selection, observe: Callable[[], Observer]) -> None:
        self._run, self._project, self._observe = run, run.project, observe
        self._selection = selection
        self._results: dict[str, JobResult] = {}
        self._blockers: dict[str, JobResult] = {}  # by job id: what stops the jobs that need it
        self._running: dict[str, tuple[JobRun, Thread]] = {}
        self._ended: SimpleQueue[JobResult | BaseException] = SimpleQueue()

    def run_all(self, at_once: int) -> list[JobResult]:
        jobs = self._selection.jobs
        position = {job: index for index, job in enumerate(jobs)}
        graph = TopologicalSorter(
            {job: position.keys() & self._project.needs.get(job, ()) for job in jobs}
        )
        graph.prepare()
        ready: set[str] = set()
        try:
            while graph.is_active():
                ready.update(graph.get_ready())
                free = filter(self._may_start, ready) if len(self._running) < at_once else ()
                if (job_id := min(free, key=position.__getitem__, default=None)) is not None:
                    ready.remove(job_id)
                    result = self._start(job_id)
                else:
                    result = self._next_to_end()
                if result:
                    self._note(result)
                    graph.done(result.job)
        finally:
            self._stop_all()
            results = [self._results[job] for job in jobs if job in self._results]
            if self._run.only.is_rerun:
                self._withdraw_artifacts(results)
        return results

    def _withdraw_artifacts(self, results: list[JobResult]) -> None:
        """Those of a partial run serve the jobs of this run, and must not pass for tested ones."""
        for job in partly_tested(self._project, results):
            discard_artifacts(self._project, job)
            if (result := self._results[job.id]).artifacts:
                result.artifacts = None
                write_reports(result, self._project.root / job.reports_folder)

    def _may_start(self, job_id: str) -> bool:
        """A board that takes one job at a time does so on a laptop too."""
        jobs = self._project.jobs
        group = job_id in jobs and jobs[job_id].concurrency_group
        return not group or all(jobs[other].concurrency_group != group for other in self._running)

    def _start(self, job_id: str) -> JobResult | None:
        """A job that is skipped has its result at once."""
        observer = self._observe()
        if why := self._why_not(job_id):
            result = JobResult(
                job=job_id, verdict="skipped", reason=str(why), exit_code=why.exit_code
            )
            observer.job_ended(result)
            return result
        job_run = JobRun(self._run, self._project.jobs[job_id], observer)

        def work() -> None:
            try:
                result = job_run.run()
                observer.job_ended(result)
                self._ended.put(result)
            except BaseException as error:  # the main thread raises it
                self._ended.put(error)

        # Unlike an executor's thread, one that is stuck cannot keep Ctrl-C from ending gen-ci.
        thread = Thread(target=work, daemon=True)
        self._running[job_id] = job_run, thread
        thread.start()
        return None

    def _why_not(self, job_id: str) -> GenCiError | None:
        needs = self._project.needs.get(job_id, ())
        if not (blocked := [self._blockers[need] for need in needs if need in self._blockers]):
            return self._selection.skips.get(job_id)
        origin = self._blockers[job_id] = min(blocked, key=lambda each: each.verdict != "failed")
        if origin.verdict != "failed":
            return InputError(f"it needs {origin.job}, which was skipped")
        if job := self._project.jobs.get(job_id):
            discard_results(self._project, job)
        return InputError(f"it needs {origin.job}, which failed")

    def _next_to_end(self) -> JobResult:
        if isinstance(result := self._ended.get(), BaseException):
            raise result
        del self._running[result.job]
        return result

    def _note(self, result: JobResult) -> None:
        self._results[result.job] = result
        # A raw job never runs here, and so stops nothing.
        if result.verdict != "passed" and result.job in self._project.jobs:
            self._blockers.setdefault(result.job, result)

    def _stop_all(self) -> None:
        for job_run, _ in self._running.values():
            Thread(target=job_run.stop, args=["it was interrupted"], daemon=True).start()
        for _, thread in self._running.values():
            thread.join(timeout=5 * GRACE_SECONDS)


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
