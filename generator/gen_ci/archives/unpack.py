"""Unpacking an archive, as it arrives, into an empty folder and nowhere else."""

import errno
import os
import re
import shutil
import subprocess
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path

from gen_ci.archives import modes
from gen_ci.archives.background import in_background
from gen_ci.archives.containers import ZIP_ERRORS, format_of
from gen_ci.archives.decompress import BLOCK, BadArchiveError, decompressed, is_compressed, peek
from gen_ci.archives.download import Source, digest_of
from gen_ci.archives.extract import extract
from gen_ci.archives.unzip import zip_members
from gen_ci.errors import SurroundingsError
from gen_ci.progress import Progress

SIZE_LIMIT = 64 << 30
_AHEAD = 64  # blocks; decompression goes on while tar is slow with a run of small files
_MOST_COMPRESSIONS = 2  # a server or a browser may have compressed a .tgz again

# tar refuses "..", drops a leading "/", and makes links that could lead outside only at the end.
# It writes while this process downloads and decompresses, which `extract` would hold up.
_TAR = [
    *("-xf", "-", "-b", str(BLOCK // 512), "--no-same-owner", "--no-same-permissions"),
    "--delay-directory-restore",  # a read-only folder's files may come at any later point
    "--warning=none",
]
# Only root can make the devices of a sysroot, and no compiler needs them.
_HARMLESS = re.compile(rb": Cannot mknod: Operation not permitted$|^tar: Removing leading ")
_LAST_WORDS = b"tar: Exiting with failure status due to previous errors\n"


class UnpackError(SurroundingsError):
    """The fault is in the archive, not in the way to it or in this machine."""


def unpack_source(
    source: Source, verb: str, progress: Progress, folder: Path, locks: Sequence[int] = ()
) -> str:
    """Return its SHA-256. tar inherits the descriptors `locks`, and holds them while it writes."""
    try:
        return digest_of(source, verb, progress, partial(_unpack, folder=folder, locks=locks))
    except BadArchiveError as error:
        raise UnpackError(f"cannot unpack {source.name}: {error}") from None


def _unpack(chunks: Iterator[bytes], folder: Path, locks: Sequence[int]) -> None:
    """The format is told by the first bytes, since a URL's name need not show it."""
    start, compressions = peek(chunks), 0
    while is_compressed(start) and compressions < _MOST_COMPRESSIONS:
        chunks = decompressed(start, chunks)
        start, compressions = peek(chunks), compressions + 1
    kind, blocks = format_of(start), _limited(chain([start], chunks))
    if kind == "zip":
        _unzip(blocks, folder)
    elif kind == "tar" or (compressions and not kind):
        with closing(in_background(blocks, _AHEAD)) as ahead:
            _untar(ahead, folder, locks)
    else:
        raise BadArchiveError(
            f"it is {f'in the {kind} format, ' if kind else ''}not a .tgz, .tar.bz2, .tar.xz, "
            ".tar.zst, .tar or .zip file"
        )
    modes.repair(folder)
    if not any(folder.iterdir()):
        raise BadArchiveError("it holds no files")


def _limited(blocks: Iterator[bytes]) -> Iterator[bytes]:
    size = 0
    for block in blocks:
        size += len(block)
        _check_size(size)
        yield block


def _check_size(size: int) -> None:
    if size > SIZE_LIMIT:
        raise BadArchiveError(f"it unpacks to more than the limit of {SIZE_LIMIT >> 30} GiB")


def _untar(blocks: Iterator[bytes], folder: Path, locks: Sequence[int]) -> None:
    if not (program := shutil.which("gtar") or shutil.which("tar")):
        raise SurroundingsError("cannot unpack an archive: the program tar is not on PATH")
    with subprocess.Popen(
        ["tar", *_TAR],
        executable=program,
        cwd=folder,
        env={"PATH": os.environ.get("PATH", os.defpath), "LC_ALL": "C"},  # drops TAR_OPTIONS
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        pipesize=1 << 20,
        pass_fds=locks,
    ) as tar:
        assert tar.stdin
        assert tar.stderr
        complaints = in_background(_complaints(tar.stderr))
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
            said = b"".join(complaints)
    if tar.returncode and shutil.disk_usage(folder).free < BLOCK:  # tar may not say so
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    if tar.returncode and said != _LAST_WORDS:
        if b"GNU tar" not in subprocess.run([program, "--version"], capture_output=True).stdout:
            raise SurroundingsError(f"cannot unpack an archive: {program} is not GNU tar")
        text = said.decode(errors="replace").strip()
        raise BadArchiveError(text.replace("\n", "\n  ") or f"tar ended with {tar.returncode}")
    for _ in blocks:  # the last CRC comes after tar's end mark
        pass


def _complaints(lines: Iterator[bytes]) -> Iterator[bytes]:
    """The first few that matter. All are read, or tar would wait for a reader."""
    yield from islice((line for line in lines if not _HARMLESS.search(line)), 3)
    for _ in lines:
        pass


def _unzip(blocks: Iterator[bytes], folder: Path) -> None:
    with tempfile.TemporaryFile(dir=folder) as file:  # a zip's index is at its end
        file.writelines(blocks)
        try:
            with zipfile.ZipFile(file) as archive:
                _check_size(sum(member.file_size for member in archive.infolist()))
                extract(zip_members(archive), folder)
        except ZIP_ERRORS as error:
            raise BadArchiveError(f"it is damaged ({error})") from None
