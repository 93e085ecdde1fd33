"""Writes the members of a tar or a zip into a folder, and nothing outside it.

Not with `extractall`: its filters change modes and refuse absolute links, and those of older
Pythons can be led outside the target.
"""

import os
import stat
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from tarfile import DIRTYPE, LNKTYPE, REGTYPE, SYMTYPE

from gen_ci.archives.decompress import BadArchiveError
from gen_ci.archives.tar_format import Member

_NEW_FILE = os.O_WRONLY | os.O_CREAT | os.O_EXCL  # which never writes through a link


def extract(
    members: Iterable[tuple[Member, Iterator[bytes]]], top: Path, protected: str | None = None
) -> list[str]:
    """Return their names, a folder's with a slash at its end. `protected` is a name in `top`."""
    target, names = _Target(top, protected), []
    for member, content in members:
        try:
            target.add(member, content)
        except (FileExistsError, NotADirectoryError):
            raise BadArchiveError(f"{member.name!r} clashes with a file that is there") from None
        names.append(member.name.rstrip("/") + "/" * (member.kind == DIRTYPE))
    target.finish()
    return names


class _Target:
    def __init__(self, top: Path, protected: str | None) -> None:
        self._top, self._protected = top.resolve(), protected
        self._parents: dict[str, str] = {}  # the real path of each folder that was found safe
        self._folders: dict[str, Member] = {}

    def add(self, member: Member, content: Iterator[bytes]) -> None:
        path = self._place(member.name)
        if member.kind == DIRTYPE:
            return self._add_folder(member, Path(path))
        if member.kind == REGTYPE:
            create = partial(_write, path, member, content)
        elif member.kind == SYMTYPE:
            create = partial(_link, path, member)
        elif member.kind == LNKTYPE:
            create = partial(os.link, self._place(member.link), path, follow_symlinks=False)
        else:
            raise BadArchiveError(f"{member.name!r} is not a file, a folder or a link")
        try:
            return create()
        except FileExistsError:
            self._make_room(member, Path(path))
            return create()

    def finish(self) -> None:
        for path, member in reversed(self._folders.items()):
            os.utime(path, ns=(member.time, member.time))
            Path(path).chmod(member.mode & 0o777)

    def _place(self, name: str) -> str:
        parent, _, last = name.rstrip("/").rpartition("/")
        if name.startswith("/") or last in ("", ".") or ".." in name.split("/"):
            raise BadArchiveError(f"{name!r} is no place for a member: it leads outside")
        if parent not in self._parents or last == self._protected:
            real = Path(os.path.realpath(self._top / parent))
            if not real.is_relative_to(self._top):
                raise BadArchiveError(f"{name!r} is no place for a member: it leads to {real}")
            if self._protected and (real / last).is_relative_to(self._top / self._protected):
                raise BadArchiveError(f"{self._protected} is no place for the member {name!r}")
            real.mkdir(parents=True, exist_ok=True)
            self._parents[parent] = str(real)
        return f"{self._parents[parent]}/{last}"

    def _add_folder(self, member: Member, path: Path) -> None:
        if not path.is_symlink():
            path.mkdir(exist_ok=True)
            path.chmod(member.mode & 0o777 | stat.S_IRWXU)  # until its files are in it
            self._folders[str(path)] = member

    def _make_room(self, member: Member, path: Path) -> None:
        if path.is_symlink():
            self._parents.clear()  # some were reached through it
        elif path.is_dir():
            raise BadArchiveError(f"{member.name!r} would replace a folder")
        path.unlink()


def _write(path: str, member: Member, content: Iterator[bytes]) -> None:
    file = os.open(path, _NEW_FILE, 0o600)
    try:
        for chunk in content:
            while chunk:
                chunk = chunk[os.write(file, chunk) :]
        os.fchmod(file, member.mode & 0o777)
        os.utime(file, ns=(member.time, member.time))
    finally:
        os.close(file)


def _link(path: str, member: Member) -> None:
    Path(path).symlink_to(member.link)
    os.utime(path, ns=(member.time, member.time), follow_symlinks=False)
