"""The screen that the jobs of a run share: progress on stderr, and reports on stdout."""

import sys
from threading import RLock
from typing import TextIO

from gen_ci.cli.output import inert, write
from gen_ci.cli.progress import has_terminal
from gen_ci.system.environment import in_actions
from gen_ci.system.text import printable


class Screen:
    """Every method may be called from any thread."""

    def __init__(self, job_count: int, *, is_verbose: bool) -> None:
        self.job_count, self.is_verbose = job_count, is_verbose
        self.shows_output = is_verbose or in_actions()  # of scripts, all of it and as it comes
        self.has_left_out_output = False
        self.lock = RLock()  # a job holds it to keep several lines together
        self._terminal = None
        if has_terminal():
            from gen_ci.cli.terminal import Terminal

            self._terminal = Terminal()

    def say(self, text: str, style: str = "") -> None:
        """`style` is a verdict, a finding's severity, `heading` or `quiet`."""
        self._print(inert(text), style, sys.stderr)

    def show(self, report: str) -> None:
        self._print(inert(report), "table", sys.stdout)

    def tell_github(self, command: str) -> None:
        self._print(command, "", sys.stderr)

    def set_state(self, job: str, state: str) -> None:
        """What the live line of a terminal says of the job."""
        if self._terminal:
            self._terminal.set_state(job, " ".join(printable(state).split()))

    def end_job(self, job: str, *, failed: bool) -> None:
        if self._terminal:
            self._terminal.end_job(job, failed=failed)

    def close(self) -> None:
        if self._terminal:
            self._terminal.close()

    def _print(self, text: str, style: str, stream: TextIO) -> None:
        with self.lock:
            if self._terminal and stream.isatty():
                self._terminal.print(text, style)
            else:
                write(text, stream)
