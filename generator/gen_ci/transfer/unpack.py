"""Unpacking an archive, as it arrives, into an empty folder and nowhere else."""

import errno
import lzma
import os
import shutil
import stat
import subprocess
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import IO

from gen_ci.errors import SurroundingsError
from gen_ci.transfer.background import in_background
from gen_ci.transfer.decompress import BLOCK, BadArchiveError, decompressed, peek

SIZE_LIMIT = 64 << 30
_AHEAD = 64  # blocks; decompression goes on while tar is slow with a run of small files

# tar refuses "..", drops a leading "/", and makes links that could lead outside only at the end.
# tarfile is slower, and its filters have holes in releases of Python that gen-ci supports.
_TAR = ["tar", "-xf", "-", "-b", str(BLOCK // 512), "--no-same-owner", "--no-same-permissions"]
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError)


def unpack(name: str, chunks: Iterator[bytes], folder: Path, lock: int) -> None:
    """The format is told by the first bytes, since a URL's name need not show it.

    `lock` is a file descriptor that tar inherits, so that it stays held while tar writes.
    """
    try:
        start = peek(chunks)
        if start.startswith(b"PK"):
            with tempfile.TemporaryFile(dir=folder) as file:  # a zip's index is at its end
                file.writelines(_limited(chain([start], chunks)))
                _unzip(file, folder)
        else:
            with closing(in_background(_limited(decompressed(start, chunks)), _AHEAD)) as blocks:
                _untar(blocks, folder, lock)
        if not any(folder.iterdir()):
            raise BadArchiveError("it holds no files")
    except BadArchiveError as error:
        raise SurroundingsError(f"cannot unpack {name}: {error}") from None


def _limited(blocks: Iterator[bytes]) -> Iterator[bytes]:
    size = 0
    for block in blocks:
        size += len(block)
        _check_size(size)
        yield block


def _check_size(size: int) -> None:
    if size > SIZE_LIMIT:
        raise BadArchiveError(f"it unpacks to more than the limit of {SIZE_LIMIT >> 30} GiB")


def _untar(blocks: Iterator[bytes], folder: Path, lock: int) -> None:
    if not shutil.which("tar"):
        raise BadArchiveError("the program tar is not on PATH")
    with subprocess.Popen(
        _TAR,
        cwd=folder,
        env={"PATH": os.environ.get("PATH", os.defpath), "LC_ALL": "C"},  # drops TAR_OPTIONS
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        pipesize=1 << 20,
        pass_fds=[lock],
    ) as tar:
        assert tar.stdin
        assert tar.stderr
        complaints = in_background(line for number, line in enumerate(tar.stderr) if number < 3)
        try:
            with suppress(BrokenPipeError):  # tar stops at its end mark, or when it gives up
                tar.stdin.writelines(blocks)
        except BaseException:
            tar.kill()
            raise
        finally:
            with suppress(BrokenPipeError):
                tar.stdin.close()
            tar.wait()
            said = b"".join(complaints).decode(errors="replace").strip()
    if tar.returncode and shutil.disk_usage(folder).free < BLOCK:  # tar may not say so
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    if tar.returncode:
        raise BadArchiveError(said.replace("\n", "\n  ") or f"tar ended with {tar.returncode}")
    for _ in blocks:  # the last CRC comes after tar's end mark
        pass


def _unzip(file: IO[bytes], folder: Path) -> None:
    """zipfile alone drops modes, and turns links into files."""
    try:
        with zipfile.ZipFile(file) as archive:
            members = archive.infolist()
            _check_size(sum(member.file_size for member in members))
            links = {}
            for member in members:
                name, mode = PurePosixPath(member.filename), member.external_attr >> 16
                if member.header_offset < 0:  # zipfile would raise a misleading OSError
                    raise zipfile.BadZipFile("a member starts before the file does")
                if name.is_absolute() or ".." in name.parts:
                    raise BadArchiveError(f"its member {member.filename!r} leads outside")
                if stat.S_ISLNK(mode):
                    with archive.open(member) as target:
                        links[folder / name] = os.fsdecode(target.read(4096))
                elif (path := Path(archive.extract(member, folder))).is_file() and mode & 0o777:
                    path.chmod(mode & 0o755)
    except _ZIP_ERRORS as error:
        raise BadArchiveError(f"it is damaged or encrypted ({error})") from None
    try:
        for link in links:  # all folders first, so that nothing is ever made through a link
            link.parent.mkdir(parents=True, exist_ok=True)
        for link, text in links.items():
            link.symlink_to(text)
    except (FileExistsError, NotADirectoryError, ValueError):
        name = PurePosixPath(link.relative_to(folder))
        raise BadArchiveError(f"its link {str(name)!r} clashes with another member") from None
