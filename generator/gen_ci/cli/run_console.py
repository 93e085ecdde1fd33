"""Shows a run as it goes: progress on stderr, tables on stdout and in the job's summary."""

from __future__ import annotations

import sys
import textwrap
from typing import TYPE_CHECKING

from gen_ci.cli.output import annotate, report, say, show, summarise, table
from gen_ci.cli.progress import Console
from gen_ci.environment import in_actions
from gen_ci.errors import InvalidFileError

if TYPE_CHECKING:
    from gen_ci.image.memory import Usage
    from gen_ci.pipeline.job import Job
    from gen_ci.running.pipeline import Outcome
    from gen_ci.testing.log import Verdict


class RunConsole(Console):
    """The command line's `stage.observer.Observer`."""

    def job_started(self, job: Job) -> None:
        say(f"==> {job.id}")

    def output(self, text: str) -> None:
        say(text)

    def image_measured(self, job: Job, image: str, usage: Usage) -> None:
        from gen_ci.cli.size import show_usage

        show_usage(usage, image, str(job.key.core))

    def test_ended(self, verdict: Verdict, done: int, total: int) -> None:
        say(f"[{done}/{total}] {verdict.name} {_result(verdict)}")
        if not verdict.passed:
            reasons = "\n".join([*verdict.faults, *verdict.remedies])
            say(textwrap.indent(verdict.excerpt, "  | ", lambda _: True))
            say(textwrap.indent(reasons, "  "))
            if in_actions():
                annotate("error", reasons, title=f"Test {verdict.name}")

    def tests_ended(self, job: Job, verdicts: list[Verdict]) -> None:
        head = "Test", "Result", "Time", "Cycles", "Reason"
        rows = list(map(_row, verdicts))
        used = [index for index in range(len(head)) if any(row[index] for row in rows)]
        cells = [[row[index] for index in used] for row in (head, *rows)]
        show(f"Tests of {job.id}\n{table(cells)}\n")
        summarise(f"Tests of {job.id}", cells)

    def job_ended(self, outcome: Outcome) -> None:
        if outcome.result == "skipped":
            say(f"==> {outcome.job_id} skipped: {outcome.cause}")
        elif isinstance(outcome.cause, InvalidFileError):
            report(outcome.cause.findings, sys.stderr)
        elif outcome.cause:
            say(f"gen-ci: {outcome.job_id}: {outcome.cause}")
            if in_actions():
                annotate("error", str(outcome.cause), title=outcome.job_id)
        else:
            say(f"{outcome.job_id} passed in {duration(outcome.seconds)}")


def duration(seconds: float | None) -> str:
    return "" if seconds is None else f"{seconds:.1f} s"


def _result(verdict: Verdict) -> str:
    return "passed" if verdict.passed else "failed"


def _row(verdict: Verdict) -> tuple[str, ...]:
    cycles = "" if verdict.cycles is None else f"{verdict.cycles:,}"
    reason = "; ".join([*verdict.faults, *verdict.remedies])
    return verdict.name, _result(verdict), duration(verdict.seconds), cycles, reason
