"""Measures code that is not linked yet: an object, or each member of a static library."""

import io
import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from gen_ci.archives.chunks import BadArchiveError, Cursor, chunks_of
from gen_ci.archives.containers import AR_START, AR_TABLES, THIN_AR_START, ar_members
from gen_ci.errors import InputError
from gen_ci.image import elf
from gen_ci.image.elf_file import MAGIC, SHF_ALLOC, SHN_COMMON
from gen_ci.results.images import ImageResult, SectionResult
from gen_ci.system.text import printable

_BITCODE = b"BC\xc0\xde"


class EmptyLibraryError(InputError):
    """It has nothing to measure, as when a configuration leaves out all of its code."""


def is_library(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(len(AR_START)) in (AR_START, THIN_AR_START)


def measure_unlinked(file: Path, name: str, core: str) -> ImageResult:
    """Its sections have names such as `fs.o .text`, and no addresses."""
    sections: Counter[str] = Counter()
    symbols: Counter[str] = Counter()
    for member, content in _objects(file) if is_library(file) else [("", file.read_bytes())]:
        if not content.startswith((MAGIC, _BITCODE)):
            continue  # such as a list of symbols
        label = f"{member} in {name}" if member else name
        in_sections, its_symbols = _sizes(content, label)
        sections.update({f"{member} {key}".lstrip(): size for key, size in in_sections.items()})
        symbols.update(its_symbols)
    if not sections:
        raise EmptyLibraryError(f"{name} holds no ELF object that takes memory")
    listed = [SectionResult(name=key, address=0, size=size) for key, size in sections.items()]
    return ImageResult(
        name=name, core=core, regions=[], faults=[], sections=listed, symbols=symbols
    )


def _sizes(content: bytes, label: str) -> tuple[Counter[str], dict[str, int]]:
    """Of an object's sections, and of its symbols."""
    no_code = InputError(
        f"{label} has no machine code to measure yet: add -ffat-lto-objects, or drop -flto"
    )
    if content.startswith(_BITCODE):
        raise no_code
    sections: Counter[str] = Counter()
    with elf.parsed(io.BytesIO(content), label) as image:
        for section in image.sections:
            if section.flags & SHF_ALLOC and section.size:
                # -ffunction-sections gives each function one, such as .text.main.
                kind = re.sub(r"(?<=\w)\..*", "", image.name_of(section))
                sections[printable(kind)] += section.size
        symbols = elf.sized_symbols(image)
    if b"__gnu_lto_slim" in symbols.values():
        raise no_code
    if common := sum(size for index, _, size in symbols if index == SHN_COMMON):
        sections[".bss"] += common
    return sections, elf.sizes_by_name(symbols)


def _objects(file: Path) -> Iterator[tuple[str, bytes]]:
    """In the forms of GNU and BSD. A thin library only names files that lie beside it."""
    try:
        with file.open("rb") as stream:
            is_thin = stream.peek().startswith(THIN_AR_START)
            members = ar_members(Cursor(chunks_of(stream)))
            contents = [(os.fsencode(each.name), b"".join(each.content)) for each in members]
    except BadArchiveError:
        raise InputError(f"{file} is cut off or damaged") from None
    long_names, nested = dict(contents).get(b"//", b""), set()
    for name, content in (each for each in contents if each[0] not in AR_TABLES):
        if offset := re.fullmatch(rb"/(\d+)(:\d+)? */?", name):
            name = long_names[int(offset[1]) :].partition(b"\n")[0]
        elif re.fullmatch(rb"#1/\d+", name):
            name, content = content[: int(name[3:])], content[int(name[3:]) :]
        path = file.parent / os.fsdecode(name.rstrip(b"/\0"))
        if offset and offset[2]:  # a thin library names another once for each of its members
            nested.add(path)
        else:
            yield printable(path.name), path.read_bytes() if is_thin else content
    for library in sorted(nested):
        yield from _objects(library)
