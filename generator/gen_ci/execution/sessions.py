"""Finds and signals all the processes of a session: a program, and whatever it has started."""

import os
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

GRACE_SECONDS = 2  # after SIGTERM: for a simulator to return its licence, or make to tidy up


def groups_in(session: int) -> set[int]:
    """Ninja and `timeout` start process groups of their own, but stay in the session."""
    if sys.platform != "linux":  # with no /proc, only the session's first group can be found
        with suppress(OSError):
            os.killpg(session, 0)
            return {session}
        return set()
    groups = set()
    for entry in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208 (far quicker)
        try:
            if os.getsid(int(entry)) == session:
                status = Path(f"/proc/{entry}/stat").read_bytes()
                state, _parent, group, *_ = status.rpartition(b")")[2].split()
                if state != b"Z":
                    groups.add(int(group))
        except OSError:
            continue  # it has just ended
    return groups


def signal_groups(groups: set[int], number: int) -> None:
    for group in groups:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(group, number)


def stop_sessions(sessions: set[int]) -> None:
    """Return once they are gone."""

    def groups() -> set[int]:
        return {group for session in sessions for group in groups_in(session)}

    for number in (signal.SIGTERM, signal.SIGKILL):
        signal_groups(groups(), number)
        deadline = time.monotonic() + GRACE_SECONDS
        while groups() and time.monotonic() < deadline:
            time.sleep(0.02)
