"""Finds and signals all the processes of a session: a program, and whatever it has started."""

import io
import math
import os
import signal
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

GRACE_SECONDS = 2  # after SIGTERM: for a simulator to return its licence, or make to tidy up
_YOUNG_SECONDS = 0.25  # too short for a machine to go once through all its process ids
_FEW_PROCESSES = 500


def groups_in(session: int, age: float = math.inf) -> set[int]:
    """Ninja and `timeout` start process groups of their own, but stay in the session.

    `age` is the number of seconds since the session began.
    """
    groups = set()
    for process in _possible_members(session, age):
        try:
            if os.getsid(process) == session:
                status = Path(f"/proc/{process}/stat").read_bytes()
                state, _parent, group, *_ = status.rpartition(b")")[2].split()
                if state != b"Z":
                    groups.add(int(group))
        except OSError:
            continue  # it has just ended
    return groups


def _possible_members(session: int, age: float) -> Iterable[int]:
    """Linux hands out process ids in order, so a young session's lie between its own and the last.

    This spares each short test a look at every process of the machine.
    """
    if age < _YOUNG_SECONDS:
        with suppress(OSError, ValueError), io.FileIO("/proc/sys/kernel/ns_last_pid") as file:
            if 0 <= (last := int(file.read(32))) - session < _FEW_PROCESSES:
                return range(session, last + 1)
    return map(int, filter(str.isdigit, os.listdir("/proc")))  # noqa: PTH208 (far quicker)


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
