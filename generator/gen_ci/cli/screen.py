"""One screen for jobs that run side by side: one prints as it goes, and the others wait."""

import json
import sys
from tempfile import SpooledTemporaryFile
from threading import RLock
from typing import TYPE_CHECKING, NamedTuple

from gen_ci.cli.output import write

if TYPE_CHECKING:
    from gen_ci.cli.terminal import Terminal

HELD_IN_MEMORY = 1 << 20  # of each job's output; the rest waits in a file


class Lines(NamedTuple):
    text: str
    style: str = ""  # on a terminal: a verdict, `heading`, `quiet` or `table`
    is_result: bool = False  # for stdout, where progress goes to stderr


class Turn:
    """A job's place in the queue for the screen."""

    def __init__(self) -> None:
        self.held = SpooledTemporaryFile(HELD_IN_MEMORY, "w+")  # noqa: SIM115 (Screen closes it)
        self.has_ended = False


class Screen:
    """Every method may be called from any thread."""

    def __init__(self) -> None:
        self.terminal: Terminal | None = None
        self._lock = RLock()
        self._queue: list[Turn] = []  # the first has the screen

    def join(self) -> Turn:
        with self._lock:
            self._queue.append(turn := Turn())
        return turn

    def write(self, turn: Turn | None, lines: Lines) -> None:
        with self._lock:
            if turn is None or turn not in self._queue:
                self.write(turn := self.join(), lines)
                self.leave(turn)
            elif turn is self._queue[0]:
                self._print(lines)
            else:
                turn.held.write(f"{json.dumps(lines)}\n")

    def leave(self, turn: Turn) -> None:
        """If it had the screen, print the jobs that have ended, and hand it to the oldest."""
        with self._lock:
            turn.has_ended = True
            if self._queue and turn is self._queue[0]:
                for ended in [each for each in self._queue if each.has_ended]:
                    self._queue.remove(ended)
                    self._release(ended)
                    ended.held.close()
                if self._queue:
                    self._release(self._queue[0])

    def close(self) -> None:
        """Print all that still waits, as it may after Ctrl-C."""
        with self._lock:
            try:
                while self._queue:
                    self.leave(self._queue[0])
            finally:
                if self.terminal:
                    self.terminal.close()
                    self.terminal = None

    def _release(self, turn: Turn) -> None:
        turn.held.seek(0)
        for entry in turn.held:
            self._print(Lines(*json.loads(entry)))
        turn.held.seek(0)
        turn.held.truncate()

    def _print(self, lines: Lines) -> None:
        stream = sys.stdout if lines.is_result else sys.stderr
        if self.terminal and stream.isatty():
            self.terminal.print(lines.text, lines.style)
        else:
            write(lines.text, stream)
