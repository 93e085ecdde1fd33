"""Shows a run: progress on stderr, and each job's tables on stdout and in its summary."""

import sys
import textwrap
from collections.abc import Mapping, Sequence

from gen_ci.cli.output import annotate, hand_to_later_steps, publish, report, say
from gen_ci.cli.progress import Console
from gen_ci.environment import in_actions
from gen_ci.findings import Finding
from gen_ci.pipeline.job import Job
from gen_ci.results.job_tables import job_tables
from gen_ci.results.model import JobResult, TestResult
from gen_ci.results.table import duration


class RunConsole(Console):
    """The command line's `Observer`."""

    def job_started(self, job: Job) -> None:
        say(f"==> {job.id}")

    def output(self, text: str) -> None:
        say(text)

    def tools_ready(self, variables: Mapping[str, str], path: Sequence[str]) -> None:
        hand_to_later_steps(variables, path)

    def test_ended(self, test: TestResult, done: int, total: int) -> None:
        say(f"[{done}/{total}] {test.name} {test.verdict}")
        if test.faults:
            reasons = "\n".join([*test.faults, *test.remedies])
            say(textwrap.indent(test.excerpt, "  | ", lambda _: True))
            say(textwrap.indent(reasons, "  "))
            if in_actions():
                annotate("error", reasons, title=f"Test {test.name}")

    def job_ended(self, result: JobResult) -> None:
        publish(job_tables(result))
        for image in result.images:
            report((Finding("memory", fault, image.name) for fault in image.faults), sys.stderr)
        report(result.diagnostics, sys.stderr)
        if result.verdict == "skipped":
            say(f"==> {result.job} skipped: {result.reason}")
        elif result.verdict == "passed":
            say(f"{result.job} passed in {duration(result.seconds)}")
        elif result.reason != "\n".join(map(str, result.diagnostics)):
            say(f"gen-ci: {result.job}: {result.reason}")
            if in_actions():
                annotate("error", result.reason, title=result.job)
        if result.folder not in (None, "."):
            say(f"  its files are in {result.folder}")
        if result.artifacts:
            say(f"  its artifacts are in {result.artifacts}")
