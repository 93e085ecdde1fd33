"""Runs a job's tests side by side."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import AbstractContextManager, nullcontext
from threading import Event

from gen_ci.errors import FailureError
from gen_ci.execution.process import PROCESSORS
from gen_ci.execution.workspace import Workspace
from gen_ci.results.model import JobResult, TestResult
from gen_ci.testing.attempt import Attempt
from gen_ci.testing.choice import TestFilter, failed_tests
from gen_ci.testing.launch import Launch, digest_of_inputs, file_name, find_tests, launch_of
from gen_ci.testing.log import Publisher

OnEnd = Callable[[TestResult, int, int], None]
"""Takes a test's result, how many tests have ended, and how many there are."""
Seat = Callable[[], AbstractContextManager[object]]
"""Each try of a test holds one while its program runs."""

EVERY_TEST = TestFilter()


def run_tests(
    workspace: Workspace,
    on_end: OnEnd,
    result: JobResult | None = None,
    *,
    only: TestFilter = EVERY_TEST,
    earlier: JobResult | None = None,
    seat: Seat = nullcontext,
    stop: Event | None = None,
) -> list[TestResult]:
    """Record the tests in `result`, and raise unless they pass. `earlier` is the last run's."""
    job = workspace.job
    found = find_tests(workspace)
    names = sorted(each.name for each in found)
    chosen = set(only.choose(names, earlier))
    if result:
        result.test_names, result.shard = names, only.shard
        result.still_failing = sorted(failed_tests(earlier).intersection(names) - chosen)
    launches = [launch_of(workspace, each) for each in found if each.name in chosen]
    ended: dict[str, TestResult] = {}
    suite = _Suite(workspace, seat, stop or Event())
    pool = ThreadPoolExecutor((job.simulator and job.simulator.seats) or PROCESSORS)
    try:
        futures = [pool.submit(suite.run, each) for each in _slowest_first(launches, earlier)]
        for future in as_completed(futures):
            test = future.result()
            if suite.is_cancelled():
                raise FailureError("it was interrupted")
            ended[test.name] = test
            on_end(test, len(ended), len(futures))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        suite.cancel()
        pool.shutdown()
        tests = [ended[each.name] for each in launches if each.name in ended]
        if result:
            result.tests = tests
    if result:
        _require_passes(tests, job.reports_folder, is_whole=len(tests) == len(names))
    return tests


def _slowest_first(launches: list[Launch], earlier: JobResult | None) -> list[Launch]:
    """A slow test that starts last leaves the other processors idle. A new test may be slow."""
    seconds = {test.name: test.seconds for test in earlier.tests} if earlier else {}
    return sorted(launches, key=lambda launch: -seconds.get(launch.name, math.inf))


def _require_passes(tests: list[TestResult], reports: str, *, is_whole: bool) -> None:
    if failures := sum(test.verdict == "failed" for test in tests):
        raise FailureError(f"{failures} of {len(tests)} tests failed; their logs are in {reports}")
    if is_whole and all(test.skipped for test in tests):
        raise FailureError("every test was skipped, so the job has shown nothing")


class _Suite:
    def __init__(self, workspace: Workspace, seat: Seat, stop: Event) -> None:
        self._workspace, self._seat, self._stop = workspace, seat, stop
        self._publisher = Publisher(workspace)
        self._cancelled = Event()  # `stop` is for the whole run, and so not this job's to set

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
            with self._seat():
                attempt = Attempt(self._workspace, launch, self.is_cancelled)
                result = attempt.run(self._publisher, f"{name}.log")
            if result.verdict != "failed" or len(failed_tries) == retries or self.is_cancelled():
                result.inputs, result.failed_tries = inputs, failed_tries
                return result
            failed_tries.append("; ".join(result.faults))
            (reports / f"{name}.log").rename(reports / f"{name}.try-{len(failed_tries)}.log")
