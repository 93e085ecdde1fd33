"""Reads which addresses a linked image occupies."""

import re
import struct
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

from elftools.common.exceptions import ELFError
from elftools.construct import ConstructError
from elftools.elf.constants import SH_FLAGS, SHN_INDICES
from elftools.elf.dynamic import DynamicSection
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from gen_ci.errors import InputError

MAGIC = b"\x7fELF"
MAX_SEGMENTS = 1000

# pyelftools trusts the offsets, sizes and links that it reads, so damage shows in many ways.
_DAMAGE = (
    *(ELFError, ConstructError, ArithmeticError, AssertionError, AttributeError),
    *(LookupError, OSError, RecursionError, TypeError, ValueError, struct.error, zlib.error),
)


# A heap or a stack, by its section's name. `.stack_sizes` is a compiler's table for tools.
_PURPOSE = re.compile(r"heap|stack(?!_sizes)", re.IGNORECASE)
_FOR_TOOLS = (".debug", ".zdebug", ".comment", ".stab", ".note", ".xt.", ".xtensa.", ".gnu")
_OBJECT_TYPE = 1  # ET_REL
_PROGRAM_TYPES = (2, 3)  # ET_EXEC, and ET_DYN for one that is position-independent
_SYMBOL_LAYOUT = {32: "III2xH", 64: "I2xHQQ"}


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


class Symbol(NamedTuple):
    size: int
    name: str
    section_index: int


def machine_of(path: Path) -> int | None:
    """The number of the processor that a linked program is for; None for any other file."""
    kind, machine = _type_and_machine(path)
    return machine if kind in _PROGRAM_TYPES else None


def is_object(path: Path) -> bool:
    return _type_and_machine(path)[0] == _OBJECT_TYPE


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
    with _image(path) as image:
        tables = (each for each in image.iter_sections() if isinstance(each, DynamicSection))
        return any(next(table.iter_tags("DT_NEEDED"), None) for table in tables)


def spans(path: Path) -> list[Span]:
    """The address ranges of the image's sections, in ascending order."""
    with _image(path) as image:
        if image["e_type"] not in ("ET_EXEC", "ET_DYN"):
            raise InputError(f"{path} is not a linked program, so it has no addresses yet")
        if image.num_segments() > MAX_SEGMENTS:
            raise InputError(f"{path} has more than {MAX_SEGMENTS:,} segments")
        found = sorted(_spans(image))
    if all(span.is_placeholder for span in found):
        raise InputError(f"{path} has no section that takes memory: is its section table stripped?")
    return found


def symbols(path: Path) -> list[Symbol]:
    with _image(path) as image:
        return symbols_of(image)


def symbols_of(image: ELFFile) -> list[Symbol]:
    """The symbols that have a size. An object with several names is listed once."""
    table = next(image.iter_sections("SHT_SYMTAB"), None)
    if not isinstance(table, SymbolTableSection):
        return []
    if any(
        each["sh_offset"] + each["sh_size"] > image.stream_len
        for each in (table, table.stringtable)
    ):
        raise ValueError("its symbols end after the file does")
    # pyelftools takes seconds to parse a large table entry by entry.
    layout = ("<" if image.little_endian else ">") + _SYMBOL_LAYOUT[image.elfclass]
    names = table.stringtable.data()
    by_place: dict[tuple[int, int, int], bytes] = {}
    for offset, *fields in struct.iter_unpack(layout, table.data()):
        address, size, index = fields if image.elfclass == 32 else (*fields[1:], fields[0])
        if size:
            name = names[offset : names.index(b"\0", offset)]
            # A common symbol has no address yet.
            place = index, offset if index == SHN_INDICES.SHN_COMMON else address, size
            # The order of the table can differ between builds, and must not choose the name.
            by_place[place] = min(name, by_place.get(place, name))
    return [
        Symbol(size, _shown(name.decode(errors="replace")), index)
        for (index, _, size), name in by_place.items()
    ]


def final_runs(path: Path, stored: list[Span]) -> dict[int, int]:
    """By each section's index, how often its last byte is repeated at its end."""
    with _image(path) as image:
        contents = ((s.section_index, image.get_section(s.section_index).data()) for s in stored)
        return {index: len(data) - len(data.rstrip(data[-1:])) for index, data in contents}


def start_of(path: Path, span: Span, length: int) -> bytes:
    """The first bytes of a stored section."""
    with _image(path) as image:
        return bytes(image.get_section(span.section_index).data()[:length])


def _shown(name: str) -> str:
    return name if name.isprintable() else ascii(name)


@contextmanager
def _image(path: Path) -> Iterator[ELFFile]:
    try:
        stream = path.open("rb")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    with stream, parsed(stream, str(path)) as image:
        yield image


@contextmanager
def parsed(stream: IO[bytes], name: str) -> Iterator[ELFFile]:
    if stream.read(len(MAGIC)) != MAGIC:
        raise InputError(f"{name} is not an ELF file")
    try:
        yield ELFFile(stream)
    except _DAMAGE as error:
        raise InputError(f"{name} is cut off or damaged: {error}") from None


def _spans(image: ELFFile) -> Iterator[Span]:
    segments = [segment.header for segment in image.iter_segments("PT_LOAD")]
    if len(segments) > 1 and not any(segment.p_paddr for segment in segments):
        segments = []  # a linker that leaves load addresses blank; binutils reads it the same way
    for index, section in enumerate(image.iter_sections()):
        header = section.header
        is_stored = header.sh_type != "SHT_NOBITS"
        name = _shown(section.name)
        span = Span(header.sh_addr, header.sh_size, header.sh_addralign, name, index, is_stored)
        span = span._replace(is_code=bool(header.sh_flags & SH_FLAGS.SHF_EXECINSTR))
        if not span.size:
            continue
        if not header.sh_flags & SH_FLAGS.SHF_ALLOC:
            is_plain = header.sh_type in ("SHT_PROGBITS", "SHT_NOBITS")
            if is_plain and not name.startswith(_FOR_TOOLS) and (span.start or span.purposes):
                yield span._replace(is_stored=False, is_placeholder=True)
            continue
        if header.sh_flags & SH_FLAGS.SHF_TLS and not is_stored:
            continue  # .tbss describes each thread's block, and takes no addresses itself
        if is_stored and header.sh_offset + header.sh_size > image.stream_len:
            raise ValueError(f"section {name} ends after the file does")
        yield span
        if is_stored and (address := _load_address(header, segments)) != span.start:
            yield span._replace(start=address, is_load_copy=True)


def _load_address(section: Any, segments: list[Any]) -> int:
    for segment in segments:
        if 0 <= (offset := section.sh_offset - segment.p_offset) < segment.p_filesz:
            return int(segment.p_paddr + offset)
    return int(section.sh_addr)
