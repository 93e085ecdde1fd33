"""Runs one test and reaches its verdict."""

import math
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from threading import Event

from gen_ci.errors import SurroundingsError
from gen_ci.execution.process import READ_BYTES, Child, ending
from gen_ci.execution.workspace import Workspace
from gen_ci.matrix.tests import Expect
from gen_ci.results.model import TestResult
from gen_ci.testing.evidence import Evidence
from gen_ci.testing.log import Log, explain_failure
from gen_ci.testing.simulator import Launch

SETTLE_SECONDS = 0.25  # before a simulator is stopped: time for a crash, or one value too many

# Through these files a program could set later steps' variables, or write the job's summary.
_STEP_FILES = ("GITHUB_ENV", "GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STATE", "GITHUB_STEP_SUMMARY")


class Attempt:
    def __init__(self, workspace: Workspace, launch: Launch, cancelled: Event) -> None:
        self._workspace = workspace
        self._launch = launch
        self._cancelled = cancelled
        self._log = Log()
        self._uart = _UartFile(workspace.root / launch.uart) if launch.uart else None
        expect = launch.test.expect
        self._evidence = Evidence(expect)
        # Beside a UART file, what the simulator itself prints can only count against the test.
        self._console = Evidence(Expect.model_construct(excludes=expect.excludes))

    def run(self) -> TestResult:
        launch, started = self._launch, time.monotonic()
        if (self._workspace.root / launch.program).is_file():
            faults = self._execute()
        else:  # a simulator may wait for ever for a missing program
            faults = [f"there is no program {launch.program}"]
        seconds = time.monotonic() - started
        result = TestResult(name=launch.name, seconds=seconds, cycles=self._evidence.cycles)
        if faults:
            remedies = [*self._evidence.symptoms.remedies, *self._console.symptoms.remedies]
            explain_failure(self._workspace, result, faults, remedies, launch.command, self._log)
        return result

    def _execute(self) -> list[str]:
        variables = {k: v for k, v in self._workspace.variables.items() if k not in _STEP_FILES}
        try:
            child = self._workspace.start(self._launch.command, variables)
        except SurroundingsError as error:
            if self._workspace.job.simulator:
                raise
            return [str(error)]  # the test's own program is at fault, not the machine
        with child:
            fault = self._watch(child)
        if self._uart:
            self._uart.remove()  # the log keeps what matters, in bounded size
        self._evidence.finish()
        self._console.finish()
        faults = filter(None, [fault, *self._console.faults(), *self._evidence.faults()])
        return list(dict.fromkeys(faults))

    def _watch(self, child: Child) -> str | None:
        """Read the output to its end, and return what is wrong with the way it ended."""
        test = self._launch.test
        deadline, settled = time.monotonic() + test.timeout, math.inf
        for chunk in self._output(child):
            self._log.add(chunk)
            self._evidence.feed(chunk)
            now = time.monotonic()
            if self._cancelled.is_set():
                return "interrupted"
            if not self._launch.exits and self._is_decided():
                settled = min(settled, now + SETTLE_SECONDS, deadline)
            else:
                settled = math.inf
            if now >= min(settled, deadline) and child.exit_code is None:
                if now < settled:
                    return f"still running after its time limit of {test.timeout:g} s"
                for rest in self._uart.backlog() if self._uart else ():
                    self._log.add(rest)
                    self._evidence.feed(rest)
                return None
        if child.exit_code is None or child.exit_code == test.expect.exit_code:
            return None
        due = f", not {test.expect.exit_code}" if test.expect.exit_code else ""
        return ending(child.exit_code) + due

    def _is_decided(self) -> bool:
        return self._evidence.complete or self._evidence.has_failed or self._console.has_failed

    def _output(self, child: Child) -> Iterator[bytes]:
        if not self._uart:
            yield from child.output()
            return
        for chunk in child.output():
            self._log.add(chunk)
            self._console.feed(chunk)
            yield self._uart.read()
        yield from self._uart.backlog()


class _UartFile:
    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._path = path
        self._position = 0
        self.remove()  # an interrupted run's evidence

    def remove(self) -> None:
        self._path.unlink(missing_ok=True)

    def read(self) -> bytes:
        chunk = b""
        with suppress(FileNotFoundError), self._path.open("rb") as stream:
            stream.seek(self._position)
            chunk = stream.read(READ_BYTES)
        self._position += len(chunk)
        return chunk

    def backlog(self) -> Iterator[bytes]:
        """What it holds by now, even if it keeps growing."""
        size = self._path.stat().st_size if self._path.exists() else 0
        while self._position < size and (chunk := self.read()):
            yield chunk
