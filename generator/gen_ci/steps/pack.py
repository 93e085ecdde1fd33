"""Packs files into a tar that keeps their modes, times and links, reading each one once."""

import os
import stat
from collections.abc import Callable, Iterator
from pathlib import Path
from tarfile import DIRTYPE, LNKTYPE, REGTYPE, SYMTYPE
from typing import IO

from gen_ci.archives.chunks import BLOCK
from gen_ci.archives.member import Member
from gen_ci.archives.tar_format import END, header, padding
from gen_ci.guard.check import Guard, LeakError

LinkText = Callable[[str, str], str]
"""Takes a link's name in the tar and its path, and gives the text to store for it."""


def pack_entries(entries: dict[str, str], file: Path, guard: Guard, link_text: LinkText) -> None:
    """`entries` are paths by their names. `file` appears only if the guard passes them all."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_suffix(".draft")
    try:
        with draft.open("wb", BLOCK) as tar:
            packer = _Packer(tar, guard, link_text)
            for name, path in entries.items():
                try:
                    packer.add(name, path)
                except (LeakError, _UnfitError) as error:
                    raise guard.failure(f"the artifact {name}", error) from None
            tar.write(END)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


class _UnfitError(Exception):
    """Ends a sentence that starts with the name of something that a tar cannot hold."""


class _Packer:
    def __init__(self, tar: IO[bytes], guard: Guard, link_text: LinkText) -> None:
        self._tar, self._guard, self._link_text = tar, guard, link_text
        self._first_names: dict[tuple[int, int], str] = {}  # of files with several hard links

    def add(self, name: str, path: str) -> None:
        status = os.lstat(path)
        kind, size, link = REGTYPE, 0, ""
        if stat.S_ISLNK(status.st_mode):
            kind, link = SYMTYPE, self._link_text(name, path)
        self._guard.check_entry(name, path, link)
        if stat.S_ISDIR(status.st_mode):
            kind = DIRTYPE
        elif stat.S_ISREG(status.st_mode):
            if status.st_nlink > 1 and (first := self._first_name(name, status)) != name:
                kind, link = LNKTYPE, first
            else:
                size = status.st_size
        elif not link:
            raise _UnfitError("is not a file, a folder or a link")
        mode, time = stat.S_IMODE(status.st_mode), status.st_mtime_ns
        if not mode & stat.S_IROTH:  # such as a private key, which the tar must not lay open
            os.fchmod(self._tar.fileno(), 0o600)
        self._tar.write(header(Member(name, size, kind=kind, mode=mode, time=time, link=link)))
        if size:
            source = os.open(path, os.O_RDONLY)
            try:
                self._guard.check_content(self._copied(source, size), size)
            finally:
                os.close(source)
            self._tar.write(padding(size))

    def _first_name(self, name: str, status: os.stat_result) -> str:
        return self._first_names.setdefault((status.st_dev, status.st_ino), name)

    def _copied(self, source: int, size: int) -> Iterator[bytes]:
        """The guard sees the very bytes that go into the tar."""
        while size:
            if not (chunk := os.read(source, min(size, BLOCK))):
                raise _UnfitError("shrank while it was packed")
            self._tar.write(chunk)
            size -= len(chunk)
            yield chunk
