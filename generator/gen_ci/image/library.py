"""Measures code that is not linked yet: an object, or each member of a static library."""

import io
import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from elftools.elf.constants import SH_FLAGS, SHN_INDICES

from gen_ci.errors import InputError
from gen_ci.image import elf
from gen_ci.image.names import steady
from gen_ci.results.images import ImageResult, SectionResult
from gen_ci.system.text import printable

_ARCHIVE, _THIN_ARCHIVE = b"!<arch>\n", b"!<thin>\n"
_HEADER_BYTES = 60
_BITCODE = b"BC\xc0\xde"


class EmptyLibraryError(InputError):
    """It has nothing to measure, as when a configuration leaves out all of its code."""


def is_library(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(len(_ARCHIVE)) in (_ARCHIVE, _THIN_ARCHIVE)


def measure_unlinked(file: Path, name: str, core: str) -> ImageResult:
    """Its sections have names such as `fs.o .text`, and no addresses."""
    sections: Counter[str] = Counter()
    symbols: Counter[str] = Counter()
    for member, content in _members(file) if is_library(file) else [("", file.read_bytes())]:
        if not content.startswith((elf.MAGIC, _BITCODE)):
            continue  # such as a list of symbols
        label = f"{member} in {name}" if member else name
        for section, size, symbol in _parts(content, label):
            if section:
                sections[f"{member} {section}".lstrip()] += size
            if symbol:
                symbols[steady(symbol)] += size
    if not sections:
        raise EmptyLibraryError(f"{name} holds no ELF object that takes memory")
    listed = [SectionResult(name=key, address=0, size=size) for key, size in sections.items()]
    return ImageResult(
        name=name, core=core, regions=[], faults=[], sections=listed, symbols=symbols
    )


def _parts(content: bytes, label: str) -> Iterator[tuple[str, int, str]]:
    """Each size in an object, with the section or the symbol or both to which it adds."""
    no_code = InputError(
        f"{label} has no machine code to measure yet: add -ffat-lto-objects, or drop -flto"
    )
    if content.startswith(_BITCODE):
        raise no_code
    with elf.parsed(io.BytesIO(content), label) as image:
        for section in image.iter_sections():
            if section["sh_flags"] & SH_FLAGS.SHF_ALLOC and section["sh_size"]:
                # -ffunction-sections gives each function one, such as .text.main.
                kind = re.sub(r"(?<=\w)\..*", "", section.name)
                yield printable(kind), section["sh_size"], ""
        for size, symbol, index in elf.symbols_of(image):
            if symbol == "__gnu_lto_slim":
                raise no_code
            yield ".bss" * (index == SHN_INDICES.SHN_COMMON), size, symbol


def _members(file: Path) -> Iterator[tuple[str, bytes]]:
    """In the forms of GNU and BSD. A thin archive only names files that lie beside it."""
    long_names, nested = b"", set()
    with file.open("rb") as stream:
        is_thin = stream.read(len(_ARCHIVE)) == _THIN_ARCHIVE
        while header := stream.read(_HEADER_BYTES):
            name, digits = header[:16].rstrip(), header[48:58].strip()
            size = int(digits) if digits.isdigit() else -1
            is_index = name in (b"/", b"//", b"/SYM64/")
            stored = size if is_index or not is_thin else 0
            if size < 0 or stream.tell() + stored > file.stat().st_size:
                raise InputError(f"{file} is cut off or damaged")
            content = stream.read(stored + stored % 2)[:stored]
            if name == b"//":
                long_names = content
            elif offset := re.fullmatch(rb"/(\d+)(:\d+)? */?", name):
                name = long_names[int(offset[1]) :].partition(b"\n")[0]
                if offset[2]:  # a thin archive names another archive once for each of its members
                    nested.add(file.parent / os.fsdecode(name.rstrip(b"/")))
                    continue
            elif re.fullmatch(rb"#1/\d+", name):
                name, content = content[: int(name[3:])], content[int(name[3:]) :]
            if not is_index:
                path = Path(name.rstrip(b"/\0").decode(errors="replace"))
                yield (
                    printable(path.name),
                    (file.parent / path).read_bytes() if is_thin else content,
                )
    for archive in sorted(nested):
        yield from _members(archive)
