"""Reads DWARF's line table, versions 2 to 5. pyelftools takes ten times as long."""

import posixpath
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

Row = tuple[int, int, str, int, bool]
"""Its first address, its end, the file, the line, and whether a statement starts there."""

_PATH, _DIRECTORY = 1, 2  # what a field of a file's entry holds
_STRING, _STRP, _LINE_STRP, _UDATA, _BLOCK = 0x08, 0x0E, 0x1F, 0x0F, 0x09  # in which form
_SIZE_OF_FORM = {0x0B: 1, 0x05: 2, 0x06: 4, 0x07: 8, 0x1E: 16}

_EXTENDED, _COPY, _ADVANCE_PC, _ADVANCE_LINE, _SET_FILE, _SET_COLUMN, _NEGATE_STATEMENT = range(7)
_CONST_ADD_PC, _FIXED_ADVANCE_PC = 8, 9
_END_SEQUENCE, _SET_ADDRESS = 1, 2


class Sections(NamedTuple):
    lines: bytes
    line_strings: bytes
    strings: bytes
    order: Literal["little", "big"]


def rows(sections: Sections, is_code: Callable[[int], bool]) -> Iterator[Row]:
    """The linker keeps the rows of code that it dropped; `is_code` knows their first address."""
    position = 0
    while position < len(sections.lines):
        table = _Table(sections, position)
        for sequence in table.sequences():
            if is_code(sequence[0][0]):
                for (start, file, line, starts), after in pairwise(sequence):
                    if line:
                        yield start, after[0], table.files[file], line, starts
        position = table.end


class _Table:
    """The table of one source file and its headers."""

    def __init__(self, sections: Sections, position: int) -> None:
        self._sections, self._data, self._position = sections, sections.lines, position
        self._offset_size, length = 4, self._number(4)
        if length == 0xFFFFFFFF:
            self._offset_size, length = 8, self._number(8)
        self.end = self._position + length
        if not 2 <= (version := self._number(2)) <= 5:
            raise ValueError(f"it has version {version}")
        self._position += 2 * (version >= 5)  # the sizes of an address and of a segment
        self._start = self._number(self._offset_size) + self._position
        self._step = self._number(1)
        self._position += version >= 4  # operations in an instruction
        self._starts_statements = bool(self._number(1))
        self._line_base = (self._number(1) ^ 0x80) - 0x80
        self._line_range, self._first_special = self._number(1), self._number(1)
        self._operands = [0, *(self._number(1) for _ in range(self._first_special - 1))]
        self.files = self._files() if version >= 5 else self._files_before_version_5()

    def sequences(self) -> Iterator[list[tuple[int, int, int, bool]]]:
        """Each ends with the address after its code. This loop is all of the reader's time."""
        data, position, end, step = self._data, self._start, self.end, self._step
        first_special, order = self._first_special, self._sections.order
        specials = [divmod(code - first_special, self._line_range) for code in range(256)]
        advances = [(steps * step, self._line_base + lines) for steps, lines in specials]
        address, file, line, starts = 0, 1, 1, self._starts_statements
        sequence: list[tuple[int, int, int, bool]] = []
        while position < end:
            code = data[position]
            position += 1
            if code >= first_special:
                by_bytes, by_lines = advances[code]
                address += by_bytes
                line += by_lines
                sequence.append((address, file, line, starts))
            elif code == _SET_COLUMN:
                while data[position] > 0x7F:
                    position += 1
                position += 1
            elif code == _COPY:
                sequence.append((address, file, line, starts))
            elif code == _FIXED_ADVANCE_PC:
                address += int.from_bytes(data[position : position + 2], order)
                position += 2
            elif code == _ADVANCE_LINE:
                value, after = leb128(data, position)
                line += value - (1 << 7 * (after - position)) if data[after - 1] & 0x40 else value
                position = after
            elif code == _NEGATE_STATEMENT:
                starts = not starts
            elif code == _SET_FILE:
                file, position = leb128(data, position)
            elif code == _EXTENDED:
                length, position = leb128(data, position)
                if data[position] == _SET_ADDRESS:
                    address = int.from_bytes(data[position + 1 : position + length], order)
                elif data[position] == _END_SEQUENCE:
                    yield [*sequence, (address, file, 0, False)]
                    address, file, line, starts, sequence = 0, 1, 1, self._starts_statements, []
                position += length
            elif code == _ADVANCE_PC:
                value, position = leb128(data, position)
                address += value * step
            elif code == _CONST_ADD_PC:
                address += advances[255][0]
            else:
                for _ in range(self._operands[code]):
                    position = leb128(data, position)[1]

    def _files(self) -> list[str]:
        folders = [str(entry[_PATH]) for entry in self._entries()]
        folders[1:] = [posixpath.join(folders[0], folder) for folder in folders[1:]]
        return [
            posixpath.join(folders[int(entry.get(_DIRECTORY, 0))], str(entry[_PATH]))
            for entry in self._entries()
        ]

    def _files_before_version_5(self) -> list[str]:
        folders, files = ["", *iter(self._text, "")], [""]
        for name in iter(self._text, ""):
            folder, _time, _size = self._varying(), self._varying(), self._varying()
            files.append(posixpath.join(folders[folder], name))
        return files

    def _entries(self) -> list[dict[int, str | int]]:
        fields = [(self._varying(), self._varying()) for _ in range(self._number(1))]
        count = self._varying()
        return [{field: self._value(form) for field, form in fields} for _ in range(count)]

    def _value(self, form: int) -> str | int:
        if form in (_STRP, _LINE_STRP):
            strings = self._sections.strings if form == _STRP else self._sections.line_strings
            start = self._number(self._offset_size)
            return strings[start : strings.index(0, start)].decode(errors="surrogateescape")
        if form == _STRING:
            return self._text()
        if form == _UDATA:
            return self._varying()
        return self._number(self._varying() if form == _BLOCK else _SIZE_OF_FORM[form])

    def _number(self, size: int) -> int:
        self._position += size
        if self._position > len(self._data):
            raise ValueError("it is cut off")
        bytes_ = self._data[self._position - size : self._position]
        return int.from_bytes(bytes_, self._sections.order)

    def _varying(self) -> int:
        value, self._position = leb128(self._data, self._position)
        return value

    def _text(self) -> str:
        start, self._position = self._position, self._data.index(0, self._position) + 1
        return self._data[start : self._position - 1].decode(errors="surrogateescape")


def leb128(data: bytes, position: int) -> tuple[int, int]:
    """A number with seven bits to a byte, and the position after it."""
    value = shift = 0
    while (byte := data[position]) > 0x7F:
        value |= (byte & 0x7F) << shift
        shift += 7
        position += 1
    return value | byte << shift, position + 1
