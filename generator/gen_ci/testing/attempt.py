"""Runs a test once and reaches its verdict."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from gen_ci.errors import SurroundingsError
from gen_ci.matrix.tests import Expect
from gen_ci.profile.profiler import Profiler
from gen_ci.results.model import TestResult
from gen_ci.steps.step_files import STEP_FILES
from gen_ci.steps.workspace import Workspace
from gen_ci.system.process import READ_BYTES, Child, ending
from gen_ci.testing.evidence import Evidence
from gen_ci.testing.launch import Launch
from gen_ci.testing.log import Log, Publisher


class Attempt:
    def __init__(
        self,
        workspace: Workspace,
        launch: Launch,
        cancelled: Callable[[], bool],
        profiler: Profiler | None = None,
    ) -> None:
        self._profiler = profiler
        self._trace: Path | None = None
        self._exit_code: int | None = None  # if it ended by itself
        self._workspace = workspace
        self._launch = launch
        self._cancelled = cancelled
        self._log = Log()
        self._uart = _UartFile(workspace.root / launch.uart) if launch.uart else None
        expect = launch.test.expect
        self._evidence = Evidence(expect, launch.numbers, launch.broken_cases)
        # Beside a UART file, what the simulator itself prints can only count against the test.
        self._console = Evidence(_only_excluding(tuple(expect.excludes)))
        self._has_run = False

    def run(self, publisher: Publisher, log_file: str) -> TestResult:
        launch, evidence, started = self._launch, self._evidence, time.monotonic()
        if (self._workspace.root / launch.program).is_file():
            faults = self._execute()
        else:  # a simulator may wait for ever for a missing program
            faults = [f"there is no program {launch.program}"]
        result = TestResult(
            name=launch.name,
            seconds=time.monotonic() - started,
            cycles=evidence.cycles,
            costs={publisher.text(name): cost for name, cost in evidence.costs.by_name.items()},
            cost_unit=evidence.costs.unit,
            cases=list(map(publisher.case, evidence.cases)),
            faults=list(map(publisher.text, faults)),
        )
        if self._profiler and self._trace and self._has_run:
            self._profiler.end(result, launch.program, self._trace, self._exit_code)
        excerpt = publisher.log(log_file, launch.command, self._log)
        symptoms = evidence.symptoms, self._console.symptoms
        if result.faults:
            result.excerpt = excerpt
            publisher.mark_assertion(result, self._log)
            result.remedies = list(dict.fromkeys(r for each in symptoms for r in each.remedies))
        # A mark excuses what the program does, and never that it could not run.
        if launch.broken and self._has_run and not any(each.lacks_licence for each in symptoms):
            _hold_against_mark(result, publisher.text(launch.broken))
        return result

    def _execute(self) -> list[str]:
        workspace, launch = self._workspace, self._launch
        # Through those files a program could set later steps' variables, or write the summary.
        variables = {k: v for k, v in workspace.variables.items() if k not in STEP_FILES}
        command: Sequence[str] = launch.command
        if self._profiler:
            command, self._trace = self._profiler.begin(command)
        try:
            child = workspace.start(command, variables, terminal=not launch.exits)
        except SurroundingsError as error:
            if workspace.job.simulator:
                raise
            return [str(error)]  # the test's own program is at fault, not the machine
        with child:
            fault = self._watch(child)
            exit_code = self._exit_code = None if fault else child.exit_code
        if self._uart:
            self._uart.remove()  # the log keeps what matters, in bounded size
        self._has_run = not self._cancelled()
        self._evidence.finish()
        self._console.finish()
        found = [fault or self._judge(exit_code), *self._console.faults(), *self._evidence.faults()]
        return list(dict.fromkeys(filter(None, found)))

    def _judge(self, exit_code: int | None) -> str | None:
        due = self._launch.test.expect.exit_code
        if exit_code is None or exit_code == due:
            return None
        # A framework exits with 1, or with the number of its failures, known ones included.
        known = sum(case.verdict == "broken" for case in self._evidence.cases)
        if self._launch.broken_cases and known and exit_code in (1, known):
            return None
        return ending(exit_code) + (f", not {due}" if due else "")

    def _watch(self, child: Child) -> str | None:
        """Read the output for as long as it matters, and return why that was cut short."""
        test = self._launch.test
        deadline, settled = time.monotonic() + test.timeout, math.inf
        for chunk in self._output(child):
            self._log.add(chunk)
            self._evidence.feed(chunk)
            now = time.monotonic()
            if self._cancelled():
                return "interrupted"
            if not self._launch.exits and self._is_decided():
                settled = min(settled, now + test.watch)
            else:
                settled = math.inf
            if now >= (deadline if settled == math.inf else settled) and child.exit_code is None:
                if now < settled:
                    return f"still running after its time limit of {test.timeout:g} s"
                for rest in self._uart.backlog() if self._uart else ():
                    self._log.add(rest)
                    self._evidence.feed(rest)
                return None
        return None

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


@cache  # thousands of tests may share one
def _only_excluding(phrases: tuple[str, ...]) -> Expect:
    return Expect.model_construct(excludes=list(phrases))


def _hold_against_mark(result: TestResult, reason: str) -> None:
    if not result.faults:
        result.faults = [f"it passes, so remove its `broken` mark: {reason}"]
        return
    result.broken = reason
    for case in result.failed_cases:
        case.verdict = "broken"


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
