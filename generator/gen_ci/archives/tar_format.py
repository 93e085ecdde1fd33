"""A tar file as a stream of members. tarfile reads and writes each header.

`TarFile` itself would take a damaged or missing header for the end, and keeps only microseconds.
"""

import os
import tarfile
from collections.abc import Iterator
from decimal import Decimal
from functools import cache, lru_cache
from tarfile import BLOCKSIZE, DIRTYPE, GNUTYPE_SPARSE, LNKTYPE, REGTYPE, SYMTYPE, TarInfo

from gen_ci.archives.chunks import BadArchiveError, Cursor, CutOffError, drain
from gen_ci.archives.member import Member
from gen_ci.archives.sparse import expanded

END = bytes(2 * BLOCKSIZE)
_LONGEST_EXTENSION = 1 << 24
_WITHOUT_CONTENT = (DIRTYPE, LNKTYPE, SYMTYPE)  # whatever size some packers give them
_GNU_EXTENSIONS = {tarfile.GNUTYPE_LONGNAME: b"path", tarfile.GNUTYPE_LONGLINK: b"linkpath"}
_EXTENSIONS = {tarfile.XHDTYPE, tarfile.SOLARIS_XHDTYPE, tarfile.XGLTYPE, *_GNU_EXTENSIONS}


def header(member: Member) -> bytes:
    """GNU's form has room for any name and size, and a pax header before it for any time."""
    info = TarInfo(member.name)
    info.type, info.mode, info.size = member.kind, member.mode, member.size or 0
    info.linkname, info.mtime = member.link, member.time // 10**9
    field = f" mtime={Decimal(member.time).scaleb(-9):f}\n".encode()
    size = 2 + len(field)  # a record starts with its own size
    pax = _pax_header(size) + (b"%d%b" % (size, field)).ljust(BLOCKSIZE, b"\0")
    return pax + info.tobuf(tarfile.GNU_FORMAT)


@cache
def _pax_header(size: int) -> bytes:
    info = TarInfo("PaxHeader")
    info.type, info.size = tarfile.XHDTYPE, size
    return info.tobuf(tarfile.USTAR_FORMAT)


def padding(size: int) -> bytes:
    return bytes(-size % BLOCKSIZE)


def is_header(block: bytes) -> bool:
    return _parse(block[:BLOCKSIZE]) is not None


def tar_members(cursor: Cursor, *, past_end_mark: bool = False) -> Iterator[Member]:
    """The cursor is left at whatever follows the tar.

    What follows the end mark may be another tar, or stale bytes that only look like one.
    """
    fields: dict[bytes, bytes] = {}
    has_ended = False
    while True:
        block = cursor.read(BLOCKSIZE)
        if not (info := _parse(block)):
            if block.count(0) == BLOCKSIZE:  # the end mark is two of these
                if has_ended and not past_end_mark:
                    return None
                has_ended = True
                continue
            if has_ended:
                return cursor.step_back(len(block))
            raise CutOffError if len(block) < BLOCKSIZE else BadArchiveError("it is damaged")
        has_ended = False
        try:
            if info.type in _EXTENSIONS:
                fields |= _extension(info, cursor)
                continue
            size = 0 if info.type in _WITHOUT_CONTENT else int(fields.get(b"size", info.size))
            member = stored = _member(info, fields, size, cursor)
            if info.type == GNUTYPE_SPARSE or b"GNU.sparse." in b"".join(fields):
                member = expanded(stored, block, fields, cursor)
        except ValueError:
            raise BadArchiveError("one of its headers is damaged") from None
        yield member
        drain(stored.content)
        cursor.read(-size % BLOCKSIZE)
        fields = {}


@lru_cache(maxsize=4)  # the pax header of every member may be the same
def _parse(block: bytes) -> TarInfo | None:
    try:
        info = TarInfo.frombuf(block, tarfile.ENCODING, "surrogateescape")
    except tarfile.HeaderError:
        return None
    if block.startswith(tarfile.GNU_MAGIC, 257):  # tarfile takes this form's times for a folder
        info.name = os.fsdecode(block[:100].partition(b"\0")[0])
    return info


def _member(info: TarInfo, fields: dict[bytes, bytes], size: int, cursor: Cursor) -> Member:
    name = os.fsdecode(fields.get(b"path") or info.name)
    link = os.fsdecode(fields.get(b"linkpath") or info.linkname)
    seconds, _, fraction = fields.get(b"mtime", b"%d" % info.mtime).partition(b".")
    time = int(seconds + fraction[:9].ljust(9, b"0"))
    is_file = info.isreg() or info.type == b"D"  # the folder of an incremental backup has content
    kind = (DIRTYPE if name.endswith("/") else REGTYPE) if is_file else info.type
    return Member(name, size, cursor.take(size), kind, info.mode, time, link)


def _extension(info: TarInfo, cursor: Cursor) -> dict[bytes, bytes]:
    """The fields that this header sets for the next member."""
    if not 0 <= info.size <= _LONGEST_EXTENSION:
        raise ValueError
    if len(text := cursor.read(info.size)) < info.size:
        raise CutOffError
    cursor.read(-info.size % BLOCKSIZE)
    if key := _GNU_EXTENSIONS.get(info.type):
        return {key: text.partition(b"\0")[0]}
    fields: dict[bytes, bytes] = {}
    start = 0
    while start < len(text):
        space = text.index(b" ", start)
        if (end := start + int(text[start:space])) <= space:
            raise ValueError
        key, _, fields[key] = text[space + 1 : end - 1].partition(b"=")
        if key in (b"GNU.sparse.offset", b"GNU.sparse.numbytes"):  # the oldest form of a map
            fields[b"GNU.sparse.map"] = fields.get(b"GNU.sparse.map", b"") + b"," + fields[key]
        start = end
    return fields
