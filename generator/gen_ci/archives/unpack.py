"""Unpacking a toolchain's archive, as it arrives, into an empty folder."""

import stat
import tarfile
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import chain
from pathlib import Path

from gen_ci.archives.background import in_background
from gen_ci.archives.chunks import START, BadArchiveError, Cursor, drain, peek
from gen_ci.archives.containers import format_of
from gen_ci.archives.decompress import decompressed, is_compressed
from gen_ci.archives.download import Source, digest_of
from gen_ci.archives.extract import extract
from gen_ci.archives.member import Member
from gen_ci.archives.modes import mark_programs
from gen_ci.archives.tar_format import tar_members
from gen_ci.archives.zip_format import zip_members
from gen_ci.errors import SurroundingsError
from gen_ci.progress import Progress

SIZE_LIMIT = 64 << 30
# Blocks. Decompression is the slowest step, so it must go on through a whole run of small files,
# such as a library's headers. Many more would take a fetch over 200 MB of memory.
_AHEAD = 192
_MOST_COMPRESSIONS = 2  # a server or a browser may have compressed a .tgz again
# Only root can make the devices of a sysroot, and no compiler needs them. "V" is a tar's label.
_LEFT_OUT = (tarfile.CHRTYPE, tarfile.BLKTYPE, tarfile.FIFOTYPE, b"V")


class UnpackError(SurroundingsError):
    """The fault is in the archive, not in the way to it or in this machine."""


def unpack_source(source: Source, verb: str, progress: Progress, folder: Path) -> str:
    """Return its SHA-256."""
    try:
        return digest_of(source, verb, progress, partial(_unpack, folder))
    except BadArchiveError as error:
        raise UnpackError(f"cannot unpack {source.name}: {error}") from None


def _unpack(folder: Path, chunks: Iterator[bytes]) -> None:
    """The format is told by the first bytes, since a URL's name need not show it."""
    start = peek(chunks)
    for _ in range(_MOST_COMPRESSIONS):
        if is_compressed(start):
            chunks = decompressed(start, chunks)
            start = peek(chunks)
    kind = "tar" if start.startswith(bytes(START)) else format_of(start)  # an empty one
    if kind not in ("tar", "zip"):
        raise BadArchiveError(
            f"it is {f'in the {kind} format, ' if kind else ''}not a .tgz, .tar.bz2, .tar.xz, "
            ".tar.zst, .tar or .zip file"
        )
    with closing(in_background(_limited(chain([start], chunks)), _AHEAD)) as blocks:
        members = zip_members(blocks, str(folder)) if kind == "zip" else tar_members(Cursor(blocks))
        if not extract(_as_installed(members), folder):
            raise BadArchiveError("it holds no files")
        drain(blocks)  # the last CRC comes after a tar's end mark
    mark_programs(folder)


def _as_installed(members: Iterator[Member]) -> Iterator[Member]:
    """The owner may read each, and empty each folder, as a runner does after the job."""
    size = 0
    for member in members:
        name = _relative(member.name)
        # The top itself has no name, and __MACOSX holds the Finder's notes.
        if name.partition("/")[0] not in ("", "__MACOSX") and member.kind not in _LEFT_OUT:
            _check_size(size := size + (member.size or 0))
            rights = stat.S_IRWXU if member.kind == tarfile.DIRTYPE else stat.S_IRUSR
            link = _relative(member.link) if member.kind == tarfile.LNKTYPE else member.link
            yield member._replace(name=name, mode=member.mode & 0o755 | rights, link=link)


def _relative(name: str) -> str:
    return "/".join(part for part in name.split("/") if part not in ("", "."))


def _limited(blocks: Iterator[bytes]) -> Iterator[bytes]:
    size = 0
    for block in blocks:
        _check_size(size := size + len(block))
        yield block


def _check_size(size: int) -> None:
    if size > SIZE_LIMIT:
        raise BadArchiveError(f"it unpacks to more than the limit of {SIZE_LIMIT >> 30} GiB")
