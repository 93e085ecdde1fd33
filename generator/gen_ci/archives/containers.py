"""What lies directly inside an archive or a compressed file, whatever its name."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from gen_ci.archives.chunks import BLOCK, BadArchiveError, Cursor, CutOffError, drain
from gen_ci.archives.decompress import decompressed, is_compressed
from gen_ci.archives.member import Member
from gen_ci.archives.tar_format import is_header, tar_members
from gen_ci.archives.zip_format import zip_members

AR_START, THIN_AR_START = b"!<arch>\n", b"!<thin>\n"
AR_TABLES = (b"/", b"//", b"/SYM64/")  # of symbols, and of long names
_MAGICS = {
    "zip": rb"(?:#![^\n]*\n|PK00|PK\x07\x08)?PK\x03\x04",
    "ar": AR_START,
    "cpio": rb"07070[12][0-9A-Fa-f]{104}",
    "7z": rb"7z\xbc\xaf\x27\x1c",
    "cab": rb"MSCF\0\0\0\0",
    "compress": rb"\x1f\x9d\x90[\x20-\x7e]",
    "lz4": rb"\x04\x22\x4d\x18|\x02\x21\x4c\x18",
    "lzip": rb"LZIP\x01",
    "lzop": rb"\x89LZO\0",
    "rar": rb"Rar!\x1a\x07",
    "rpm": rb"\xed\xab\xee\xdb",
}
_ANY_MAGIC = re.compile(b"|".join(b"(%b)" % magic for magic in _MAGICS.values()))


def format_of(start: bytes) -> str | None:
    """None for a plain file. `start` is what `peek` gives."""
    if is_header(start):
        return "tar"
    if found := _ANY_MAGIC.match(start):
        assert found.lastindex
        return list(_MAGICS)[found.lastindex - 1]
    return "compressed" if is_compressed(start) else None


def members_of(kind: str, chunks: Iterator[bytes]) -> Iterator[Member]:
    """`chunks` is the whole file, and the first of them is what `format_of` saw."""
    if kind == "compressed":
        yield Member("", None, decompressed(next(chunks), chunks))
    elif kind == "zip":
        yield from zip_members(chunks)
    elif read := {"ar": ar_members, "cpio": _cpio_members, "tar": _tars_members}.get(kind):
        yield from read(cursor := Cursor(chunks))
        # More may follow, as an initramfs has its compressed files behind a plain cpio.
        rest = cursor.rest()
        if start := next(filter(None, (chunk.lstrip(b"\0") for chunk in rest)), None):
            yield Member("", None, chain([start], rest))
    else:
        raise BadArchiveError(f"it is in the {kind} format, which gen-ci does not read")


def ar_members(cursor: Cursor) -> Iterator[Member]:
    """Of a static library or a Debian package. Each name is as its header has it."""
    is_thin = cursor.read(len(AR_START)) == THIN_AR_START
    while header := cursor.read(60):
        if len(header) < 60:
            raise CutOffError
        name, size = header[:16].rstrip(), _number(header[48:58], 10)
        if is_thin and name not in AR_TABLES:  # it only names a file that lies beside it
            size = 0
        yield from _member(name, size, cursor)
        cursor.read(size % 2)


def _tars_members(cursor: Cursor) -> Iterator[Member]:
    """Tars in a row are one archive to `tar --ignore-zeros`."""
    return tar_members(cursor, past_end_mark=True)


def _cpio_members(cursor: Cursor) -> Iterator[Member]:
    while len(header := cursor.read(110)) == 110:
        size, name_size = _number(header[54:62], 16), _number(header[94:102], 16)
        name = cursor.read(min(name_size, BLOCK)).rstrip(b"\0")
        if name == b"TRAILER!!!":
            return
        cursor.read(-(110 + name_size) % 4)
        yield from _member(name, size, cursor)
        cursor.read(-size % 4)


def _number(field: bytes, base: int) -> int:
    with suppress(ValueError):
        if (number := int(field, base)) >= 0:
            return number
    raise BadArchiveError("one of its headers is damaged")


def _member(name: bytes, size: int, cursor: Cursor) -> Iterator[Member]:
    yield (member := Member(os.fsdecode(name), size, cursor.take(size)))
    drain(member.content)
