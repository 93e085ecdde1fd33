"""Profiles the tests of one job."""

import hashlib
import os
import threading
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import count
from pathlib import Path

from gen_ci.errors import InputError
from gen_ci.image.elf import machine_of
from gen_ci.image.raw import original_of
from gen_ci.profile.crash import caller_of, crash_address, in_a_function
from gen_ci.profile.lines import OwnFiles, line_at, line_runs
from gen_ci.profile.plugin import CannotProfileError, Plugin
from gen_ci.profile.program import Program
from gen_ci.profile.stack import frames_of, has_reserve, measure_stack
from gen_ci.profile.trace import Trace
from gen_ci.results.model import Case, TestResult
from gen_ci.results.profile import JobProfile, TestProfile, added_up
from gen_ci.steps.places import Places
from gen_ci.steps.workspace import Workspace
from gen_ci.toolchain.cache import create_root

MAX_CALLERS = 8  # from a crash in a library, back to the project's own code
NEVER_ENDS = "it does not end by itself"


class Profiler:
    """Tests use it side by side."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, memory = workspace, workspace.job.memory
        self._regions = {} if isinstance(memory, str) else memory  # a linker's map has no reserve
        root = workspace.project.root
        self._files = OwnFiles(root, Places(root, workspace.root))
        self._lock, self._numbers = threading.Lock(), count()
        self._plugin: Plugin | CannotProfileError | None = None
        self._programs: dict[Path, Program] = {}
        self._runs: dict[Program, Counter[int]] = {}  # by address, over all tests
        self._rows = lru_cache(maxsize=1)(Program.line_rows)

    def begin(self, command: Sequence[str]) -> tuple[Sequence[str], Path]:
        """The command that also writes a trace, and the trace's file."""
        workspace = self._workspace
        with self._lock:
            file = workspace.scratch / f"trace-{next(self._numbers)}"
            try:
                cache = create_root() / "qemu-plugin"
                self._plugin = self._plugin or Plugin(
                    command, workspace.root, workspace.variables, cache
                )
            except CannotProfileError as error:
                self._plugin = error
        if isinstance(self._plugin, Plugin):
            command = self._plugin.added_to(command, file)
        return command, file

    def end(self, test: TestResult, program_file: str, file: Path, exit_code: int | None) -> None:
        """Add to the test's result. It has no `exit_code` if gen-ci had to stop it."""
        with self._lock, self._noting(lambda why: setattr(test, "unprofiled", why)):
            if isinstance(self._plugin, CannotProfileError):
                raise CannotProfileError(str(self._plugin))
            trace = Trace(file)
            file.unlink()
            program = self._program(self._workspace.root / program_file)
            program.recognise(trace.addresses)
            runs = self._runs.setdefault(program, Counter())
            for address, times in zip(trace.addresses, trace.runs, strict=True):
                # A count of 0 says that it was reached, but may have done nothing.
                runs[address] = runs.get(address, 0) + times * (address not in program.conditional)
            test.profile = self._figures(program, trace)
            test.profile.unsteady = NEVER_ENDS if exit_code is None else ""
            if test.faults:
                crash = crash_address(program, trace)
                self._explain_failure(test, program, trace, crash, exit_code)
                if crash is not None:  # its handler may have taken a stack of its own
                    trace.forget_after(crash)
            self._add_stack(test, test.profile, program, trace)
        no_peak = test.unprofiled or (test.profile and test.profile.no_stack)
        if no_peak and has_reserve(self._regions) and not test.faults:
            test.faults.append(
                f"the `reserve` for its stack cannot be checked: {no_peak}; to keep the room "
                "without this check, give the reserve another name, such as `stacks`"
            )

    def job_profile(self) -> JobProfile:
        profile = JobProfile()
        with self._noting(lambda why: setattr(profile, "no_lines", why)):
            profile.lines = added_up(
                line_runs(self._rows(program), runs, self._files)
                for program, runs in self._runs.items()
            )
            if self._runs and not profile.lines:
                raise CannotProfileError("no program has the project's lines; compile with `-g`")
        return profile

    @contextmanager
    def _noting(self, note: Callable[[str], None]) -> Iterator[None]:
        try:
            yield
        except (CannotProfileError, InputError) as error:
            note(self._workspace.for_people(str(error)))

    def _program(self, path: Path) -> Program:
        if path not in self._programs:
            if not (linked := path if machine_of(path) is not None else original_of(path)):
                raise CannotProfileError(f"{path.name} is no ELF file, and has none beside it")
            self._programs[path] = Program(linked)
        return self._programs[path]

    def _figures(self, program: Program, trace: Trace) -> TestProfile:
        functions: Counter[str] = Counter()
        first, addresses = 0, trace.addresses
        while first < len(addresses):
            after = bisect_left(addresses, program.end_of_function(addresses[first]), first)
            functions[program.function_at(addresses[first])] += sum(trace.runs[first:after])
            first = after
        simulator = self._workspace.job.simulator
        setting = repr((program.digest, simulator and simulator.command))
        return TestProfile(
            instructions=functions.total(),
            functions=self._for_people(dict(functions.most_common())),
            digest=hashlib.sha256(os.fsencode(setting)).hexdigest(),
        )

    def _for_people(self, by_function: dict[str, int]) -> dict[str, int]:
        if self._workspace.for_people(names := "\n".join(by_function)) == names:
            return by_function
        return {self._workspace.for_people(name): each for name, each in by_function.items()}

    def _add_stack(
        self, test: TestResult, profile: TestProfile, program: Program, trace: Trace
    ) -> None:
        frames = frames_of(program, trace)
        by_size = sorted(frames, key=frames.__getitem__)  # so the largest of namesakes stays
        profile.frames = self._for_people({program.function_at(n): frames[n] for n in by_size})
        with self._noting(lambda why: setattr(profile, "no_stack", why)):
            profile.stack, room = measure_stack(program, trace, frames, self._regions)
            if room and profile.stack > room.size:
                fault = f"its stack reached {profile.stack:,} bytes"
                fault += f", and {room.source} has {room.size:,}"
                if by_size and frames[by_size[-1]] > profile.stack / 4:  # else no frame explains it
                    largest = program.function_at(by_size[-1])
                    fault += f"; the largest frame is that of {largest}, {frames[by_size[-1]]:,}"
                test.faults.append(self._workspace.for_people(fault))

    def _explain_failure(
        self,
        test: TestResult,
        program: Program,
        trace: Trace,
        crash: int | None,
        exit_code: int | None,
    ) -> None:
        address, event = crash, "crashed"
        if address is None:
            if exit_code is None and any("time limit" in fault for fault in test.faults):
                event = "was stopped"
            elif exit_code is None or exit_code >= 0:  # QEMU aborts when a processor locks up
                return
            address = in_a_function(program, trace, trace.last)
        functions, place = [], None
        for _ in range(MAX_CALLERS):
            functions.append(program.function_at(address))
            place = line_at(self._rows(program), address, self._files)
            if place or (address := caller_of(program, trace, address)) is None:
                break
        message = f"{event} in {functions[0]}"
        if place:
            message += f", called from {functions[-1]}" * (len(functions) > 1)
            message += f" ({place[0]}:{place[1]})"
        message = self._workspace.for_people(message)
        test.faults.append(message)
        if place and event == "crashed":
            file = os.path.relpath(self._workspace.project.root / place[0])
            test.cases.append(
                Case(name="a crash", verdict="failed", message=message, file=file, line=place[1])
            )
