"""The tables of an ELF file. pyelftools takes seconds for what a large image has in them."""

import struct
from collections.abc import Iterator
from functools import cached_property
from operator import itemgetter
from typing import IO, Any, NamedTuple

from gen_ci.archives.chunks import BLOCK
from gen_ci.archives.decompress import decompressed, inflated

MAGIC = b"\x7fELF"
# The names are those of the specification.
ET_REL, ET_EXEC, ET_DYN = 1, 2, 3
EM_ARM, EM_XTENSA, EM_RISCV = 40, 94, 243
SHT_PROGBITS, SHT_SYMTAB, SHT_DYNAMIC, SHT_NOBITS = 1, 2, 6, 8
SHF_ALLOC, SHF_EXECINSTR, SHF_TLS, SHF_COMPRESSED = 0x2, 0x4, 0x400, 0x800
SHN_COMMON, SHN_XINDEX = 0xFFF2, 0xFFFF
PT_LOAD = DT_NEEDED = ELFCOMPRESS_ZLIB = 1
_ZDEBUG_START, _ZDEBUG_HEADER = b"ZLIB\0", 12  # GNU's older form of a compressed section


class Section(NamedTuple):
    name_offset: int
    type: int
    flags: int
    address: int
    offset: int
    size: int
    link: int
    alignment: int


class Segment(NamedTuple):
    type: int
    offset: int
    load_address: int
    stored_size: int


SymbolRow = tuple[int, int, int, int, int]
"""The offset of its name, its address, its size, its `st_info`, and the index of its section."""


class ElfFile:
    """Damage shows as a ValueError, a LookupError or a struct.error."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self.size = stream, stream.seek(0, 2)
        width, order = self._read(4, 2)
        if not {width, order} <= {1, 2}:
            raise ValueError("it has no known word size or byte order")
        self.address_size, self.is_little_endian = 4 * width, order == 1
        [header] = self._table("HH4xNNN8xH2xHH", 16, 1)
        self.type, self.machine, self.entry, self._segments_at, at = header[:5]
        self.segment_count, count, self._names_index = header[5:]
        layout = "IINNNNI4xN" + "x" * self.address_size
        if at:  # the first section holds each number that is too large for the header
            first = Section(*next(self._table(layout, at, 1)))
            count = count or first.size
            self._names_index = first.link if self._names_index == SHN_XINDEX else self._names_index
        self.sections = list(map(Section._make, self._table(layout, at, count if at else 0)))

    def name_of(self, section: Section) -> str:
        end = self._section_names.index(b"\0", section.name_offset)
        return self._section_names[section.name_offset : end].decode(errors="replace")

    def content(self, section: Section) -> bytes:
        chunks = self.uncompressed(section) if section.flags & SHF_COMPRESSED else None
        return b"".join(chunks) if chunks else self._read(section.offset, section.size)

    def content_named(self, name: str) -> bytes:
        stored = (each for each in self.sections if each.type != SHT_NOBITS)
        return next((self.content(each) for each in stored if self.name_of(each) == name), b"")

    def uncompressed(self, section: Section) -> Iterator[bytes] | None:
        """As much as the file has of a compressed section, such as those of `-gz`."""

        def chunks(header_size: int) -> Iterator[bytes]:
            start, end = section.offset + header_size, min(section.offset + section.size, self.size)
            return (self._read(at, min(BLOCK, end - at)) for at in range(start, end, BLOCK))

        if section.flags & SHF_ALLOC or section.offset + _ZDEBUG_HEADER > self.size:
            return None
        if section.flags & SHF_COMPRESSED:
            [(method,)], data = self._table("I", section.offset, 1), chunks(3 * self.address_size)
            is_zlib = method == ELFCOMPRESS_ZLIB
            return inflated(data) if is_zlib else decompressed(next(data, b""), data)
        is_zdebug = self._read(section.offset, len(_ZDEBUG_START)) == _ZDEBUG_START
        return inflated(chunks(_ZDEBUG_HEADER)) if is_zdebug else None

    def loaded_segments(self) -> list[Segment]:
        layout = "II4xII12x" if self.address_size == 4 else "I4xQ8xQQ16x"
        segments = map(Segment._make, self._table(layout, self._segments_at, self.segment_count))
        return [each for each in segments if each.type == PT_LOAD]

    def needs_libraries(self) -> bool:
        tables = (self.content(each) for each in self.sections if each.type == SHT_DYNAMIC)
        return any(tag == DT_NEEDED for table in tables for tag, _ in self._rows("NN", table))

    def symbol_table(self) -> tuple[bytes, Iterator[SymbolRow]]:
        """The names, each of which ends with a zero, and the rows."""
        if not (table := next((each for each in self.sections if each.type == SHT_SYMTAB), None)):
            return b"", iter(())
        names, content = self.content(self.sections[table.link]), self.content(table)
        if self.address_size == 4:
            return names, self._rows("IIIBxH", content)
        return names, map(itemgetter(0, 3, 4, 1, 2), self._rows("IBxHQQ", content))

    @cached_property
    def _section_names(self) -> bytes:
        return self.content(self.sections[self._names_index])

    def _table(self, layout: str, offset: int, count: int) -> Iterator[Any]:
        return self._rows(layout, self._read(offset, count * struct.calcsize(self._format(layout))))

    def _rows(self, layout: str, content: bytes) -> Iterator[Any]:
        return struct.iter_unpack(self._format(layout), content)

    def _format(self, layout: str) -> str:
        """In a layout, `N` stands for a number of the size of an address."""
        order = "<" if self.is_little_endian else ">"
        return order + layout.replace("N", "I" if self.address_size == 4 else "Q")

    def _read(self, offset: int, size: int) -> bytes:
        if offset + size > self.size:
            raise ValueError("a part of it ends after the file does")
        self._stream.seek(offset)
        return self._stream.read(size)
