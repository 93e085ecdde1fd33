"""Reads which addresses a linked image occupies."""

import re
import struct
import sys
from collections.abc import Container, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from gen_ci.archives.chunks import BadArchiveError
from gen_ci.errors import InputError
from gen_ci.image.elf_file import (
    ET_DYN,
    ET_EXEC,
    ET_REL,
    MAGIC,
    SHF_ALLOC,
    SHF_EXECINSTR,
    SHF_TLS,
    SHN_COMMON,
    SHT_NOBITS,
    SHT_PROGBITS,
    ElfFile,
    Section,
    Segment,
)
from gen_ci.image.names import shown, steady

MAX_SEGMENTS = 1000

# Readers trust the offsets, sizes and links in a file, so damage shows in many ways.
_DAMAGE = (ArithmeticError, BadArchiveError, LookupError, OSError, ValueError, struct.error)
# A heap or a stack, by its section's name. `.stack_sizes` is a compiler's table for tools.
_PURPOSE = re.compile(r"heap|stack(?!_sizes)", re.IGNORECASE)
_FOR_TOOLS = (".debug", ".zdebug", ".comment", ".stab", ".note", ".xt.", ".xtensa.", ".gnu")
_PROGRAM_TYPES = (ET_EXEC, ET_DYN)  # the second is position-independent


class Span(NamedTuple):
    """Addresses that a section takes. One that start-up code copies has two spans."""

    start: int
    size: int
    alignment: int
    section: str
    section_index: int
    is_stored: bool  # the file holds its content
    is_load_copy: bool = False
    # A (COPY) or (INFO) section is not allocated: it stands for room, such as a stack, that the
    # program takes later. The linker gives several in a row the same address, and checks none.
    is_placeholder: bool = False
    is_code: bool = False

    @property
    def end(self) -> int:
        return self.start + self.size

    @property
    def purposes(self) -> set[str]:
        """Which of `heap` and `stack` its name holds."""
        return {word.lower() for word in _PURPOSE.findall(self.section)}


Symbols = dict[tuple[int, int, int], bytes]
"""Names, by the index of a symbol's section, its address and its size."""


def machine_of(path: Path) -> int | None:
    """The number of the processor that a linked program is for; None for any other file."""
    kind, machine = _type_and_machine(path)
    return machine if kind in _PROGRAM_TYPES else None


def is_object(path: Path) -> bool:
    return _type_and_machine(path)[0] == ET_REL


def _type_and_machine(path: Path) -> tuple[int, int]:
    if not path.is_file():
        return 0, 0
    with path.open("rb") as stream:
        header = stream.read(20)
    if len(header) < 20 or not header.startswith(MAGIC):
        return 0, 0
    return struct.unpack_from("<HH" if header[5] == 1 else ">HH", header, 16)


def is_host_program(path: Path) -> bool:
    """Whether it is for this machine's processor, and needs shared libraries, unlike firmware."""
    if machine_of(path) != machine_of(Path(sys.executable)):
        return False
    with opened(path) as image:
        return image.needs_libraries()


def spans(path: Path) -> list[Span]:
    """The address ranges of the image's sections, in ascending order."""
    with opened(path) as image:
        if image.type not in _PROGRAM_TYPES:
            raise InputError(f"{path} is not a linked program, so it has no addresses yet")
        if image.segment_count > MAX_SEGMENTS:
            raise InputError(f"{path} has more than {MAX_SEGMENTS:,} segments")
        found = sorted(_spans(image))
    if all(span.is_placeholder for span in found):
        raise InputError(f"{path} has no section that takes memory: is its section table stripped?")
    return found


def sized_symbols(image: ElfFile, sections: Container[int] = range(1 << 16)) -> Symbols:
    """Those in these sections that have a size. An object with several names is listed once."""
    names, rows = image.symbol_table()
    symbols: Symbols = {}
    for offset, address, size, _, index in rows:
        if size and index in sections:
            name = names[offset : names.index(0, offset)]
            place = index, offset if index == SHN_COMMON else address, size  # it has no address yet
            # The order of the table can differ between builds, and must not choose the name.
            if symbols.setdefault(place, name) > name:
                symbols[place] = name
    return symbols


def sizes_by_name(symbols: Symbols) -> dict[str, int]:
    sizes: dict[str, int] = {}
    for (_, _, size), recorded in symbols.items():
        name = steady(recorded.decode("utf-8", "replace"))
        sizes[name] = sizes.get(name, 0) + size
    return sizes


def final_runs(path: Path, stored: list[Span]) -> dict[int, int]:
    """By each section's index, how often its last byte is repeated at its end."""
    with opened(path) as image:
        contents = (
            (s.section_index, image.content(image.sections[s.section_index])) for s in stored
        )
        return {index: len(data) - len(data.rstrip(data[-1:])) for index, data in contents}


def start_of(path: Path, span: Span, length: int) -> bytes:
    """The first bytes of a stored section."""
    with opened(path) as image:
        return image.content(image.sections[span.section_index])[:length]


@contextmanager
def opened(path: Path) -> Iterator[ElfFile]:
    try:
        stream = path.open("rb")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    with stream, parsed(stream, str(path)) as image:
        yield image


@contextmanager
def parsed(stream: IO[bytes], name: str) -> Iterator[ElfFile]:
    if stream.read(len(MAGIC)) != MAGIC:
        raise InputError(f"{name} is not an ELF file")
    try:
        yield ElfFile(stream)
    except _DAMAGE as error:
        raise InputError(f"{name} is cut off or damaged: {error}") from None


def _spans(image: ElfFile) -> Iterator[Span]:
    segments = image.loaded_segments()
    if len(segments) > 1 and not any(segment.load_address for segment in segments):
        segments = []  # a linker that leaves load addresses blank; binutils reads it the same way
    for index, section in enumerate(image.sections):
        if not (index and section.size):
            continue
        name, is_stored = shown(image.name_of(section)), section.type != SHT_NOBITS
        span = Span(section.address, section.size, section.alignment, name, index, is_stored)
        span = span._replace(is_code=bool(section.flags & SHF_EXECINSTR))
        if not section.flags & SHF_ALLOC:
            is_plain = section.type in (SHT_PROGBITS, SHT_NOBITS)
            if is_plain and not name.startswith(_FOR_TOOLS) and (span.start or span.purposes):
                yield span._replace(is_stored=False, is_placeholder=True)
            continue
        if section.flags & SHF_TLS and not is_stored:
            continue  # .tbss describes each thread's block, and takes no addresses itself
        if is_stored and section.offset + section.size > image.size:
            raise ValueError(f"section {name} ends after the file does")
        yield span
        if is_stored and (address := _load_address(section, segments)) != span.start:
            yield span._replace(start=address, is_load_copy=True)


def _load_address(section: Section, segments: list[Segment]) -> int:
    for segment in segments:
        if 0 <= (offset := section.offset - segment.offset) < segment.stored_size:
            return segment.load_address + offset
    return section.address
