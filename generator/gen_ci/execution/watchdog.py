"""Ends a run's children even if gen-ci itself is killed, and so has no chance to.

The watchdog is a small process that reads from a pipe which sessions are at work. The pipe closes
when gen-ci ends, however it ends. The watchdog then stops the sessions that are left, and holds a
lock until they are gone, so that the next run never works beside them.
"""

import fcntl
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gen_ci.execution.sessions import GRACE_SECONDS, groups_in, signal_groups


class Watchdog:
    def __init__(self, pipe: int) -> None:
        self._pipe = pipe

    def watch(self, session: int) -> None:
        self._send(session)

    def forget(self, session: int) -> None:
        self._send(-session)

    def _send(self, number: int) -> None:
        with suppress(BrokenPipeError):  # a run can go on without its watchdog
            os.write(self._pipe, b"%d\n" % number)


@contextmanager
def watchdog(lock_file: Path) -> Iterator[Watchdog]:
    with lock_file.open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # waits for the watchdog of a run that was killed
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[lock.fileno()],
            start_new_session=True,
        )
    with process:
        assert process.stdin
        yield Watchdog(process.stdin.fileno())


def _main() -> None:
    sessions = set()
    for number in map(int, sys.stdin):
        if number > 0:
            sessions.add(number)
        else:
            sessions.discard(-number)

    def groups() -> set[int]:
        return {group for session in sessions for group in groups_in(session)}

    for number in (signal.SIGTERM, signal.SIGKILL):
        signal_groups(groups(), number)
        deadline = time.monotonic() + GRACE_SECONDS
        while groups() and time.monotonic() < deadline:
            time.sleep(0.02)


if __name__ == "__main__":
    _main()
