"""Runs a job's tests side by side."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from threading import Event

from gen_ci.execution.process import PROCESSORS
from gen_ci.execution.workspace import Workspace
from gen_ci.results.model import TestResult
from gen_ci.testing.attempt import Attempt
from gen_ci.testing.simulator import Launch, launch_of

OnEnd = Callable[[TestResult, int, int], None]
"""Takes a test's result, how many tests have ended, and how many there are."""


def run_tests(workspace: Workspace, on_end: OnEnd) -> list[TestResult]:
    job = workspace.job
    launches = [launch_of(workspace, name) for name in job.tests]
    seats = (job.simulator and job.simulator.seats) or PROCESSORS
    workspace.reports.mkdir(parents=True, exist_ok=True)
    cancelled = Event()

    def run(launch: Launch) -> TestResult:
        return Attempt(workspace, launch, cancelled).run()

    pool = ThreadPoolExecutor(seats)
    try:
        futures = [pool.submit(run, launch) for launch in launches]
        for done, future in enumerate(as_completed(futures), 1):
            on_end(future.result(), done, len(futures))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        cancelled.set()
        pool.shutdown()
    return [future.result() for future in futures]
