"""Shares the processors, and the seats of each licence, among the jobs that run at once."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from threading import Semaphore

from gen_ci.pipeline.job import Job
from gen_ci.system.process import PROCESSORS


class Machine:
    def __init__(self, jobs: Iterable[Job], at_once: int) -> None:
        self._processors = Semaphore(max(PROCESSORS, at_once))
        fewest: dict[object, int] = {}
        for job in jobs:
            if job.simulator and (seats := job.simulator.seats):
                fewest[_licence(job)] = min(seats, fewest.get(_licence(job), seats))
        self._seats = {licence: Semaphore(seats) for licence, seats in fewest.items()}
        self._building: set[str] = set()

    def seat(self, job: Job) -> AbstractContextManager[object]:
        """What each of the job's tests holds while its program runs."""
        return self._seats.get(_licence(job), self._processors)

    @contextmanager
    def building(self, job: Job) -> Iterator[None]:
        self._building.add(job.id)
        try:
            yield
        finally:
            self._building.discard(job.id)

    def processors_for_a_build(self) -> int:
        """One more than an equal share, since the number stays when the other builds end."""
        return min(PROCESSORS, PROCESSORS // max(len(self._building), 1) + 1)


def _licence(job: Job) -> object:
    """Cores share seats if they have one licence, one toolchain, or with neither, one simulator."""
    tools = job.tools
    return tools.toolchain.license or tools.name or (job.simulator and job.simulator.command[0])
