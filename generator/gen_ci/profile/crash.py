"""Finds the instruction at which a failed run took a fault."""

from gen_ci.profile.processors import Effect
from gen_ci.profile.program import NO_FUNCTION, Program
from gen_ci.profile.trace import Instruction, Trace

LONGEST_INSTRUCTION = 4
MAX_STEPS = 10_000  # back through blocks, which may form a loop


def crash_address(program: Program, trace: Trace) -> int | None:
    """None unless a trap handler ran, and the program never went on from there."""
    find = _before_a_fault_handler if program.fault_handlers else _before_a_trap_handler
    address = find(program, trace)
    return None if address is None else in_a_function(program, trace, address)


def in_a_function(program: Program, trace: Trace, address: int) -> int:
    """After a jump to nowhere, the fault lies with the jump."""
    for _ in range(MAX_STEPS):
        if program.function_at(address) != NO_FUNCTION or not (stray := trace.at(address)):
            break
        address = stray.first_came_from
    return address


def caller_of(program: Program, trace: Trace, address: int) -> int | None:
    """Where the function at `address` was last called."""
    start = program.start_of_function(address)
    entry = trace.at(start)
    return (
        entry.came_from if entry and program.start_of_function(entry.came_from) != start else None
    )


def _before_a_fault_handler(program: Program, trace: Trace) -> int | None:
    """A Cortex-M has handlers for faults alone."""
    entered = [each for each in trace.among(program.fault_handlers) if _starts_block(each)]
    if not (handler := min(entered, key=lambda each: each.entered_at, default=None)):
        return None
    address = handler.first_came_from
    # A test of a handler may fault on purpose, and resume there or at the next instruction.
    resumed = trace.among({address, address + 2, address + 4})
    if any(_starts_block(each) and each.entered_at > handler.entered_at for each in resumed):
        return None
    return address


def _before_a_trap_handler(program: Program, trace: Trace) -> int | None:
    """Here one handler takes interrupts too. It gives itself away by asking for the cause."""
    returns = trace.among(program.instructions[Effect.ENDS_TRAP])
    last_return = max((each.entered_at for each in returns), default=-1)
    asking = trace.among(program.instructions[Effect.READS_CAUSE])
    unanswered = [each for each in asking if each.entered_at > last_return]
    block = min(unanswered, key=lambda each: each.entered_at, default=None)
    for _ in range(MAX_STEPS):
        if not (block and (before := trace.at(block.came_from))):
            break
        runs_on = 0 < block.block_start - before.address <= LONGEST_INSTRUCTION
        if not (runs_on or before.address in program.instructions[Effect.DIRECT_JUMP]):
            # An interrupt comes between two blocks, and only a fault inside one.
            return before.address if before.cut_short or not returns else None
        block = before
    return None


def _starts_block(instruction: Instruction) -> bool:
    return instruction.block_start == instruction.address
