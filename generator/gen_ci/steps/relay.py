"""Passes on what one script or build tool prints, with the secrets masked, and notes its errors."""

from collections.abc import Iterable
from typing import Protocol

from gen_ci.progress import Progress
from gen_ci.results.model import TestResult
from gen_ci.steps.diagnostics import Diagnostics
from gen_ci.steps.known_failures import Symptoms
from gen_ci.steps.script_output import Command, ScriptOutput
from gen_ci.steps.workspace import Workspace
from gen_ci.system.text import MAX_LINE, LineSplitter


class Listener(Progress, Protocol):
    """Hears what the steps of a job do."""

    def output(self, text: str) -> None:
        """Lines that a script or a build printed. This may be called from any thread."""

    def command(self, command: Command) -> None:
        """A workflow command of one of the repository's own scripts, for GitHub to obey."""

    def test_ended(self, test: TestResult, done: int, total: int) -> None: ...


class Relay:
    def __init__(
        self, workspace: Workspace, listener: Listener, script: ScriptOutput | None = None
    ) -> None:
        """Only with `script` does it obey workflow commands, such as `::group::`."""
        self._workspace, self._listener, self._script = workspace, listener, script
        self.symptoms = Symptoms()
        self.diagnostics = Diagnostics(workspace)
        self.tail = ""  # the end of the output

    def pass_on(self, chunks: Iterable[bytes]) -> None:
        workspace, script, was_cut = self._workspace, self._script, False
        for lines in LineSplitter().of(chunks):
            self.symptoms.read(lines)
            for part in script.split(lines, starts_line=not was_cut) if script else [lines]:
                if isinstance(part, Command):
                    self._obey(part)
                    continue
                is_cut = not part.endswith("\n")
                text = workspace.secrets.mask(part, cut_before=was_cut, cut_after=is_cut)
                self.diagnostics.read(text)
                self.tail = (self.tail + text)[-MAX_LINE:]
                self._listener.output(workspace.folder.in_users_terms(text).removesuffix("\n"))
                was_cut = is_cut

    def close_group(self) -> None:
        """A group that a script leaves open would fold away all that follows it."""
        if self._script and self._script.has_open_group:
            self._obey(Command("endgroup", "", ""))

    def _obey(self, command: Command) -> None:
        workspace = self._workspace
        if command.name == "add-mask":
            workspace.add_mask(command.text)
        else:
            masked = workspace.secrets.mask
            command = Command(command.name, masked(command.details), masked(command.escaped_text))
        self._listener.command(command)
