"""How deep a run's stack went.

QEMU before 9.0 shows a plugin no register, so the depth comes from the addresses of stores.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from gen_ci.matrix.cores import Region
from gen_ci.profile.plugin import CannotProfileError
from gen_ci.profile.processors import Effect
from gen_ci.profile.program import Program
from gen_ci.profile.trace import Trace

WORD = 4
UNUSED_TOP = 256  # the first store lands this close to the stack's top, or closer
LARGEST_FRAME = 1 << 24  # a store that is further below the stack goes to a device or another RAM

_ALLOCATOR = re.compile("sbrk|alloc", re.IGNORECASE)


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
    if not (stores := trace.stores_among(program.instructions[Effect.STACK_STORE])):
        raise CannotProfileError("it never stored to a stack")
    deepest, highest = min(each[0] for each in stores), max(each[1] for each in stores)
    ends = *program.stack_symbols, *(span.end for span in program.spans if "stack" in span.purposes)
    top = min((end for end in ends if 0 < end - highest <= UNUSED_TOP), default=highest + WORD)
    room = _room(program, top, regions)
    data_ends = [span.end for span in program.spans if span.end < top and not span.purposes]
    switches = _functions_with(program, trace, program.instructions[Effect.STACK_SWITCH])
    moves = program.instructions[Effect.STACK_MOVE] - program.instructions[Effect.FRAME_EXIT]
    if not (room and top - deepest <= room.size):  # it overflows, or has gone to another stack
        is_in_data = deepest < max(data_ends, default=0)
        movers = _functions_with(program, trace, moves)
        switches += (start for start in movers if is_in_data or not frames.get(start))
    if switches:
        function = program.function_at(switches[0])
        raise CannotProfileError(f"it may have several stacks, since {function} switches")

    # A function that calls no other may fill an array through a pointer, below all those stores.
    if any(program.function_at(start) == "main" for start in frames):
        floor = _lowest_frame(program, stores, frames)
    else:
        floor = top - room.size if room else deepest
        if trace.first_written(floor) == floor < deepest:
            raise CannotProfileError("it paints or overflows its whole stack; `-g` tells which")
    floor = max(floor, *data_ends, 0)
    if (written := trace.first_written(floor)) > floor:  # or else start-up code has painted it
        deepest = min(deepest, written)
    has_overflowed = room and top - deepest > room.size
    growers = _functions_with(program, trace, moves | program.instructions[Effect.STACK_GROWTH])
    if growers and not has_overflowed:
        deepest = min(deepest, _lowest_write(program, trace, top, room, growers))
    return Stack(max(top - deepest, *frames.values(), 0), room)


def _lowest_write(
    program: Program, trace: Trace, top: int, room: Room | None, growers: list[int]
) -> int:
    """No table gives the size of a variable-length array, so all free RAM may be stack."""
    others = (span for span in program.spans if span.purposes != {"stack"})
    floor = max(top - LARGEST_FRAME, *(span.end for span in others if span.end < top), 0)
    names = map(program.function_at, set(map(program.start_of_function, trace.addresses)))
    has_heap = any(map(_ALLOCATOR.search, names))
    if has_heap and room:
        floor = max(floor, top - room.size)
    floor += -floor % WORD  # the data's last word may be only partly its own
    if (written := trace.first_written(floor)) == floor:
        # Paint stops at the floor. A store of such a function that went on past it is an overflow.
        own = {each for each in trace.addresses if program.start_of_function(each) in growers}
        stores = trace.stores_among(own)
        written = min((low for low, high, _ in stores if low < floor <= high < top), default=floor)
    if written == floor or (has_heap and not room):
        raise CannotProfileError(
            f"the frame of {program.function_at(growers[0])} varies in size, "
            "and cannot be told from the heap or from a painted stack"
        )
    return written


def _lowest_frame(
    program: Program, stores: list[tuple[int, int, int]], frames: dict[int, int]
) -> int:
    """An address below every frame. A function's first store is at or under its frame's top."""
    first = {program.start_of_function(address): lowest for lowest, _, address in stores[::-1]}
    lowest = min(address - frames.get(start, 0) for start, address in first.items())
    return lowest - max((frames[start] for start in frames.keys() - first), default=0) - WORD


def _functions_with(program: Program, trace: Trace, instructions: set[int]) -> list[int]:
    """But for start-up code, which sets the first stack, and longjmp, which goes back up it."""
    starts = {program.start_of_function(each.address) for each in trace.among(instructions)}
    others = sorted(starts - {program.entry})
    return [start for start in others if "longjmp" not in program.function_at(start)]


def has_reserve(regions: Mapping[str, Region]) -> bool:
    return any("stack" in region.reserve for region in regions.values())


def _room(program: Program, top: int, regions: Mapping[str, Region]) -> Room | None:
    sections = [span for span in program.spans if span.purposes == {"stack"}]
    reserves = [
        Room(region.reserve["stack"], f"the `reserve` of region {name}")
        for name, region in regions.items()
        if "stack" in region.reserve and 0 < top - region.origin <= region.size
    ]
    if holding := next((span for span in sections if span.start < top <= span.end), None):
        return min([Room(top - holding.start, f"section {holding.section}"), *reserves])
    # Such a section only makes the linker leave room, and is often a library's default.
    elsewhere = [Room(span.size, f"section {span.section}") for span in sections]
    return max(reserves or elsewhere, default=None)
