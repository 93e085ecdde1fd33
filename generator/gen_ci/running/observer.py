"""How a run tells the command line what is happening."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from gen_ci.execution.shell import Listener
from gen_ci.pipeline.job import Job
from gen_ci.results.model import JobResult, TestResult


class Observer(Listener, Protocol):
    def job_started(self, job: Job) -> None: ...

    def tools_ready(self, variables: Mapping[str, str], path: Sequence[str]) -> None:
        """In the workflow: what the steps after the job need, to use its toolchain and Python."""

    def test_ended(self, test: TestResult, done: int, total: int) -> None: ...

    def job_ended(self, result: JobResult) -> None: ...
