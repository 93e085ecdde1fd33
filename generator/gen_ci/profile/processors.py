"""The few kinds of instruction that a profile must recognise, for each processor."""

from collections.abc import Iterator
from enum import Enum, auto


class Effect(Enum):
    STACK_STORE = auto()  # its address starts from the stack pointer
    STACK_SWITCH = auto()  # it takes up another stack, as a scheduler does
    STACK_MOVE = auto()  # it copies a register to the stack pointer, which alloca does too
    FRAME_EXIT = auto()  # such a copy from the frame pointer, or from the stack pointer itself
    STACK_GROWTH = auto()  # it takes a register from the stack pointer, as alloca does
    IF_THEN = auto()  # it makes the next few instructions conditional
    DIRECT_JUMP = auto()  # a jump, branch or call whose target is a part of the instruction
    READS_CAUSE = auto()  # it asks why, or from where, a trap was taken
    ENDS_TRAP = auto()


# An instruction's bits as its manual draws them, the highest first. A dot stands for any bit.
# Thumb's long instructions are two such halves, of which the first is on the right.
_CORTEX_M = {
    Effect.STACK_STORE: (
        "1011010. ........",  # push
        "10010... ........",  # str
        "1110100. ...01101",  # push.w, stm, strd
        "11111000 ...01101",  # str.w, strh.w, strb.w
        "1110110. ...01101",  # vpush, vstr
    ),
    Effect.STACK_SWITCH: (
        "10001000 00001001 11110011 1000....",  # msr psp
        "1101.... ........ 11111000 .101....",  # ldr sp
    ),
    Effect.STACK_MOVE: ("01000110 1....101", "10001000 00001000 11110011 1000...."),  # mov, msr msp
    Effect.FRAME_EXIT: ("01000110 10111101",),  # mov sp, r7
    Effect.STACK_GROWTH: ("0...1101 ........ 11101011 10101101",),  # sub.w sp, sp
    Effect.IF_THEN: tuple(f"10111111 ....{mask}" for mask in ("1000", ".100", "..10", "...1")),
}
_RISC_V = {
    Effect.STACK_STORE: (
        "00010 ... ..... 0100.11",  # sb to sd, fsw, fsd
        "1.. ........... 10",  # c.swsp and its kin, among others that never store
    ),
    Effect.STACK_SWITCH: (
        "01. 00010 0000011",  # lw sp, ld sp
        "01. . 00010 ..... 10",  # c.lwsp sp, c.ldsp sp
        "001 00010 1110011",  # csrrw sp
    ),
    Effect.STACK_MOVE: ("1000 00010 ..... 10", "000000000000 ..... 000 00010 0010011"),  # mv sp
    Effect.STACK_GROWTH: ("0100000 ..... 00010 000 00010 0110011",),  # sub sp, sp
    Effect.DIRECT_JUMP: ("1101111", "1100011", "101 ........... 01", "11. ........... 01"),
    Effect.READS_CAUSE: (
        "00.1 0100 0001 00000 010 ..... 1110011",  # csrr mepc or sepc
        "00.1 0100 0010 00000 010 ..... 1110011",  # csrr mcause or scause
    ),
    Effect.ENDS_TRAP: ("00.1 0000 0010 00000 000 00000 1110011",),  # mret, sret
}
_XTENSA = {
    Effect.STACK_STORE: ("01.. 0001 .... 0010", "0001 .... 1001"),  # s8i to s32i, s32i.n
    Effect.STACK_SWITCH: ("0010 .... 0001 0010", "0001 1000"),  # l32i a1, l32i.n a1
    Effect.STACK_MOVE: ("0000 .... 0001 1101",),  # mov.n a1
    Effect.FRAME_EXIT: ("0000 0001 0001 1101", "0000 1111 0001 1101"),  # from a1 or a15
    Effect.STACK_GROWTH: (  # sub a1, a1, but not of a9, with which gcc makes a large fixed frame
        *(f"11000000 0001 0001 {register} 0000" for register in ("0...", "1000", "101.", "11..")),
        "00000000 0001 .... 0001 0000",  # movsp a1
    ),
    Effect.DIRECT_JUMP: ("0101", "011.", "1... 1100"),  # calls, jumps and branches, beqz.n, bnez.n
    Effect.READS_CAUSE: ("00000011 11101000 .... 0000", "00000011 10110001 .... 0000"),  # rsr
    Effect.ENDS_TRAP: ("00000000 0011 .... 000. 0000",),  # rfe, rfi and their kin
}


class Processor:
    def __init__(self, patterns: dict[Effect, tuple[str, ...]]) -> None:
        self._patterns = [
            (effect, *_bits(each)) for effect in patterns for each in patterns[effect]
        ]

    def effects(self, code: bytes) -> Iterator[Effect]:
        """`code` is the four bytes that start with an instruction."""
        word = int.from_bytes(code, "little")
        return (effect for effect, mask, bits in self._patterns if word & mask == bits)


def if_then_size(code: bytes) -> int:
    """The bytes of the `it` that starts `code`, and of the instructions that it governs."""
    size, mask = 2, code[0] & 0xF
    while mask:
        is_long = code[size + 1 : size + 2] >= b"\xe8"
        size, mask = size + (4 if is_long else 2), mask << 1 & 0xF
    return size


def _bits(pattern: str) -> tuple[int, int]:
    pattern = pattern.replace(" ", "")
    return int(pattern.replace("0", "1").replace(".", "0"), 2), int(pattern.replace(".", "0"), 2)


CORTEX_M, RISC_V, XTENSA = map(Processor, (_CORTEX_M, _RISC_V, _XTENSA))
