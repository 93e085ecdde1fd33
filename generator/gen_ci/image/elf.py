"""Reads which addresses a linked image occupies."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from elftools.common.exceptions import ELFError
from elftools.construct import ConstructError
from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from gen_ci.errors import InputError

MAX_SEGMENTS = 1000

# pyelftools trusts the offsets, sizes and links that it reads, so damage shows in many ways.
_DAMAGE = (
    *(ELFError, ConstructError, ArithmeticError, AssertionError, AttributeError),
    *(LookupError, OSError, RecursionError, TypeError, ValueError),
)


class Span(NamedTuple):
    """Addresses that a section takes. One that start-up code copies has two spans."""

    start: int
    size: int
    alignment: int
    section: str
    section_index: int
    is_load_copy: bool

    @property
    def end(self) -> int:
        return self.start + self.size


class Symbol(NamedTuple):
    size: int
    name: str
    section_index: int


def spans(path: Path) -> list[Span]:
    """The address ranges of the image's sections, in ascending order."""
    with _image(path) as image:
        if image["e_type"] not in ("ET_EXEC", "ET_DYN"):
            raise InputError(f"{path} is not a linked program, so it has no addresses yet")
        if image.num_segments() > MAX_SEGMENTS:
            raise InputError(f"{path} has more than {MAX_SEGMENTS:,} segments")
        found = sorted(_spans(image, os.fstat(image.stream.fileno()).st_size))
    if not found:
        raise InputError(f"{path} has no section that takes memory: is its section table stripped?")
    return found


def symbols(path: Path) -> list[Symbol]:
    """The symbols that have a size. An object with several names is listed once."""
    with _image(path) as image:
        table = next(image.iter_sections("SHT_SYMTAB"), None)
        if not isinstance(table, SymbolTableSection):
            return []
        if table["sh_entsize"] != image.structs.Elf_Sym.sizeof():
            raise ValueError("its symbols have the wrong size")
        by_place = {
            (each["st_shndx"], each["st_value"], each["st_size"]): each.name
            for each in table.iter_symbols()
            if each["st_size"]
        }
    return [Symbol(size, name, index) for (index, _, size), name in by_place.items()]


@contextmanager
def _image(path: Path) -> Iterator[ELFFile]:
    try:
        stream = path.open("rb")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    with stream:
        if stream.read(4) != b"\x7fELF":
            raise InputError(f"{path} is not an ELF file")
        try:
            yield ELFFile(stream)
        except _DAMAGE as error:
            raise InputError(f"{path} is cut off or damaged: {error}") from None


def _spans(image: ELFFile, file_size: int) -> Iterator[Span]:
    segments = [segment.header for segment in image.iter_segments("PT_LOAD")]
    if len(segments) > 1 and not any(segment.p_paddr for segment in segments):
        segments = []  # a linker that leaves load addresses blank; binutils reads it the same way
    for index, section in enumerate(image.iter_sections()):
        header = section.header
        is_stored = header.sh_type != "SHT_NOBITS"
        if not (header.sh_flags & SH_FLAGS.SHF_ALLOC and header.sh_size):
            continue
        if header.sh_flags & SH_FLAGS.SHF_TLS and not is_stored:
            continue  # .tbss describes each thread's block, and takes no addresses itself
        if is_stored and header.sh_offset + header.sh_size > file_size:
            raise ValueError(f"section {section.name} ends after the file does")
        span = Span(header.sh_addr, header.sh_size, header.sh_addralign, section.name, index, False)
        yield span
        if is_stored and (address := _load_address(header, segments)) != span.start:
            yield span._replace(start=address, is_load_copy=True)


def _load_address(section: Any, segments: list[Any]) -> int:
    for segment in segments:
        if 0 <= (offset := section.sh_offset - segment.p_offset) < segment.p_filesz:
            return int(segment.p_paddr + offset)
    return int(section.sh_addr)
