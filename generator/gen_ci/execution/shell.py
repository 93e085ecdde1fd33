"""Runs a job's scripts and builds, and passes on what they print."""

import re
import shlex
import tempfile
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Protocol

from gen_ci.environment import in_actions
from gen_ci.errors import FailureError
from gen_ci.execution import ccache
from gen_ci.execution.diagnostics import Diagnostics
from gen_ci.execution.known_failures import Symptoms
from gen_ci.execution.process import Child, ending
from gen_ci.execution.script_output import Command, ScriptOutput
from gen_ci.execution.step_files import read_exports, step_variables
from gen_ci.execution.text import Lines
from gen_ci.execution.workspace import Workspace
from gen_ci.findings import Finding
from gen_ci.matrix.reader import KeyPath
from gen_ci.progress import Progress

# Goes on a script's first line, so that line numbers stay. It notes in a file the script's own line
# at which a command fails or `exit` is called.
_NOTE_LINE = (
    'gen_ci_note_line() {{ echo "${{BASH_LINENO[*]: -1}}" >{file}; }}; '
    "set -E; trap gen_ci_note_line ERR; "
    'exit() {{ local code=${{1-$?}}; gen_ci_note_line; builtin exit "$code"; }}; '
)
_CAUSE_OUTSIDE_SOURCES = re.compile("File exists|already exists|ccache: error")


class Listener(Progress, Protocol):
    def output(self, text: str) -> None:
        """Lines that a script or a build printed. This may be called from any thread."""

    def command(self, line: str) -> None:
        """A workflow command of one of the repository's own scripts, for GitHub to obey."""


class CommandError(FailureError):
    """A script or a build failed."""

    def __init__(self, message: str, signs: set[str], diagnostics: list[Finding]) -> None:
        super().__init__(message)
        self.diagnostics = diagnostics
        self.ccache_failed = "ccache: error" in signs
        self.met_existing_file = bool(signs - {"ccache: error"})  # as `mkdir` does a second time


class Shell(ExitStack):
    """What a script leaves running, such as a licence daemon, lasts until the shell is closed."""

    def __init__(self, workspace: Workspace, listener: Listener) -> None:
        super().__init__()
        self._workspace = workspace
        self._listener = listener
        self._signs: set[str] = set()
        self._diagnostics = Diagnostics(workspace)

    def note(self, text: str) -> None:
        self._listener.note(text)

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
            variables = {**workspace.variables, **(secrets or {}), **step_variables(files)}
            variables["PWD"] = str(workspace.root / directory)
            first, *more = script.strip().splitlines()
            noting = _NOTE_LINE.format(file=shlex.quote(str(files / "line"))) if more else ""
            self.note(f"$ {first} ..." if more else f"$ {first}")
            command = ["bash", "-e", "-o", "pipefail", "-c", "--", noting + script]
            child, symptoms = self._execute(command, variables, directory, ScriptOutput())
            workspace.export(read_exports(files))
            if child.exit_code:
                culprit = _failed_line(script, files / "line", place) if more else f"`{first}`"
                raise self._failure(culprit, child.exit_code, symptoms)

    def run(self, command: Sequence[str], title: str, variables: Mapping[str, str]) -> None:
        """Run a build tool. Unlike a script's, all that it prints is text."""
        self.note(f"$ {title}")
        child, symptoms = self._execute(command, variables, ".", None)
        if child.exit_code:
            raise self._failure(f"`{title}`", child.exit_code, symptoms)

    def _execute(
        self,
        command: Sequence[str],
        variables: Mapping[str, str],
        directory: str,
        script: ScriptOutput | None,
    ) -> tuple[Child, Symptoms]:
        self._signs, self._diagnostics = set(), Diagnostics(self._workspace)
        variables = {**variables, **ccache.settings(self._workspace, variables)}
        child = self.enter_context(self._workspace.start(command, variables, directory))
        symptoms = self._relay(child.output(), script)
        self._workspace.children.raise_if_stopped()
        if script and script.has_open_group:
            self._obey(Command("endgroup", "", ""))
        if child.pipe_is_open:
            self._keep_listening(child, script)
        return child, symptoms

    def _failure(self, culprit: str, exit_code: int, symptoms: Symptoms) -> CommandError:
        lines = [f"{culprit} {ending(exit_code)}", *symptoms.remedies]
        return CommandError("\n  ".join(lines), self._signs, self._diagnostics.findings)

    def _keep_listening(self, child: Child, script: ScriptOutput | None) -> None:
        """A background process would block once its pipe was full."""
        job_ended = threading.Event()

        def chunks() -> Iterator[bytes]:
            while child.pipe_is_open and not job_ended.is_set():
                yield child.read()

        listener = threading.Thread(target=self._relay, args=[chunks(), script], daemon=True)
        listener.start()
        self.callback(listener.join)
        self.callback(job_ended.set)

    def _relay(self, chunks: Iterable[bytes], script: ScriptOutput | None) -> Symptoms:
        workspace, symptoms, was_cut = self._workspace, Symptoms(), False
        for lines in Lines().of(chunks):
            symptoms.read(lines)
            self._signs.update(_CAUSE_OUTSIDE_SOURCES.findall(lines))
            for part in script.split(lines, starts_line=not was_cut) if script else [lines]:
                if isinstance(part, Command):
                    self._obey(part)
                    continue
                is_cut = not part.endswith("\n")
                text = workspace.secrets.mask(part, cut_before=was_cut, cut_after=is_cut)
                self._diagnostics.read(text)
                self._listener.output(workspace.folder.in_users_terms(text).removesuffix("\n"))
                was_cut = is_cut
        return symptoms

    def _obey(self, command: Command) -> None:
        workspace = self._workspace
        if command.name == "add-mask":
            workspace.add_mask(command.text)
        else:
            masked = workspace.secrets.mask
            command = Command(command.name, masked(command.details), masked(command.escaped_text))
        if in_actions():
            self._listener.command(command.for_github)
        elif text := command.for_terminal:
            self._listener.output(text)


def _failed_line(script: str, file: Path, place: KeyPath) -> str:
    """Bash names the last line of a command that a backslash continues, so go back to its first."""
    lines = script.rstrip().split("\n")
    noted = file.read_text().strip() if file.exists() else ""
    if not (noted.isdecimal() and 0 < int(noted) <= len(lines)):
        return f"`{script.strip().splitlines()[0]} ...`"
    number = int(noted)
    while number > 1 and lines[number - 2].endswith("\\"):
        number -= 1
    return f"`{lines[number - 1].strip()}`, line {number} of its `{place[-1]}` script,"
