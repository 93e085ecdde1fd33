"""Ends a run's children even if gen-ci itself is killed, and so has no chance to.

The watchdog is a small process that reads from a pipe which sessions are at work. The pipe closes
when gen-ci ends, however it ends. The watchdog then stops the sessions that are left, and holds a
lock until they are gone, so that the next run never works beside them.
"""

import fcntl
import os
import select
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from gen_ci.system.sessions import stop_sessions

_PIPE_BYTES = 1 << 20  # all that a pipe can hold, so that a read never ends within a line


class Watchdog:
    def __init__(self, pipe: IO[bytes]) -> None:
        self._pipe = pipe

    def watch(self, session: int) -> None:
        self._send(session)

    def forget(self, session: int) -> None:
        self._send(-session)

    def _send(self, number: int) -> None:
        # A run can go on without its watchdog. And after a second signal the pipe is closed while
        # jobs still unwind, and the watchdog stops their programs for them.
        with suppress(BrokenPipeError, ValueError):
            self._pipe.write(b"%d\n" % number)


@contextmanager
def watchdog(lock_file: Path) -> Iterator[Watchdog]:
    with lock_file.open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # waits for the watchdog of a run that was killed
        process = subprocess.Popen(
            [sys.executable, "-I" if sys.flags.isolated else "-P", "-m", __name__],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[lock.fileno()],
            start_new_session=True,
        )
    with process:
        assert process.stdin
        yield Watchdog(process.stdin)


def _main() -> None:
    sessions = set()
    closing = select.poll()
    closing.register(sys.stdin, select.POLLHUP)
    while lines := os.read(sys.stdin.fileno(), _PIPE_BYTES):
        for number in map(int, lines.split()):
            if number > 0:
                sessions.add(number)
            else:
                sessions.discard(-number)
        closing.poll(100)  # let lines gather for 0.1 s, or each short test would wake it twice
    stop_sessions(sessions)


if __name__ == "__main__":
    _main()
