"""The programs that one job has started, so that another thread can stop them all."""

from threading import Event, Lock

from gen_ci.errors import FailureError
from gen_ci.system.sessions import stop_sessions
from gen_ci.system.watchdog import Watchdog


class StoppedError(FailureError):
    """The job was interrupted, or ran out of time."""


class Children:
    """Each `Child` reports here, and this tells the run's watchdog."""

    def __init__(self, watchdog: Watchdog) -> None:
        self._watchdog = watchdog
        self._sessions: set[int] = set()
        self._lock = Lock()
        self._why_stopped: str | None = None
        self.stopped = Event()

    def watch(self, session: int) -> None:
        self._watchdog.watch(session)
        with self._lock:
            self._sessions.add(session)
        if self._why_stopped:  # it started just as the others were stopped
            stop_sessions({session})

    def forget(self, session: int) -> None:
        with self._lock:
            self._sessions.discard(session)
        self._watchdog.forget(session)

    def stop(self, why: str) -> None:
        with self._lock:
            self._why_stopped = self._why_stopped or why
            sessions = set(self._sessions)
        self.stopped.set()
        stop_sessions(sessions)

    def raise_if_stopped(self) -> None:
        if self._why_stopped:
            raise StoppedError(self._why_stopped)
