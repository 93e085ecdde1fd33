"""Runs a job's scripts and builds, and passes on what they print."""

import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack

from gen_ci.errors import FailureError
from gen_ci.execution.known_failures import Symptoms
from gen_ci.execution.process import Child, ending
from gen_ci.execution.text import Lines
from gen_ci.execution.workspace import Workspace
from gen_ci.running.observer import Observer


class Shell(ExitStack):
    """What a script leaves running, such as a licence daemon, lasts until the job ends."""

    def __init__(self, workspace: Workspace, observer: Observer) -> None:
        super().__init__()
        self._workspace = workspace
        self._observer = observer

    def scripts(self, scripts: list[str], secrets: Mapping[str, str] | None = None) -> None:
        for script in scripts:
            first, *more = script.strip().splitlines()
            title = f"{first} ..." if more else first
            self.run(["bash", "-e", "-o", "pipefail", "-c", "--", script], title, secrets)

    def run(
        self, command: Sequence[str], title: str, further: Mapping[str, str] | None = None
    ) -> None:
        self._observer.note(f"$ {title}")
        variables = {**self._workspace.variables, **(further or {})}
        child = self.enter_context(Child(command, self._workspace.root, variables))
        symptoms = self._relay(child.output())
        if exit_code := child.exit_code:
            raise FailureError("\n  ".join([f"`{title}` {ending(exit_code)}", *symptoms.remedies]))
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
            self._observer.output(masked.removesuffix("\n"))
            was_cut = is_cut
        return symptoms
