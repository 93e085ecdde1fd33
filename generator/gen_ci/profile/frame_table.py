"""Reads the sizes of functions' stack frames from DWARF's `.debug_frame`."""

import struct
from collections.abc import Callable, Iterator

from gen_ci.profile.line_table import leb128

_COMMON_ENTRY = 0xFFFFFFFF
_ADVANCE, _SAVED_AT = 1, 2  # in a rule's two highest bits
_DEF_CFA, _DEF_CFA_OFFSET = 0x0C, 0x0E
_ADVANCE_BYTES = {0x02: 1, 0x03: 2, 0x04: 4}
_OPERANDS = {0x00: 0, 0x05: 2, 0x06: 1, 0x07: 1, 0x08: 1, 0x09: 2, 0x0A: 0, 0x0B: 0, 0x0D: 1}
_OPERANDS |= {0x11: 2, 0x14: 2, 0x2E: 1}


def frame_sizes(
    table: bytes, address_size: int, is_code: Callable[[int], bool]
) -> Iterator[tuple[int, int]]:
    """Each address from which a function holds that many bytes. `table` is little-endian."""
    position, steps = 0, {}
    while position < len(table):
        length, common = struct.unpack_from("<II", table, position)
        body = table[position + 8 : position + 4 + length]
        if common == _COMMON_ENTRY:
            after_name = body.index(0, 1) + 1 + 2 * (body[0] >= 4)
            steps[position] = leb128(body, after_name)[0]
        elif is_code(start := int.from_bytes(body[:address_size], "little")):
            yield start, 0
            yield from _of_a_function(body[2 * address_size :], start, steps[common])
        position += 4 + length


def _of_a_function(rules: bytes, address: int, step: int) -> Iterator[tuple[int, int]]:
    position = 0
    while position < len(rules):
        code = rules[position]
        position += 1
        if code >> 6 == _ADVANCE:
            address += (code & 0x3F) * step
        elif size := _ADVANCE_BYTES.get(code):
            address += int.from_bytes(rules[position : position + size], "little") * step
            position += size
        elif code in (_DEF_CFA, _DEF_CFA_OFFSET):
            if code == _DEF_CFA:
                position = leb128(rules, position)[1]  # a register
            frame, position = leb128(rules, position)
            yield address, frame
        elif code >> 6 or code in _OPERANDS:
            for _ in range(_OPERANDS.get(code, code >> 6 == _SAVED_AT)):
                position = leb128(rules, position)[1]
        else:  # such as an expression, which gives no fixed size
            return
