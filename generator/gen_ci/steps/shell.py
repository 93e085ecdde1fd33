"""Runs a job's scripts and build tools."""

import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from gen_ci.errors import FailureError
from gen_ci.matrix.reader import KeyPath
from gen_ci.steps import ccache
from gen_ci.steps.failed_line import failed_line, noting_failed_line
from gen_ci.steps.relay import Listener, Relay
from gen_ci.steps.script_output import ScriptOutput
from gen_ci.steps.step_files import read_exports, step_variables
from gen_ci.steps.workspace import Workspace
from gen_ci.system.process import Child, ending


class CommandError(FailureError):
    """A script or a build failed."""

    def __init__(self, culprit: str, exit_code: int, output: Relay) -> None:
        super().__init__("\n  ".join([f"{culprit} {ending(exit_code)}", *output.symptoms.remedies]))
        self.diagnostics = output.diagnostics.findings
        self.output = output.tail


class Shell(ExitStack):
    """What a script leaves running, such as a licence daemon, lasts until the shell is closed."""

    def __init__(self, workspace: Workspace, listener: Listener) -> None:
        super().__init__()
        self._workspace = workspace
        self._listener = listener
        self._children: list[Child] = []

    @property
    def has_background_work(self) -> bool:
        return any(child.is_busy() for child in self._children)

    def scripts(
        self,
        scripts: list[str],
        place: KeyPath,
        directory: str = ".",
        secrets: Mapping[str, str] | None = None,
    ) -> None:
        """What a script writes to GITHUB_ENV and GITHUB_PATH holds for all that follows it."""
        workspace = self._workspace
        for script in scripts:
            if not (workspace.root / directory).is_dir():
                message = f"there is no folder {directory}"
                raise workspace.error(workspace.job.place("directory"), message)
            files = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="gen-ci-")))
            step = step_variables(files, reaches_github=not workspace.is_base)
            variables = {**workspace.variables, **(secrets or {}), **step}
            variables["PWD"] = str(workspace.root / directory)
            first, *more = script.strip().splitlines()
            self._listener.note(f"$ {first} ..." if more else f"$ {first}")
            text = noting_failed_line(script, files / "line") if more else script
            command = ["bash", "-e", "-o", "pipefail", "-c", "--", text]
            output = Relay(workspace, self._listener, ScriptOutput())
            exit_code = self._execute(command, variables, directory, output)
            workspace.export(read_exports(files))
            if exit_code:
                culprit = failed_line(script, files / "line", place) if more else f"`{first}`"
                raise CommandError(culprit, exit_code, output)

    def run(self, command: Sequence[str], title: str, variables: Mapping[str, str]) -> None:
        """Run a build tool. Unlike a script's, all that it prints is text."""
        self._listener.note(f"$ {title}")
        output = Relay(self._workspace, self._listener)
        if exit_code := self._execute(command, variables, ".", output):
            raise CommandError(f"`{title}`", exit_code, output)

    def _execute(
        self, command: Sequence[str], variables: Mapping[str, str], directory: str, output: Relay
    ) -> int | None:
        variables = {**variables, **ccache.settings(self._workspace, variables)}
        child = self.enter_context(self._workspace.start(command, variables, directory))
        self._children.append(child)
        output.pass_on(child.output())
        known = self._workspace.warnings
        known += [each for each in dict.fromkeys(output.diagnostics.warnings) if each not in known]
        self._workspace.children.raise_if_stopped()
        output.close_group()
        if child.pipe_is_open:
            self._keep_listening(child, output)
        return child.exit_code

    def _keep_listening(self, child: Child, output: Relay) -> None:
        """A background process would block once its pipe was full."""
        job_ended = threading.Event()

        def chunks() -> Iterator[bytes]:
            while child.pipe_is_open and not job_ended.is_set():
                yield child.read()

        listener = threading.Thread(target=output.pass_on, args=[chunks()], daemon=True)
        listener.start()
        self.callback(listener.join)
        self.callback(job_ended.set)
