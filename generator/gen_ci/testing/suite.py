"""Runs a job's tests side by side."""

import math
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager
from itertools import count
from threading import Event, Lock

from gen_ci.errors import FailureError
from gen_ci.matrix.tests import WHOLE_TEST
from gen_ci.profile.profiler import Profiler
from gen_ci.results.model import JobResult, Reach, TestResult
from gen_ci.results.profile import UNREPEATABLE
from gen_ci.steps.workspace import Workspace
from gen_ci.system.process import PROCESSORS
from gen_ci.system.text import printable
from gen_ci.testing.attempt import Attempt
from gen_ci.testing.choice import FailedTestsError, TestFilter, failed_tests
from gen_ci.testing.launch import (
    Instance,
    Launch,
    digest_of_inputs,
    file_name,
    find_tests,
    launch_of,
)
from gen_ci.testing.log import Publisher

REPEATS = 2  # of a base's test whose instructions differ from the head's

OnEnd = Callable[[TestResult, int, int], None]
"""Takes a test's result, how many tests have ended, and how many there are."""
Seat = Callable[[], AbstractContextManager[object]]
"""Each try of a test holds one while its program runs."""


def run_tests(
    workspace: Workspace,
    on_end: OnEnd,
    result: JobResult,
    *,
    only: TestFilter,
    earlier: JobResult | None,
    seat: Seat,
    stop: Event,
) -> None:
    """Record the tests in `result`, and raise unless they pass. `earlier` is the last run's."""
    job, found = workspace.job, find_tests(workspace)
    result.test_names, result.shard = sorted(each.name for each in found), only.shard
    if job.key.core:
        result.note = printable(workspace.project.matrix.cores[job.key.core].note or "")
    chosen = set(only.choose(result.test_names, earlier))
    skips, gaps = _record_reach(workspace, found, result)
    ended = {
        name: TestResult(name=name, seconds=0, skipped=printable(skips[name]))
        for name in chosen.intersection(skips)
    }
    due = chosen.difference(skips)
    launches = [launch_of(workspace, each) for each in found if each.name in due]
    profiler = Profiler(workspace) if job.stage.profile else None
    suite = _Suite(workspace, seat, stop, profiler, earlier if workspace.is_base else None)
    pool = ThreadPoolExecutor((job.simulator and job.simulator.seats) or PROCESSORS)
    done, reporting = count(1), Lock()

    def run_and_report(launch: Launch) -> None:
        """In the test's own thread, since waking another would hold up the next test."""
        test = suite.run(launch)
        with reporting:
            if suite.is_cancelled():
                raise FailureError("it was interrupted")
            ended[test.name] = test
            on_end(test, next(done), len(launches))

    try:
        futures = [pool.submit(run_and_report, each) for each in _slowest_first(launches, earlier)]
        for future in wait(futures, return_when=FIRST_EXCEPTION).done:
            future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        suite.cancel()
        pool.shutdown()
        result.tests = [ended[each.name] for each in found if each.name in ended]
        result.still_failing = sorted(failed_tests(earlier).intersection(result.left_out))
    if profiler and not workspace.is_base:
        result.profile = profiler.job_profile()
    faults = ["the tests have lost coverage, or an excuse is stale:", *gaps] if gaps else []
    if failures := sum(test.verdict == "failed" for test in result.tests):
        logs = f"their logs are in {job.reports_folder}"
        faults.insert(0, f"{failures:,} of {len(launches):,} tests failed; {logs}")
    if faults:
        raise FailedTestsError("\n  ".join(faults))
    if not (launches or result.left_out):
        raise FailureError("every test was skipped, so the job has shown nothing")


def _record_reach(
    workspace: Workspace, found: list[Instance], result: JobResult
) -> tuple[dict[str, str], list[str]]:
    """Record what the tests reach. Return why the core cannot run some, and the faults in that."""
    project, job, root = workspace.project, workspace.job, workspace.root
    files = {each.name: root / workspace.locate(each.match) for each in found if each.match}
    broken = [each.name for each in found if WHOLE_TEST in each.marks]
    reach = job.stage.reach.get(job.family or "")
    also = root / workspace.locate(reach.also) if reach and reach.also else None
    if not (gaps := project.hooks.gaps(project, job, root, files, broken, also)):
        return {}, []
    unreached = list(map(printable, gaps.unreached))
    result.reach = Reach(goals=gaps.goals, total=gaps.total, unreached=unreached)
    return gaps.skips, list(map(printable, gaps.faults))


def _slowest_first(launches: list[Launch], earlier: JobResult | None) -> list[Launch]:
    """A slow test that starts last leaves the other processors idle. A new test may be slow."""
    seconds = {test.name: test.seconds for test in earlier.tests} if earlier else {}
    return sorted(launches, key=lambda launch: -seconds.get(launch.name, math.inf))


class _Suite:
    def __init__(
        self,
        workspace: Workspace,
        seat: Seat,
        stop: Event,
        profiler: Profiler | None,
        head: JobResult | None,
    ) -> None:
        """A base's suite gets the `head` that it will be compared with."""
        self._profiler = profiler
        self._heads = {test.name: test for test in head.tests} if head else {}
        self._workspace, self._seat, self._stop = workspace, seat, stop
        self._publisher = Publisher(workspace)
        self._cancelled = Event()  # ends only these tests, where `stop` ends the whole job

    def cancel(self) -> None:
        self._cancelled.set()

    def is_cancelled(self) -> bool:
        return self._cancelled.is_set() or self._stop.is_set()

    def run(self, launch: Launch) -> TestResult:
        inputs = digest_of_inputs(self._workspace, launch)
        reports, name = self._workspace.reports, file_name(launch.name)
        retries = 0 if launch.broken else launch.test.retries
        failed_tries: list[str] = []
        while True:
            result = self._try(launch)
            if result.verdict != "failed" or len(failed_tries) == retries or self.is_cancelled():
                result.inputs, result.failed_tries = inputs, failed_tries
                self._check_steadiness(launch, result)
                return result
            failed_tries.append("; ".join(result.faults))
            (reports / f"{name}.log").rename(reports / f"{name}.try-{len(failed_tries)}.log")

    def _try(self, launch: Launch) -> TestResult:
        with self._seat():
            attempt = Attempt(self._workspace, launch, self.is_cancelled, self._profiler)
            return attempt.run(self._publisher, f"{file_name(launch.name)}.log")

    def _check_steadiness(self, launch: Launch, base: TestResult) -> None:
        """A difference is the change's doing only if the base gives the same count each time."""
        head, first = self._heads.get(launch.name), base.profile
        if not (head and head.profile and first) or first.unsteady or head.profile.unsteady:
            return
        if head.inputs == base.inputs and head.profile.instructions != first.instructions:
            repeats = (self._try(launch).profile for _ in range(REPEATS))
            if any(each and each.instructions != first.instructions for each in repeats):
                first.unsteady = UNREPEATABLE
