"""How a run tells the command line what is happening."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

from gen_ci.progress import Progress

if TYPE_CHECKING:  # a job that has no tests or memory budget does not pay for importing them
    from gen_ci.image.memory import Usage
    from gen_ci.pipeline.job import Job
    from gen_ci.running.pipeline import Outcome
    from gen_ci.testing.log import Verdict


class Observer(Progress, Protocol):
    def job_started(self, job: Job) -> None: ...

    def output(self, text: str) -> None:
        """Lines that a script or a build printed. This alone may be called from any thread."""

    def image_measured(self, job: Job, image: str, usage: Usage) -> None: ...

    def test_ended(self, verdict: Verdict, done: int, total: int) -> None: ...

    def tests_ended(self, job: Job, verdicts: list[Verdict]) -> None: ...

    def job_ended(self, outcome: Outcome) -> None: ...
