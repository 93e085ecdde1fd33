"""The headers of a tar file, read and written in one pass.

tarfile spends several times longer on a header than the system spends on the file behind it.
"""

import re
import struct
import sys
import zlib
from collections.abc import Iterator
from tarfile import (
    BLOCKSIZE,
    GNUTYPE_LONGLINK,
    GNUTYPE_LONGNAME,
    GNUTYPE_SPARSE,
    POSIX_MAGIC,
    XGLTYPE,
    XHDTYPE,
)
from typing import IO, NamedTuple

from gen_ci.archives.decompress import BLOCK, BadArchiveError, CutOffError

END = bytes(2 * BLOCKSIZE)
_EMPTY = bytes(BLOCKSIZE)
# The name, mode, size, time, checksum, kind, link, magic and prefix. Owners are skipped.
# The last field is spare, and holds the time's nanoseconds in the headers that are written here.
# Other programs ignore it, and it saves a second header for every file.
_FIELDS = struct.Struct("100s8s16x12s12s8sc100s8s80x155s12s")
_NANOSECONDS = b"ns="
_CHECKSUM = re.compile(rb" *([0-7]+)[ \0]*")
_LARGEST_SIZE = 8**11 - 1
_LONGEST_EXTENSION = 1 << 24
_GNU_EXTENSIONS = {GNUTYPE_LONGNAME: b"path", GNUTYPE_LONGLINK: b"linkpath"}
_EXTENSIONS = {XHDTYPE, XGLTYPE, *_GNU_EXTENSIONS}
_TEXT = sys.getfilesystemencoding(), sys.getfilesystemencodeerrors()
_SECOND = 10**9
_LATEST_TIME = 8**11 * _SECOND


class Member(NamedTuple):
    name: str
    kind: bytes  # such as tarfile.REGTYPE
    mode: int
    time: int  # of its last change, in nanoseconds
    size: int = 0
    link: str = ""


def header(member: Member) -> bytes:
    """In the pax form, which has room for any name and size."""
    name, link = member.name.encode(*_TEXT), member.link.encode(*_TEXT)
    records = _record(b"path", name) if len(name) > 100 else b""
    if len(link) > 100:
        records += _record(b"linkpath", link)
    if (size := member.size) > _LARGEST_SIZE:
        records, size = records + _record(b"size", b"%d" % size), 0
    block = _block(name, member.kind, member.mode, member.time, size, link)
    if not records:
        return block
    extension = _block(b"PaxHeader", XHDTYPE, 0o644, 0, len(records), b"")
    return extension + records + padding(len(records)) + block


def padding(size: int) -> bytes:
    return _EMPTY[: -size % BLOCKSIZE]


def _record(key: bytes, value: bytes) -> bytes:
    """It starts with its own length, those digits included."""
    rest = b" %b=%b\n" % (key, value)
    return b"%d%b" % (len(rest) + len(str(len(rest) + len(str(len(rest))))), rest)


def _block(name: bytes, kind: bytes, mode: int, time: int, size: int, link: bytes) -> bytes:
    seconds, nanoseconds = divmod(time if 0 <= time < _LATEST_TIME else 0, _SECOND)
    numbers = b"%07o" % mode, b"%011o" % size, b"%011o" % seconds
    spare = b"%b%09d" % (_NANOSECONDS, nanoseconds)
    block = _FIELDS.pack(name, *numbers, b" " * 8, kind, link, POSIX_MAGIC, b"", spare)
    return b"%b%06o\0%b" % (block[:148], _sum(block), block[155:])


def _sum(block: bytes) -> int:
    """The lower half of an Adler-32 is the sum of the bytes, as long as that is small."""
    return (zlib.adler32(block[:256], 0) & 0xFFFF) + (
        zlib.adler32(block[256:BLOCKSIZE], 0) & 0xFFFF
    )


def is_header(block: bytes) -> bool:
    """Old tar files have no magic number, so only the checksum tells."""
    if len(block) < BLOCKSIZE or not (stated := _CHECKSUM.fullmatch(block, 148, 156)):
        return False
    return int(stated[1], 8) == _sum(block) - sum(stated[0]) + 8 * ord(" ")


def members(stream: IO[bytes]) -> Iterator[tuple[Member, Iterator[bytes]]]:
    """Each member with its content, which can be read until the next member is asked for."""
    extended: dict[bytes, bytes] = {}
    has_ended = False
    while True:
        block = stream.read(BLOCKSIZE)
        if block == _EMPTY:  # another tar may follow the end mark
            has_ended = True
            continue
        if not is_header(block):
            if has_ended:
                return
            raise CutOffError if len(block) < BLOCKSIZE else BadArchiveError("it is damaged")
        has_ended = False
        try:
            member = _parse(block, extended)
            if member.kind in _EXTENSIONS:
                extended |= _extension(member, stream)
                continue
        except ValueError:
            raise BadArchiveError("one of its headers is damaged") from None
        has_more_holes = member.kind == GNUTYPE_SPARSE and block[482]
        while has_more_holes:
            has_more_holes = any(stream.read(BLOCKSIZE)[504:505])
        extended, content = {}, take(stream, member.size)
        yield member, content
        for _ in content:
            pass
        stream.read(-member.size % BLOCKSIZE)


def _parse(block: bytes, extended: dict[bytes, bytes]) -> Member:
    name, mode, size, time, _, kind, link, magic, prefix, spare = _FIELDS.unpack(block)
    name, link = name.partition(b"\0")[0], link.partition(b"\0")[0]
    if prefix[0] and magic == POSIX_MAGIC:
        name = prefix.partition(b"\0")[0] + b"/" + name
    size, time = _number(size), _number(time) * _SECOND
    if spare.startswith(_NANOSECONDS):
        time += int(spare.removeprefix(_NANOSECONDS))
    if extended and kind not in _EXTENSIONS:
        name, link = extended.get(b"path", name), extended.get(b"linkpath", link)
        size = int(extended.get(b"size", size))
        if b"mtime" in extended:
            seconds, _, fraction = extended[b"mtime"].partition(b".")
            time = int(seconds + fraction[:9].ljust(9, b"0"))
    return Member(name.decode(*_TEXT), kind, _number(mode), time, size, link.decode(*_TEXT))


def _number(field: bytes) -> int:
    if field[0] & 0x80:  # GNU's form for what has too many octal digits
        return int.from_bytes(field[1:], signed=field[0] == 0xFF)
    return int(field.strip(b" \0") or b"0", 8)


def _extension(member: Member, stream: IO[bytes]) -> dict[bytes, bytes]:
    """The fields that this member sets for the next one."""
    if not 0 <= member.size <= _LONGEST_EXTENSION:
        raise ValueError
    text = stream.read(member.size + -member.size % BLOCKSIZE)[: member.size]
    if len(text) < member.size:
        raise CutOffError
    if key := _GNU_EXTENSIONS.get(member.kind):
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
