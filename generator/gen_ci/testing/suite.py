"""Runs a job's tests side by side."""

from concurrent.futures import ThreadPoolExecutor, as_completed
from threading import Event

from gen_ci.errors import FailureError
from gen_ci.execution.process import PROCESSORS
from gen_ci.execution.workspace import Workspace
from gen_ci.running.observer import Observer
from gen_ci.testing.attempt import Trial
from gen_ci.testing.log import Verdict, write_junit
from gen_ci.testing.simulator import Launch, launch_of


def run_tests(workspace: Workspace, observer: Observer) -> None:
    job = workspace.job
    launches = [launch_of(workspace, name) for name in job.tests]
    seats = (job.simulator and job.simulator.seats) or PROCESSORS
    (workspace.root / job.reports_folder).mkdir(parents=True, exist_ok=True)
    cancelled = Event()

    def run(launch: Launch) -> Verdict:
        return Trial(workspace, launch, cancelled).run()

    pool = ThreadPoolExecutor(seats)
    try:
        futures = [pool.submit(run, launch) for launch in launches]
        for done, future in enumerate(as_completed(futures), 1):
            observer.test_ended(future.result(), done, len(futures))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        cancelled.set()
        pool.shutdown()

    verdicts = [future.result() for future in futures]
    write_junit(workspace, verdicts)
    observer.tests_ended(job, verdicts)
    if failures := sum(not verdict.passed for verdict in verdicts):
        raise FailureError(
            f"{failures} of {len(verdicts)} tests failed; their logs are in {job.reports_folder}"
        )
