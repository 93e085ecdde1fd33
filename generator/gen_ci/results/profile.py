"""What QEMU saw of a job's tests."""

from collections.abc import Iterable, Mapping
from itertools import islice

from pydantic import Field, field_serializer

from gen_ci.results.record import Record

COVERAGE_FILE = "coverage.info"
SAVED_FUNCTIONS = 50
UNREPEATABLE = "its count differs from run to run, as that of a loop that waits for a clock does"

LineRuns = dict[str, dict[int, int | None]]
"""How often each line ran, by its file's path from the root. None if only a part of it may have."""


class TestProfile(Record):
    instructions: int
    functions: dict[str, int]
    """The instructions of each, without those of its callees. The busiest comes first."""
    digest: str
    """The same for two runs of the same code on the same simulator."""
    unsteady: str = ""
    """Why another run would give other figures."""
    stack: int | None = None
    """The observed peak, in bytes."""
    no_stack: str = ""
    """Why there is none."""
    frames: dict[str, int] = Field(default={}, exclude=True)
    """The bytes of stack that each function took for itself."""

    @field_serializer("functions")
    def _busiest(self, functions: dict[str, int]) -> dict[str, int]:
        return dict(islice(functions.items(), SAVED_FUNCTIONS))


class JobProfile(Record):
    lines: LineRuns = {}
    no_lines: str = ""
    """Why there are none."""
    changed: dict[str, list[int]] = {}
    """Those of `lines` that the change touched."""

    def note_changed(self, changed: Mapping[str, set[int]]) -> None:
        for file in sorted(changed.keys() & self.lines.keys()):
            self.changed[file] = sorted(changed[file].intersection(self.lines[file]))


def added_up(parts: Iterable[LineRuns]) -> LineRuns:
    """A line never ran only if every part that has it says so."""
    total: LineRuns = {}
    for part in parts:
        for file, lines in part.items():
            known = total.setdefault(file, {})
            for line, runs in lines.items():
                earlier = known.get(line, 0)
                is_unsure = earlier is None or runs is None
                known[line] = (earlier or 0) + (runs or 0) or (None if is_unsure else 0)
    return total


def lcov(lines: LineRuns) -> bytes:
    text: list[str] = []
    for file in sorted(lines):
        judged = sorted((line, runs) for line, runs in lines[file].items() if runs is not None)
        if judged:
            text += "TN:", f"SF:{file}", *(f"DA:{line},{runs}" for line, runs in judged)
            hit = sum(runs > 0 for _, runs in judged)
            text += f"LF:{len(judged)}", f"LH:{hit}", "end_of_record"
    return "".join(f"{line}\n" for line in text).encode()
