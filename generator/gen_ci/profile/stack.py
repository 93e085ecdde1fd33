"""How deep a run's stack went.

QEMU before 9.0 shows a plugin no register, so the depth comes from the addresses of stores.
"""

from collections.abc import Mapping
from typing import NamedTuple

from gen_ci.matrix.cores import Region
from gen_ci.profile.plugin import CannotProfileError
from gen_ci.profile.processors import Kind
from gen_ci.profile.program import Program
from gen_ci.profile.trace import Trace

WORD = 4
UNUSED_TOP = 256  # the first store lands this close to the stack's top, or closer


class Room(NamedTuple):
    size: int
    source: str


class Stack(NamedTuple):
    peak: int
    room: Room | None


def frames_of(program: Program, trace: Trace) -> dict[int, int]:
    """The largest frame that each function really took, by the function's address."""
    frames: dict[int, int] = {}
    for address in program.frames.keys() & trace.addresses:
        start = program.start_of_function(address)
        frames[start] = max(frames.get(start, 0), program.frames[address])
    return frames


def measure_stack(
    program: Program, trace: Trace, frames: dict[int, int], regions: Mapping[str, Region]
) -> Stack:
    if not program.processor:
        raise CannotProfileError("a stack is measured only on Cortex-M, RISC-V and Xtensa")
    if not (stores := trace.stores_among(program.instructions[Kind.STACK_STORE])):
        raise CannotProfileError("it never stored to a stack")
    deepest, highest = min(each[0] for each in stores), max(each[1] for each in stores)
    ends = *program.stack_symbols, *(span.end for span in program.spans if "stack" in span.purposes)
    top = min((end for end in ends if 0 < end - highest <= UNUSED_TOP), default=highest + WORD)
    room = _room(program, top, regions)
    is_in_room = room and top - deepest <= room.size
    for kind in (Kind.STACK_SWITCH,) if is_in_room else (Kind.STACK_SWITCH, Kind.STACK_MOVE):
        if function := _switching_function(program, trace, kind):
            raise CannotProfileError(f"it may have several stacks, since {function} switches")

    # A function that calls no other may fill an array through a pointer, below all those stores.
    if any(program.function_at(start) == "main" for start in frames):
        floor = _lowest_frame(program, stores, frames)
    else:
        floor = top - room.size if room else deepest
        if trace.first_written(floor) == floor < deepest:
            raise CannotProfileError("it paints or overflows its whole stack; `-g` tells which")
    data = (span.end for span in program.spans if span.end <= deepest and not span.purposes)
    floor = max(floor, *data, 0)
    if (written := trace.first_written(floor)) > floor:  # or else start-up code has painted it
        deepest = min(deepest, written)
    return Stack(max(top - deepest, *frames.values(), 0), room)


def _lowest_frame(
    program: Program, stores: list[tuple[int, int, int]], frames: dict[int, int]
) -> int:
    """An address below every frame. A function's first store is at or under its frame's top."""
    first = {program.start_of_function(address): lowest for lowest, _, address in stores[::-1]}
    lowest = min(address - frames.get(start, 0) for start, address in first.items())
    return lowest - max((frames[start] for start in frames.keys() - first), default=0) - WORD


def _switching_function(program: Program, trace: Trace, kind: Kind) -> str | None:
    """Start-up code sets the first stack, and longjmp goes back up the same one."""
    for instruction in trace.among(program.instructions[kind]):
        name = program.function_at(instruction.address)
        is_start_up = program.start_of_function(instruction.address) == program.entry
        if not (is_start_up or "longjmp" in name):
            return name
    return None


def _room(program: Program, top: int, regions: Mapping[str, Region]) -> Room | None:
    sections = [span for span in program.spans if span.purposes == {"stack"}]
    reserves = [
        Room(region.reserve["stack"], f"the `reserve` of region {name}")
        for name, region in regions.items()
        if "stack" in region.reserve and 0 < top - region.origin <= region.size
    ]
    if holding := next((span for span in sections if span.start < top <= span.end), None):
        return min([Room(top - holding.start, f"section {holding.section}"), *reserves])
    # Such a section only makes the linker leave room, and so does a reserve, in addition.
    elsewhere = [Room(span.size, f"section {span.section}") for span in sections]
    return max([*reserves, *elsewhere], default=None)
