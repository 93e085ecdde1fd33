"""Unpacking a zip from any system. zipfile alone drops modes, and turns links into files."""

import os
import shutil
import stat
import zipfile
from pathlib import Path, PurePosixPath

from gen_ci.archives.decompress import BLOCK, BadArchiveError
from gen_ci.archives.modes import mark_if_program

_UNIX_SYSTEMS = (3, 19)
_IS_ENCRYPTED, _HAS_UTF8_NAME = 0x1, 0x800
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)


def unzip(archive: zipfile.ZipFile, folder: Path) -> None:
    links = {}
    try:
        for member in archive.infolist():
            text, mode = _name(member), member.external_attr >> 16
            name = PurePosixPath(text)
            _check(member, name)
            if name.parts[:1] == ("__MACOSX",):  # the Finder's notes, in a copy of every folder
                continue
            if stat.S_ISLNK(mode):
                with archive.open(member) as target:
                    links[name] = os.fsdecode(target.read(4096))
            elif text.endswith("/") or stat.S_ISDIR(mode):
                (folder / name).mkdir(parents=True, exist_ok=True)
            else:
                _extract(archive, member, folder / name, mode & 0o755)
        for name in links:  # all folders first, so that nothing is ever made through a link
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        for name, text in links.items():
            (folder / name).symlink_to(text)
    except (FileExistsError, IsADirectoryError, NotADirectoryError):
        raise BadArchiveError(f"its member {str(name)!r} clashes with another") from None


def _name(member: zipfile.ZipInfo) -> str:
    if member.create_system not in _UNIX_SYSTEMS:
        return member.filename.replace("\\", "/")
    if member.flag_bits & _HAS_UTF8_NAME:
        return member.filename
    # Unix tools store the name's own bytes, which zipfile has read as DOS text.
    return os.fsdecode(member.orig_filename.encode("cp437"))


def _check(member: zipfile.ZipInfo, name: PurePosixPath) -> None:
    if member.header_offset < 0:  # zipfile would raise a misleading OSError
        raise zipfile.BadZipFile("a member starts before the file does")
    if name.is_absolute() or ".." in name.parts:
        raise BadArchiveError(f"its member {member.filename!r} leads outside")
    if member.flag_bits & _IS_ENCRYPTED:
        raise BadArchiveError("it is encrypted: pack it again without a password")
    if member.compress_type not in _METHODS:
        method = "Deflate64" if member.compress_type == 9 else member.compress_type
        raise BadArchiveError(
            f"it uses the zip method {method}, which gen-ci does not read: pack it again as a .tgz"
        )


def _extract(archive: zipfile.ZipFile, member: zipfile.ZipInfo, path: Path, mode: int) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)  # an earlier member of that name may be read-only
    with archive.open(member) as content, path.open("xb") as file:
        shutil.copyfileobj(content, file, BLOCK)
    if mode:
        path.chmod(mode)
    else:
        mark_if_program(str(path))
