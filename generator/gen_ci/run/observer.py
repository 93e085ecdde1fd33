"""How a job tells the command line what is happening."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Protocol

from gen_ci.progress import Progress, Update
from gen_ci.results.model import JobResult, TestResult
from gen_ci.steps.relay import Listener
from gen_ci.steps.script_output import Command
from gen_ci.system.children import Children


class Observer(Listener, Protocol):
    """Each job has one of its own, and may call it from any thread."""

    def job_started(self) -> None: ...

    def tools_ready(self, variables: Mapping[str, str], path: Sequence[str]) -> None:
        """In the workflow: what the job has set up for the steps that come after it."""

    def job_ended(self, result: JobResult) -> None: ...


class LogFile(ExitStack):
    """Takes the output of work that the user does not watch."""

    def __init__(self, file: Path) -> None:
        super().__init__()
        file.parent.mkdir(parents=True, exist_ok=True)
        self._stream = self.enter_context(file.open("w", errors="replace"))

    def note(self, text: str) -> None:
        self._stream.write(f"{text}\n")

    output = note

    def command(self, command: Command) -> None:
        """Only as text: annotations and groups belong to the head's run alone."""
        if text := command.for_terminal:
            self.note(text)

    def test_ended(self, test: TestResult, done: int, total: int) -> None:
        self.note(f"{test.name} {test.verdict}")

    @contextmanager
    def transfer(self, title: str) -> Iterator[Update]:
        yield lambda done, total: None


class Stoppable:
    """Ends a download once its job has been stopped, since no signal reaches a thread."""

    def __init__(self, progress: Progress, children: Children) -> None:
        self._progress, self._children = progress, children

    def note(self, text: str) -> None:
        self._progress.note(text)

    @contextmanager
    def transfer(self, title: str) -> Iterator[Update]:
        with self._progress.transfer(title) as update:

            def checked(done: int, total: int | None) -> None:
                self._children.raise_if_stopped()
                update(done, total)

            yield checked
