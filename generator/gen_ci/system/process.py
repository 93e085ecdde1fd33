"""Runs a program so that neither it nor anything that it starts outlives its use."""

import errno
import os
import select
import signal
import subprocess
import sys
import time
import tty
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Self

from gen_ci.errors import InputError, SurroundingsError
from gen_ci.system.children import Children
from gen_ci.system.sessions import GRACE_SECONDS, groups_in, signal_groups

ANSWER_SECONDS = 120
TICK_SECONDS = 0.02
LINGER_SECONDS = 0.2  # for a `tee` that is still passing on the program's last words
READ_BYTES = 1 << 20  # all that a pipe can hold

PROCESSORS = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class Child:
    """A program in a session of its own, with no input, and stdout and stderr in one pipe."""

    def __init__(
        self,
        command: Sequence[str],
        folder: Path,
        variables: Mapping[str, str],
        children: Children,
        *,
        terminal: bool = False,
    ) -> None:
        """With `terminal`, the pipe is a pseudo-terminal, so that stdio holds no line back."""
        reading, writing = os.openpty() if terminal else os.pipe()
        self._pipe = os.fdopen(reading, "rb", buffering=0)
        if terminal:
            tty.setraw(writing)
        self._started = time.monotonic()
        try:
            self._process = subprocess.Popen(
                command,
                cwd=folder,
                env=variables,
                stdin=subprocess.DEVNULL,
                stdout=writing,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        except OSError as error:
            self._pipe.close()
            unlisted = isinstance(error, FileNotFoundError) and "/" not in command[0]
            cause = "it is not on PATH" if unlisted else error.strerror
            raise SurroundingsError(f"cannot run {command[0]}: {cause}") from None
        except ValueError as error:
            self._pipe.close()
            raise InputError(f"cannot run {command[0]!r}: {error}") from None
        finally:
            os.close(writing)
        self._children = children
        children.watch(self._process.pid)
        self._readable = select.poll()
        self._readable.register(self._pipe, select.POLLIN)
        self._pause = 1e-4  # a program that has closed the pipe is usually just about to exit
        self.pipe_is_open = True

    @property
    def exit_code(self) -> int | None:
        """Negative for a signal, and None while it runs."""
        return self._process.poll()

    def read(self) -> bytes:
        """What it prints next. Empty after a tick of silence, so that callers can keep time."""
        if not self.pipe_is_open:
            time.sleep(self._pause)
            self._pause = min(2 * self._pause, TICK_SECONDS)
        elif self._readable.poll(TICK_SECONDS * 1000):
            try:
                chunk = os.read(self._pipe.fileno(), READ_BYTES)
            except OSError as error:
                if error.errno != errno.EIO:  # which is how a pseudo-terminal ends
                    raise
                chunk = b""
            if not chunk:
                self.pipe_is_open = False
                os.sched_yield()  # if it is exiting, let it finish, which spares the first pause
            return chunk
        return b""

    def output(self) -> Iterator[bytes]:
        """Read until it has exited, even if something that it left behind holds the pipe open."""
        while self.exit_code is None:
            yield self.read()
        deadline = time.monotonic() + LINGER_SECONDS
        while self.pipe_is_open and time.monotonic() < deadline:
            yield self.read()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            if self.is_busy():
                self._stop()
        finally:
            self._pipe.close()
            self._children.forget(self._process.pid)

    def is_busy(self) -> bool:
        """Whether it, or anything that it has started, still runs."""
        return self.exit_code is None or self.pipe_is_open or bool(self._groups())

    def _stop(self) -> None:
        try:
            signal_groups(self._groups(), signal.SIGTERM)
            deadline = time.monotonic() + GRACE_SECONDS
            while self.is_busy() and time.monotonic() < deadline:
                self.read()
        finally:  # also on a second Ctrl-C
            signal_groups(self._groups(), signal.SIGKILL)
            self._process.wait()

    def _groups(self) -> set[int]:
        session = self._process.pid
        if self.exit_code is None:
            return {session, *groups_in(session)}
        groups = groups_in(session, age=time.monotonic() - self._started)
        # The program has ended, so a process with its id leads a session that is not ours.
        return set() if groups and Path(f"/proc/{session}").exists() else groups


def answer_of(
    command: Sequence[str | Path], variables: Mapping[str, str], folder: Path | None = None
) -> tuple[int, list[str]]:
    """The exit code of a short command, and the lines that it printed."""
    try:
        ended = subprocess.run(
            command,
            cwd=folder,
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=ANSWER_SECONDS,
        )
    except OSError as error:
        raise SurroundingsError(f"cannot run {command[0]}: {error.strerror}") from None
    except subprocess.TimeoutExpired:
        raise SurroundingsError(f"{command[0]} gave no answer in {ANSWER_SECONDS} s") from None
    return ended.returncode, ended.stdout.decode(errors="replace").strip().splitlines()


def ending(exit_code: int) -> str:
    if exit_code < 0:
        return f"was killed by signal {-exit_code} ({signal.strsignal(-exit_code)})"
    return f"exited with {exit_code}"
