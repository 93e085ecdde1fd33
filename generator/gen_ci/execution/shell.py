"""Runs a job's scripts and builds, and passes on what they print."""

import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from typing import Protocol

from gen_ci.errors import FailureError
from gen_ci.execution.known_failures import Symptoms
from gen_ci.execution.process import Child, ending
from gen_ci.execution.text import Lines
from gen_ci.execution.workspace import Workspace
from gen_ci.progress import Progress


class Listener(Progress, Protocol):
    def output(self, text: str) -> None:
        """Lines that a script or a build printed. This may be called from any thread."""


class CommandError(FailureError):
    """A script or a build failed."""

    def __init__(self, message: str, *, met_existing_file: bool) -> None:
        super().__init__(message)
        self.met_existing_file = met_existing_file  # as `mkdir build` does on its second run


class Shell(ExitStack):
    """What a script leaves running, such as a licence daemon, lasts until the job ends."""

    def __init__(self, workspace: Workspace, listener: Listener) -> None:
        super().__init__()
        self._workspace = workspace
        self._listener = listener
        self._met_existing_file = False

    def note(self, text: str) -> None:
        self._listener.note(text)

    def scripts(self, scripts: list[str], secrets: Mapping[str, str] | None = None) -> None:
        for script in scripts:
            first, *more = script.strip().splitlines()
            title = f"{first} ..." if more else first
            command = ["bash", "-e", "-o", "pipefail", "-c", "--", script]
            self.run(command, title, {**self._workspace.variables, **(secrets or {})})

    def run(self, command: Sequence[str], title: str, variables: Mapping[str, str]) -> None:
        self.note(f"$ {title}")
        self._met_existing_file = False
        child = self.enter_context(self._workspace.start(command, variables))
        symptoms = self._relay(child.output())
        if exit_code := child.exit_code:
            message = "\n  ".join([f"`{title}` {ending(exit_code)}", *symptoms.remedies])
            raise CommandError(message, met_existing_file=self._met_existing_file)
        if child.pipe_is_open:
            self._keep_listening(child)

    def _keep_listening(self, child: Child) -> None:
        """A background process would block once its pipe was full."""
        job_ended = threading.Event()

        def chunks() -> Iterator[bytes]:
            while child.pipe_is_open and not job_ended.is_set():
                yield child.read()

        listener = threading.Thread(target=self._relay, args=[chunks()], daemon=True)
        listener.start()
        self.callback(listener.join)
        self.callback(job_ended.set)

    def _relay(self, chunks: Iterable[bytes]) -> Symptoms:
        symptoms, was_cut = Symptoms(), False
        for text in Lines().of(chunks):
            symptoms.read(text)
            is_cut = not text.endswith("\n")
            masked = self._workspace.secrets.mask(text, cut_before=was_cut, cut_after=is_cut)
            self._met_existing_file |= "File exists" in text or "already exists" in text
            self._listener.output(self._workspace.folder.in_users_terms(masked).removesuffix("\n"))
            was_cut = is_cut
        return symptoms
