"""The members of a zip from any system. zipfile alone drops modes, and turns links into files."""

import os
import stat
import time
import zipfile
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import PurePosixPath
from tarfile import DIRTYPE, REGTYPE, SYMTYPE

from gen_ci.archives.decompress import BLOCK, BadArchiveError
from gen_ci.archives.modes import PROGRAM_STARTS
from gen_ci.archives.tar_format import Member

_UNIX_SYSTEMS = (3, 19)
_IS_ENCRYPTED, _HAS_UTF8_NAME = 0x1, 0x800
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)


def zip_members(archive: zipfile.ZipFile) -> Iterator[tuple[Member, Iterator[bytes]]]:
    now = time.time_ns()  # a zip's own times have no time zone
    for info in archive.infolist():
        _check(info)
        text, mode = _name(info), info.external_attr >> 16
        path = PurePosixPath(text)
        if path.parts[:1] in ((), ("__MACOSX",)):  # the top itself, or the Finder's notes
            continue
        with archive.open(info) as stream:
            start = stream.read(4096)
            if stat.S_ISLNK(mode):
                member = Member(str(path), SYMTYPE, 0o777, now, link=os.fsdecode(start))
            elif text.endswith("/") or stat.S_ISDIR(mode):
                member = Member(str(path), DIRTYPE, 0o755, now)
            else:
                usual = 0o755 if start.startswith(PROGRAM_STARTS) else 0o644
                member = Member(str(path), REGTYPE, mode & 0o755 or usual, now, info.file_size)
            yield member, chain([start], iter(partial(stream.read, BLOCK), b""))


def _name(member: zipfile.ZipInfo) -> str:
    if member.create_system not in _UNIX_SYSTEMS:
        return member.filename.replace("\\", "/")
    if member.flag_bits & _HAS_UTF8_NAME:
        return member.filename
    # Unix tools store the name's own bytes, which zipfile has read as DOS text.
    return os.fsdecode(member.orig_filename.encode("cp437"))


def _check(member: zipfile.ZipInfo) -> None:
    if member.header_offset < 0:  # zipfile would raise a misleading OSError
        raise zipfile.BadZipFile("a member starts before the file does")
    if member.flag_bits & _IS_ENCRYPTED:
        raise BadArchiveError("it is encrypted: pack it again without a password")
    if member.compress_type not in _METHODS:
        method = "Deflate64" if member.compress_type == 9 else member.compress_type
        raise BadArchiveError(
            f"it uses the zip method {method}, which gen-ci does not read: pack it again as a .tgz"
        )
