"""The members of a zip from any system. zipfile alone drops modes, and turns links into files."""

import lzma
import os
import stat
import time
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from tarfile import DIRTYPE, REGTYPE, SYMTYPE

from gen_ci.archives.chunks import BadArchiveError, as_file, chunks_of
from gen_ci.archives.member import Member
from gen_ci.archives.modes import PROGRAM_STARTS

_UNIX_SYSTEMS = (3, 19)
_IS_ENCRYPTED, _HAS_UTF8_NAME = 0x1, 0x800
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError)


def zip_members(chunks: Iterator[bytes], folder: str | None = None) -> Iterator[Member]:
    """Its index is at its end, so a large zip is first written to a file in `folder`."""
    now = time.time_ns()  # a zip's own times have no time zone
    with as_file(chunks, folder) as file, _explained(), zipfile.ZipFile(file) as archive:
        for info in archive.infolist():
            name, mode, rest = _name(info), info.external_attr >> 16, _content(archive, info)
            start, link = next(rest, b""), ""
            if stat.S_ISLNK(mode):
                kind, link = SYMTYPE, os.fsdecode(start)
            elif name.endswith("/") or stat.S_ISDIR(mode):
                kind, mode = DIRTYPE, 0o755
            else:
                usual = 0o755 if start.startswith(PROGRAM_STARTS) else 0o644
                kind, mode = REGTYPE, stat.S_IMODE(mode) or usual
            yield Member(name, info.file_size, chain([start], rest), kind, mode, now, link)


def _name(info: zipfile.ZipInfo) -> str:
    if info.create_system not in _UNIX_SYSTEMS:
        return info.filename.replace("\\", "/")
    if info.flag_bits & _HAS_UTF8_NAME:
        return info.filename
    # Unix tools store the name's own bytes, which zipfile has read as DOS text.
    return os.fsdecode(info.orig_filename.encode("cp437"))


def _content(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Iterator[bytes]:
    if info.header_offset < 0:  # zipfile would raise a misleading OSError
        raise BadArchiveError("it is damaged (a member starts before the file does)")
    if info.flag_bits & _IS_ENCRYPTED:
        raise BadArchiveError("it is encrypted: pack it again without a password")
    if info.compress_type not in _METHODS:
        method = "Deflate64" if info.compress_type == 9 else info.compress_type
        raise BadArchiveError(
            f"it uses the zip method {method}, which gen-ci does not read: pack it again as a .tgz"
        )
    with _explained(), archive.open(info) as stream:
        yield from chunks_of(stream)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, OSError) as error:
        if isinstance(error, OSError) and error.errno:  # that of bz2 has no number
            raise
        raise BadArchiveError(f"it is damaged ({error})") from None
