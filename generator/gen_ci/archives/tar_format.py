"""A tar file as a stream of members. tarfile reads and writes each header.

`TarFile` itself would take a damaged or missing header for the end, and the guard must not.
"""

import os
import tarfile
from collections.abc import Iterator
from decimal import Decimal
from tarfile import BLOCKSIZE, TarInfo
from typing import IO, NamedTuple

from gen_ci.archives.decompress import BLOCK, BadArchiveError, CutOffError

END = bytes(2 * BLOCKSIZE)
_TEXT = "utf-8", "surrogateescape"  # so that any bytes come back as they were
_SECOND = 10**9
_LONGEST_EXTENSION = 1 << 24
_GNU_EXTENSIONS = {tarfile.GNUTYPE_LONGNAME: b"path", tarfile.GNUTYPE_LONGLINK: b"linkpath"}
_EXTENSIONS = {tarfile.XHDTYPE, tarfile.XGLTYPE, *_GNU_EXTENSIONS}


class Member(NamedTuple):
    name: str
    kind: bytes  # such as tarfile.REGTYPE
    mode: int
    time: int  # of its last change, in nanoseconds
    size: int = 0
    link: str = ""


def header(member: Member) -> bytes:
    """In the pax form, which has room for any name, size and time."""
    info = TarInfo(os.fsencode(member.name).decode(*_TEXT))
    info.type, info.mode, info.size = member.kind, member.mode, member.size
    info.linkname, info.mtime = os.fsencode(member.link).decode(*_TEXT), member.time // _SECOND
    info.pax_headers = {"mtime": f"{Decimal(member.time) / _SECOND:f}"}
    return info.tobuf(tarfile.PAX_FORMAT, *_TEXT)


def padding(size: int) -> bytes:
    return bytes(-size % BLOCKSIZE)


def is_header(block: bytes) -> bool:
    return _parse(block[:BLOCKSIZE]) is not None


def members(stream: IO[bytes]) -> Iterator[tuple[Member, Iterator[bytes]]]:
    """Each member with its content, which can be read until the next member is asked for."""
    extended: dict[bytes, bytes] = {}
    has_ended = False
    while True:
        block = stream.read(BLOCKSIZE)
        if block.count(0) == BLOCKSIZE:  # another tar may follow the end mark
            has_ended = True
            continue
        if not (info := _parse(block)):
            if has_ended:
                return
            raise CutOffError if len(block) < BLOCKSIZE else BadArchiveError("it is damaged")
        has_ended = False
        try:
            if info.type in _EXTENSIONS:
                extended |= _extension(info, stream)
                continue
            member = _member(info, extended)
        except ValueError:
            raise BadArchiveError("one of its headers is damaged") from None
        has_more_holes = info.type == tarfile.GNUTYPE_SPARSE and block[482]
        while has_more_holes:
            has_more_holes = any(stream.read(BLOCKSIZE)[504:505])
        extended, content = {}, take(stream, member.size)
        yield member, content
        for _ in content:
            pass
        stream.read(-member.size % BLOCKSIZE)


def _parse(block: bytes) -> TarInfo | None:
    try:
        return TarInfo.frombuf(block, *_TEXT)
    except tarfile.HeaderError:
        return None


def _member(info: TarInfo, extended: dict[bytes, bytes]) -> Member:
    name = os.fsdecode(extended.get(b"path") or info.name.encode(*_TEXT))
    link = os.fsdecode(extended.get(b"linkpath") or info.linkname.encode(*_TEXT))
    seconds, _, fraction = extended.get(b"mtime", b"%d" % info.mtime).partition(b".")
    time = int(seconds + fraction[:9].ljust(9, b"0"))
    return Member(name, info.type, info.mode, time, int(extended.get(b"size", info.size)), link)


def _extension(info: TarInfo, stream: IO[bytes]) -> dict[bytes, bytes]:
    """The fields that this header sets for the next member."""
    if not 0 <= info.size <= _LONGEST_EXTENSION:
        raise ValueError
    text = b"".join(take(stream, info.size))
    stream.read(-info.size % BLOCKSIZE)
    if key := _GNU_EXTENSIONS.get(info.type):
        return {key: text.partition(b"\0")[0]}
    fields, start = {}, 0
    while start < len(text):
        space = text.index(b" ", start)
        if (end := start + int(text[start:space])) <= space:
            raise ValueError
        key, _, fields[key] = text[space + 1 : end - 1].partition(b"=")
        start = end
    return fields


def take(stream: IO[bytes], size: int) -> Iterator[bytes]:
    """Exactly so many bytes."""
    while size > 0:
        if not (chunk := stream.read(min(size, BLOCK))):
            raise CutOffError
        size -= len(chunk)
        yield chunk
