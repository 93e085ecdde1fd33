"""Shows a run: progress on stderr, and each job's report on stdout and in its summary."""

import os
import textwrap
from collections.abc import Mapping, Sequence
from typing import Self

from gen_ci.cli.job_files import summarise
from gen_ci.cli.later_steps import leave_for_own_steps
from gen_ci.cli.output import annotation, in_repository, inert
from gen_ci.cli.progress import Console, has_terminal
from gen_ci.cli.screen import Lines, Screen, Turn
from gen_ci.findings import Finding
from gen_ci.pipeline.job import Job
from gen_ci.pipeline.project import Project
from gen_ci.results import job_tables
from gen_ci.results.model import JobResult, TestResult
from gen_ci.results.profile_report import changed_lines_report
from gen_ci.results.table import Listing, Paragraph, duration
from gen_ci.system.environment import in_actions
from gen_ci.system.text import printable


class RunConsole(Console):
    """The command line's `Observer`. Each job that runs beside others gets one from `for_job`."""

    def __init__(self, screen: Screen | None = None, project: Project | None = None) -> None:
        self._project = project
        self._screen = screen or Screen()
        self._turn: Turn | None = None
        self._job = ""
        self._failures = 0

    def __enter__(self) -> Self:
        if has_terminal():
            from gen_ci.cli.terminal import Terminal

            self._screen.terminal = Terminal()
        return self

    def __exit__(self, *_: object) -> None:
        self._screen.close()

    def for_job(self) -> "RunConsole":
        return RunConsole(self._screen, self._project)

    def job_started(self, job: Job) -> None:
        self._turn, self._job, self._failures = self._turn or self._screen.join(), job.id, 0
        self._say(f"==> {job.id}", "heading")
        self._set_state("")

    def note(self, text: str) -> None:
        self._say(text, "quiet")
        self._set_state(text)

    def output(self, text: str) -> None:
        self._say(text)

    def command(self, line: str) -> None:
        """Pass on a workflow command, such as `::group::`, that a stage's own script printed."""
        self._screen.write(self._turn, Lines(line))

    def tools_ready(self, variables: Mapping[str, str], path: Sequence[str]) -> None:
        leave_for_own_steps(variables, path)

    def test_ended(self, test: TestResult, done: int, total: int) -> None:
        self._failures += test.verdict == "failed"
        self._set_state(f"{done}/{total}" + f", {self._failures} failed" * bool(self._failures))
        if test.verdict != "passed" or not self._screen.terminal:
            self._say(f"[{done}/{total}] {test.name} {test.verdict}", test.verdict)
        if test.verdict == "failed":
            self._explain(test)

    def job_ended(self, result: JobResult) -> None:
        for file in result.junit:
            if file.verdict == "failed":
                self._say(f"{file.name} failed", "failed")
                self._explain(file)
        blocks, times = list(job_tables.job_tables(result)), job_tables.times(result)
        blocks += [Paragraph(result.unchecked)] if result.unchecked else []
        for block in blocks:
            self._show(block.as_text())
        timing = [Paragraph(f"Time: {times}")] if times else []
        summarise([*job_tables.causes(result), *self._how_to_repeat(result), *blocks, *timing])
        too_large = [
            Finding("memory", f, image.name) for image in result.images for f in image.faults
        ]
        for finding in *too_large, *result.diagnostics:
            self._say(str(finding), "failed")
            self._annotate(finding.message, finding.file, line=finding.line, col=finding.column)
        for each in result.warnings:
            self._say(str(each), "flaky")
            self._annotate(each.message, each.file, "warning", line=each.line, col=each.column)
        self._give_verdict(result, times)
        if terminal := self._screen.terminal:
            terminal.end_job(result.job, failed=result.verdict == "failed")
        if self._turn:
            self._screen.leave(self._turn)
        self._turn, self._job = None, ""

    def run_ended(self, results: Sequence[JobResult]) -> None:
        if len(results) > 1:
            self._show(job_tables.run_table(results)._replace(title="").as_text().rstrip())
        if sum(bool(result.tests_and_junit) for result in results) > 1:
            self._show(job_tables.totals(results))
        if any(result.comparison for result in results):
            from gen_ci.results.comparison_report import comparison_report

            if report := comparison_report(results):
                self._show(f"\n{report.as_text()}")
        # In a workflow, only the last job knows what the other shards and cores ran.
        if self._project and not in_actions():
            jobs = self._project.jobs
            due = [r.job for r in results if r.job in jobs and jobs[r.job].stage.profile]
            if lines := changed_lines_report(results, due):
                self._show(lines.sentence)

    def _how_to_repeat(self, result: JobResult) -> list[Listing]:
        project = self._project
        if not (project and result.verdict == "failed" and result.job in project.jobs):
            return []
        command = project.run_command(project.jobs[result.job])
        return [Listing("To repeat it on your machine", command)]

    def _explain(self, test: TestResult) -> None:
        """A failed case says it all. Without one, the end of the output is the best clue."""
        reasons = "\n".join([*test.faults, *test.remedies])
        cases = test.failed_cases
        if test.excerpt and not (cases and all(case.file for case in cases)):
            self._say(textwrap.indent(test.excerpt, "  | ", lambda _: True))
        if cases:
            self._say(textwrap.indent(job_tables.failed_cases(test), "  "))
        self._say(textwrap.indent(reasons, "  "))
        for case in cases[: job_tables.MAX_CAUSES]:
            title = f"Test {test.name}: {case.name}"
            self._annotate(case.message or "it failed", case.file, line=case.line, title=title)
        if not cases:
            self._annotate(reasons, title=f"Test {test.name}")

    def _give_verdict(self, result: JobResult, times: str) -> None:
        if result.verdict == "skipped":
            self._say(f"==> {result.job} skipped: {result.reason}", "skipped")
        elif result.reused:
            self._say(f"==> {result.job} is {job_tables.why(result)}", "quiet")
        elif result.verdict == "passed":
            parts = f" ({times})" if times else ""
            self._say(f"{result.job} passed in {duration(result.seconds)}{parts}", "passed")
        elif result.reason != "\n".join(map(str, result.diagnostics)):
            self._say(f"gen-ci: {result.job}: {result.reason}", "failed")
            if not result.diagnostics:
                self._annotate(result.reason, title=result.job)
        if result.folder not in (None, "."):
            self._say(f"  its files are in {result.folder}", "quiet")
        if result.artifacts:
            self._say(f"  its artifacts are in {result.artifacts}", "quiet")

    def _annotate(
        self, message: str, file: str | None = None, level: str = "error", **properties: object
    ) -> None:
        if not in_actions():
            return
        place = in_repository(file) if file and os.path.isfile(file) else None  # noqa: PTH113
        if not place or place.startswith("../"):  # GitHub can only mark a file of the repository
            place, message = None, f"{file}: {message}" if file else message
            properties = {"title": properties.get("title")}
        self.command(annotation(level, message, file=place, **properties))

    def _draw(self, bar: str) -> None:
        self._set_state(bar)

    def _set_state(self, state: str) -> None:
        if self._job and (terminal := self._screen.terminal):
            terminal.set_state(self._job, " ".join(printable(state).split()))

    def _say(self, text: str, style: str = "") -> None:
        self._screen.write(self._turn, Lines(inert(text), style))

    def _show(self, text: str) -> None:
        self._screen.write(self._turn, Lines(inert(text), "table", is_result=True))
