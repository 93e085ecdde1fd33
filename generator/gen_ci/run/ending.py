"""The last step of a job in the workflow, which runs however the job has ended."""

import fcntl
import os
import signal
from contextlib import suppress
from pathlib import Path

from gen_ci.system.environment import required
from gen_ci.system.tree import remove

_INSTALLATION = "gen-ci"  # which is running this. The names of its other folders start the same.


def end_job() -> None:
    """Stop a run that was cancelled, and remove the private toolchain, the licence and the rest.

    Neither can be left to the runner. In a container its signals reach only `docker exec`, and it
    passes over what it cannot remove from RUNNER_TEMP.
    """
    temporary = Path(required("RUNNER_TEMP", "a folder that goes with the job"))
    for lock in temporary.glob("gen-ci-jobs/*/.lock"):
        _stop_holder(lock)
    for folder in temporary.glob(f"{_INSTALLATION}-*"):
        remove(folder)


def _stop_holder(file: Path) -> None:
    """Return once it has ended. A run writes its process id in the lock that it holds."""
    with file.open() as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            with suppress(ProcessLookupError, ValueError):
                os.kill(int(lock.read()), signal.SIGTERM)
            fcntl.flock(lock, fcntl.LOCK_EX)
