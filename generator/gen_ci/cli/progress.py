"""Progress on stderr: a bar on a terminal, and a few quiet lines anywhere else."""

import math
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from gen_ci.cli.output import say
from gen_ci.progress import Update
from gen_ci.system.environment import in_actions

BAR_WIDTH = 24
BAR_SECONDS = 0.1
LINE_SECONDS = 15


class Console:
    """The command line's `Progress`."""

    def note(self, text: str) -> None:
        say(text)

    @contextmanager
    def transfer(self, title: str) -> Iterator[Update]:
        terminal = has_terminal()
        interval = BAR_SECONDS if terminal else LINE_SECONDS
        started = time.monotonic()
        due, reached = started if terminal else started + interval, 0

        def update(done: int, total: int | None) -> None:
            nonlocal due, reached
            reached = done
            if (now := time.monotonic()) < due:
                return
            due = now + interval
            amount = f"{megabytes(done)} of {megabytes(total)}" if total else megabytes(done)
            if terminal:
                filled = "#" * (BAR_WIDTH * done // total if total else 0)
                self._draw(f"  [{filled:-<{BAR_WIDTH}}] {amount}")
            else:
                self.note(f"  {amount}")

        self.note(title)
        try:
            yield update
        finally:
            due = math.inf  # after a failure, a thread may still be reading
            if terminal:
                self._draw("")
        self.note(f"  {megabytes(reached)} in {time.monotonic() - started:.1f} s")

    def _draw(self, state: str) -> None:
        print(f"\r{state}\x1b[K", end="", file=sys.stderr, flush=True)


def has_terminal() -> bool:
    """Some runners give a step a pseudo-terminal, and still only keep a log of it."""
    return sys.stderr.isatty() and os.environ.get("TERM") != "dumb" and not in_actions()


def megabytes(size: int) -> str:
    return f"{size / 1e6:.1f} MB"
