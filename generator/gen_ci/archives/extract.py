"""Writes the members of a tar or a zip into a folder, and nothing outside it.

Not with `extractall`: its filters change modes and refuse absolute links, and those of older
Pythons can be led outside the target.
"""

import errno
import os
import stat
from collections.abc import Iterable
from pathlib import Path
from tarfile import DIRTYPE, LNKTYPE, REGTYPE, SYMTYPE

from gen_ci.archives.chunks import BadArchiveError
from gen_ci.archives.member import Member

_NEW_FILE = os.O_WRONLY | os.O_CREAT | os.O_EXCL  # which never writes through a link
_FAULTS_OF_A_MEMBER = (errno.ENOENT, errno.ENAMETOOLONG, errno.ELOOP, errno.EPERM)


def extract(members: Iterable[Member], top: Path, protected: str | None = None) -> list[str]:
    """Return their names, a folder's with a slash at its end. `protected` is a name in `top`."""
    target, names = _Target(top, protected), []
    for member in members:
        try:
            target.add(member)
        except (FileExistsError, NotADirectoryError):
            raise BadArchiveError(f"{member.name!r} clashes with a file that is there") from None
        except (OSError, OverflowError, ValueError) as error:
            if isinstance(error, OSError) and error.errno not in _FAULTS_OF_A_MEMBER:
                raise  # such as a full disk
            raise BadArchiveError(f"{member.name!r} cannot be made: {error}") from None
        names.append(member.name.rstrip("/") + "/" * (member.kind == DIRTYPE))
    target.finish()
    return names


class _Target:
    def __init__(self, top: Path, protected: str | None) -> None:
        self._top, self._protected = top.resolve(), protected
        self._parents: dict[str, str] = {}  # the real path of each folder that was found safe
        self._folders: dict[str, Member] = {}

    def add(self, member: Member) -> None:
        path = self._place(member.name)
        if member.kind == DIRTYPE:
            self._add_folder(member, Path(path))
        elif member.kind != LNKTYPE or self._place(member.link) != path:  # a file packed twice
            try:
                self._create(member, path)
            except FileExistsError:
                self._make_room(member, Path(path))
                self._create(member, path)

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

    def _create(self, member: Member, path: str) -> None:
        if member.kind == REGTYPE:
            _write(member, path)
        elif member.kind == SYMTYPE:
            Path(path).symlink_to(member.link)
            os.utime(path, ns=(member.time, member.time), follow_symlinks=False)
        elif member.kind == LNKTYPE:
            os.link(self._place(member.link), path, follow_symlinks=False)
        else:
            raise BadArchiveError(f"{member.name!r} is not a file, a folder or a link")

    def _add_folder(self, member: Member, path: Path) -> None:
        if not path.is_symlink():
            path.mkdir(exist_ok=True)
            path.chmod(member.mode & 0o777 | stat.S_IRWXU)  # until its files are in it
            os.utime(path, ns=(member.time, member.time))  # so that a bad time fails here
            self._folders[str(path)] = member
            self._parents[member.name.rstrip("/")] = str(path)

    def _make_room(self, member: Member, path: Path) -> None:
        if path.is_symlink():
            self._parents.clear()  # some were reached through it
        elif path.is_dir():
            raise BadArchiveError(f"{member.name!r} would replace a folder")
        path.unlink()


def _write(member: Member, path: str) -> None:
    file = os.open(path, _NEW_FILE, 0o600)
    try:
        for chunk in member.content:
            while chunk:
                chunk = chunk[os.write(file, chunk) :]
        os.fchmod(file, member.mode & 0o777)
        os.utime(file, ns=(member.time, member.time))
    finally:
        os.close(file)
