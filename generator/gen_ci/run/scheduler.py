"""Runs the selected jobs side by side, each as soon as the jobs that it needs have passed."""

from collections.abc import Callable
from graphlib import TopologicalSorter
from queue import SimpleQueue
from threading import Thread

from gen_ci.compare.base import is_pull_request, merge_base, merged_into
from gen_ci.errors import GenCiError, InputError
from gen_ci.folder.homes import sole_run
from gen_ci.pipeline.job import WORK_FOLDER, Job
from gen_ci.pipeline.project import Project
from gen_ci.results.model import JobResult
from gen_ci.run.absolute_paths import Homes
from gen_ci.run.job import JobRun
from gen_ci.run.machine import Machine
from gen_ci.run.observer import Observer
from gen_ci.run.options import Options, Run
from gen_ci.run.outputs import discard_artifacts, discard_reports
from gen_ci.run.selection import Selection
from gen_ci.steps.restore import all_suppliers
from gen_ci.system.environment import in_actions
from gen_ci.system.process import PROCESSORS
from gen_ci.system.sessions import GRACE_SECONDS
from gen_ci.system.watchdog import watchdog


def run_pipeline(
    project: Project, selection: Selection, options: Options, observe: Callable[[str], Observer]
) -> list[JobResult]:
    """`observe` gives the observer for a job's id. The results are in the selection's order."""
    at_once = options.at_once or PROCESSORS
    jobs = [project.jobs[job] for job in selection.jobs if job in project.jobs]
    is_compared = not project.compared_jobs().isdisjoint(selection.jobs)
    if options.against is not None and not (is_compared or any(job.stage.profile for job in jobs)):
        raise InputError("--against compares nothing here: give a stage `compare: true`")
    if options.against is not None:
        base: str | None = merge_base(project, options.against)
    else:
        base = merged_into(project.root) if is_pull_request() else None
    with sole_run(project), watchdog(project.root / WORK_FOLDER / "children.lock") as guard:
        run = Run(
            project,
            options,
            in_checkout=in_actions() and len(selection.jobs) == 1,
            base=base,
            machine=Machine(jobs, at_once),
            watchdog=guard,
        )
        with Homes(project, base) as homes:
            return _Scheduler(run, selection, homes, observe).run_all(at_once)


def exit_code(results: list[JobResult]) -> int:
    """A run in which every job was skipped has shown nothing, and so has not passed."""
    ran = [result for result in results if result.verdict != "skipped"]
    return max((result.exit_code for result in ran or results), default=0)


class _Scheduler:
    def __init__(
        self, run: Run, selection: Selection, homes: Homes, observe: Callable[[str], Observer]
    ) -> None:
        self._run, self._project, self._observe = run, run.project, observe
        self._selection, self._homes = selection, homes
        self._results: dict[str, JobResult] = {}
        self._blockers: dict[str, JobResult] = {}  # by job id: what stops the jobs that need it
        self._running: dict[str, tuple[JobRun, Thread]] = {}
        self._ended: SimpleQueue[JobResult | BaseException] = SimpleQueue()

    def run_all(self, at_once: int) -> list[JobResult]:
        jobs = self._selection.jobs
        position = {job: index for index, job in enumerate(jobs)}
        graph = TopologicalSorter({job: position.keys() & self._earlier(job) for job in jobs})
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
        return [self._results[job] for job in jobs]

    def _earlier(self, job_id: str) -> set[str]:
        """The jobs between it and an indirect supplier need not be selected."""
        return {*self._project.needs.get(job_id, ()), *all_suppliers(self._project, {job_id})}

    def _may_start(self, job_id: str) -> bool:
        jobs = self._project.jobs
        if not (job := jobs.get(job_id)):
            return True
        # A board that takes one job at a time does so on a laptop too.
        taken = {jobs[other].concurrency_group for other in self._running} - {None}
        return job.concurrency_group not in taken and self._homes.can_run_beside(
            job_id, self._running
        )

    def _start(self, job_id: str) -> JobResult | None:
        """A job that is skipped has its result at once."""
        observer = self._observe(job_id)
        if why := self._why_not(job_id):
            result = JobResult(
                job=job_id, verdict="skipped", reason=str(why), exit_code=why.exit_code
            )
            observer.job_ended(result)
            return result
        job = self._project.jobs[job_id]
        job_run = JobRun(self._run, job, observer)
        if not self._run.in_checkout:
            self._homes.lead_to([*self._running, job_id])

        def work() -> None:
            try:
                if self._may_be_left_out(job) and job_run.has_passed_already():
                    result = JobResult(job=job_id, verdict="passed", reused=True)
                else:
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

    def _may_be_left_out(self, job: Job) -> bool:
        run, selection = self._run, self._selection
        if job.id in selection.with_chosen_tests or (
            run.base and job.id in self._project.compared_jobs()
        ):
            return False
        return run.options.incremental or job.id in selection.suppliers

    def _why_not(self, job_id: str) -> GenCiError | None:
        needs = self._project.needs.get(job_id, ())
        if not (blocked := [self._blockers[need] for need in needs if need in self._blockers]):
            return self._selection.skips.get(job_id)
        origin = self._blockers[job_id] = min(blocked, key=lambda each: each.verdict != "failed")
        if origin.verdict != "failed":
            return InputError(f"it needs {origin.job}, which was skipped")
        if job := self._project.jobs.get(job_id):
            discard_reports(self._project, job)
            discard_artifacts(self._project, job)
        return InputError(f"it needs {origin.job}, which failed")

    def _next_to_end(self) -> JobResult:
        if isinstance(result := self._ended.get(), BaseException):
            raise result
        del self._running[result.job]
        self._homes.lead_to(list(self._running))
        return result

    def _note(self, result: JobResult) -> None:
        self._results[result.job] = result
        # A raw job never runs here, and so stops nothing.
        if result.verdict != "passed" and result.job in self._project.jobs:
            self._blockers.setdefault(result.job, result)

    def _stop_all(self) -> None:
        for job_run, _ in self._running.values():
            Thread(target=job_run.interrupt, daemon=True).start()
        for _, thread in self._running.values():
            thread.join(timeout=5 * GRACE_SECONDS)
