"""Archives made from a mapping of names to members. Plain text or bytes is an ordinary file."""

import gzip
import hashlib
import io
import stat
import tarfile
import zipfile
from typing import NamedTuple


class File(NamedTuple):
    content: str | bytes
    mode: int = 0o644


class Folder(NamedTuple):
    mode: int = 0o755


class Link(NamedTuple):
    target: str


class HardLink(NamedTuple):
    target: str


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def _entries(members):
    """`members` may also be a list of pairs, in which a name can come twice."""
    for name, member in members.items() if isinstance(members, dict) else members:
        if isinstance(member, str | bytes):
            member = File(member)
        if isinstance(member, File) and isinstance(member.content, str):
            member = member._replace(content=member.content.encode())
        yield name, member


def tar_bytes(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, member in _entries(members):
            info, content = tarfile.TarInfo(name), b""
            match member:
                case File(content, mode):
                    info.size, info.mode = len(content), mode
                case Folder(mode):
                    info.type, info.mode = tarfile.DIRTYPE, mode
                case Link(target):
                    info.type, info.linkname = tarfile.SYMTYPE, target
                case HardLink(target):
                    info.type, info.linkname = tarfile.LNKTYPE, target
            archive.addfile(info, io.BytesIO(content))
    return buffer.getvalue()


def tgz(members):
    return gzip.compress(tar_bytes(members), compresslevel=1, mtime=0)


def zip_bytes(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, member in _entries(members):
            match member:
                case File(content, mode):
                    mode |= stat.S_IFREG
                case Folder(mode):
                    name, content, mode = f"{name}/", b"", stat.S_IFDIR | mode
                case Link(content):
                    mode = stat.S_IFLNK | 0o777
            info = zipfile.ZipInfo(name)
            info.external_attr = mode << 16
            archive.writestr(info, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
