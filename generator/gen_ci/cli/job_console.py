"""Shows one job of a run.

What its scripts print goes to its log. The screen gets that only if it is short, or if it holds
the cause of a failure. With `-v`, and in the workflow, the screen gets it all as it comes.
"""

import os
import textwrap
from collections import deque
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TextIO

from gen_ci.cli.job_files import summarise
from gen_ci.cli.later_steps import leave_for_own_steps
from gen_ci.cli.output import annotation, in_repository, inert
from gen_ci.cli.progress import Console
from gen_ci.cli.screen import Screen
from gen_ci.findings import Finding
from gen_ci.pipeline.job import WORK_FOLDER
from gen_ci.pipeline.project import Project
from gen_ci.results import job_tables
from gen_ci.results.model import JobResult, TestResult
from gen_ci.results.table import Listing, Paragraph, duration
from gen_ci.steps.script_output import MESSAGE_LEVELS, Command
from gen_ci.system.environment import in_actions

LOGS_FOLDER = f"{WORK_FOLDER}/logs"  # not among the reports, which a workflow would upload
SCREENFUL = 30  # lines of output, which the jobs of a run share equally
LINES_OF_A_FAILURE = 100


class _Message(NamedTuple):
    """What a script has said with a command such as `::warning::`."""

    level: str
    text: str
    line: int  # of the job's output, from 0


class JobConsole(Console):
    """The command line's `Observer`."""

    def __init__(self, screen: Screen, project: Project, job_id: str) -> None:
        self._screen, self._project, self._job = screen, project, job_id
        self._log_name = f"{LOGS_FOLDER}/{job_id}.log"
        self._log: TextIO | None = None
        self._last_lines: deque[str] = deque(maxlen=LINES_OF_A_FAILURE)
        self._line_count = 0
        self._script_messages: list[_Message] = []
        self._failed_tests = 0

    def job_started(self) -> None:
        if not in_actions():  # there, GitHub keeps the log
            (file := self._project.root / self._log_name).parent.mkdir(exist_ok=True)
            self._log = file.open("w", buffering=1, errors="replace")  # until `job_ended`
        if self._screen.shows_output:
            self._screen.say(f"==> {self._job}", "heading")
        self._draw("")

    def note(self, text: str) -> None:
        self.output(text, "quiet")
        self._draw(text)

    def output(self, text: str, style: str = "") -> None:
        self._write_to_log(text)
        if self._screen.shows_output:
            self._say_at_once(text, style)
        else:
            self._line_count += text.count("\n") + 1
            self._last_lines += text.rsplit("\n", LINES_OF_A_FAILURE)

    def command(self, command: Command) -> None:
        if in_actions():
            self._screen.tell_github(command.for_github)
        elif text := command.for_terminal:
            if command.is_message:
                self._script_messages.append(_Message(command.name, text, self._line_count))
            self.output(text)

    def tools_ready(self, variables: Mapping[str, str], path: Sequence[str]) -> None:
        leave_for_own_steps(variables, path)

    def test_ended(self, test: TestResult, done: int, total: int) -> None:
        line = f"[{done}/{total}] {test.name} {test.verdict}"
        self._write_to_log(line)
        if test.verdict == "failed":
            self._failed_tests += 1
            self._explain(test, line)
        elif self._screen.is_verbose:
            self._say_at_once(line, test.verdict)
        failures = f", {self._failed_tests} failed" if self._failed_tests else ""
        self._draw(f"{done}/{total}{failures}")

    def job_ended(self, result: JobResult) -> None:
        if log := self._log:
            self._log = None
            log.close()
        if result.reused:  # the last line of the run says so
            self._screen.end_job(self._job, failed=False)
            return
        times = job_tables.times(result)
        self._summarise(result, times)
        with self._screen.lock:
            self._show_held_output(result)
            for file in result.junit:
                if file.verdict == "failed":
                    self._explain(file, f"{file.name} failed")
            for block in job_tables.job_tables(result, is_brief=not self._screen.is_verbose):
                self._screen.show(block.as_text())
            self._show_findings(result)
            self._give_verdict(result, times)
        self._screen.end_job(self._job, failed=result.verdict == "failed")

    def _write_to_log(self, text: str) -> None:
        if self._log:
            self._log.write(f"{text}\n")

    def _say_at_once(self, text: str, style: str = "") -> None:
        """Other jobs may be printing too, so each line names its own."""
        margin = f"{self._job} | " if self._screen.job_count > 1 else ""
        self._screen.say(textwrap.indent(inert(text), margin, lambda _: True), style)

    def _draw(self, state: str) -> None:
        self._screen.set_state(self._job, state)

    def _show_held_output(self, result: JobResult) -> None:
        """With the heading of the job's report, if more than its verdict follows."""
        if self._screen.shows_output:
            return
        # A job that got as far as its images or tests has not failed in its scripts.
        holds_cause = result.verdict == "failed" and not (result.images or result.tests)
        if holds_cause or self._line_count <= SCREENFUL // self._screen.job_count:
            lines = list(self._last_lines)
            if earlier := self._line_count - len(lines):
                gap = f"[the {earlier:,} lines before these are in {self._log_name}]"
                lines = [*self._messages_before(earlier), gap, *lines]
        else:
            lines = self._messages_before(self._line_count)
            self._screen.has_left_out_output = True
        if lines or result.images or result.tests_and_junit or result.unchecked:
            self._screen.say(f"==> {self._job}", "heading")
        if lines:
            self._screen.say("\n".join(lines))

    def _messages_before(self, line: int) -> list[str]:
        """The gravest come first, since there may be more than the screen holds."""
        messages = [each for each in self._script_messages if each.line < line]
        messages.sort(key=lambda each: MESSAGE_LEVELS.index(each.level))
        lines = [each.text for each in messages[:SCREENFUL]]
        if more := len(messages) - len(lines):
            lines.append(f"[{more:,} more such messages are in {self._log_name}]")
        return lines

    def _explain(self, test: TestResult, heading: str) -> None:
        """A failed case says it all. Without one, the end of the output is the best clue."""
        reasons = "\n".join([*test.faults, *test.remedies])
        cases = test.failed_cases
        with self._screen.lock:
            self._say_at_once(heading, "failed")
            if test.excerpt and not (cases and all(case.file for case in cases)):
                self._screen.say(textwrap.indent(test.excerpt, "  | ", lambda _: True))
            if cases:
                self._screen.say(textwrap.indent(job_tables.failed_cases(test), "  "))
            self._screen.say(textwrap.indent(reasons, "  "))
        for case in cases[: job_tables.MAX_CAUSES]:
            title = f"Test {test.name}: {case.name}"
            self._annotate(case.message or "it failed", case.file, line=case.line, title=title)
        if not cases:
            self._annotate(reasons, title=f"Test {test.name}")

    def _show_findings(self, result: JobResult) -> None:
        too_large = [
            Finding("memory", fault, image.name)
            for image in result.images
            for fault in image.faults
        ]
        for each in *too_large, *result.diagnostics, *result.warnings:
            level = "warning" if each.severity == "warning" else "error"
            self._screen.say(str(each), level)
            self._annotate(each.message, each.file, level, line=each.line, col=each.column)

    def _give_verdict(self, result: JobResult, times: str) -> None:
        say, is_alone = self._screen.say, self._screen.job_count == 1
        if result.verdict == "skipped":
            if is_alone:  # otherwise the table of all jobs says it
                say(f"==> {result.job} skipped: {result.reason}", "skipped")
        elif result.verdict == "passed":
            parts = f" ({times})" if times else ""
            say(f"{result.job} passed in {duration(result.seconds)}{parts}", "passed")
        elif result.reason != "\n".join(map(str, result.diagnostics)):
            say(f"gen-ci: {result.job}: {result.reason}", "failed")
            if not result.diagnostics:
                self._annotate(result.reason, title=result.job)
        if result.verdict == "failed" or is_alone or self._screen.is_verbose:
            if result.folder not in (None, "."):
                say(f"  its files are in {result.folder}", "quiet")
            if result.artifacts:
                say(f"  its artifacts are in {result.artifacts}", "quiet")

    def _summarise(self, result: JobResult, times: str) -> None:
        blocks = list(job_tables.causes(result))
        if result.verdict == "failed":
            command = self._project.run_command(self._project.jobs[result.job])
            blocks.append(Listing("To repeat it on your machine", command))
        blocks += job_tables.job_tables(result)
        if times:
            blocks.append(Paragraph(f"Time: {times}"))
        summarise(blocks)

    def _annotate(
        self, message: str, file: str | None = None, level: str = "error", **properties: object
    ) -> None:
        if not in_actions():
            return
        place = in_repository(file) if file and os.path.isfile(file) else None  # noqa: PTH113
        if not place or place.startswith("../"):  # GitHub can only mark a file of the repository
            place, message = None, f"{file}: {message}" if file else message
            properties = {"title": properties.get("title")}
        self._screen.tell_github(annotation(level, message, file=place, **properties))
