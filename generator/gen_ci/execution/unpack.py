"""Unpacks one job's artifacts, and writes nothing outside the folder that it is given.

Not with `extractall`: its filters change modes and refuse absolute links, and those of older
Pythons can be led outside the target.
"""

import os
import shutil
import stat
import tarfile
from pathlib import Path, PurePosixPath


def unpack(file: Path, top: Path) -> list[str]:
    """Return the names of its members, a folder's with a slash at its end."""
    folders = {}
    with tarfile.open(file, "r:") as archive:
        members = archive.getmembers()
        if file.stat().st_size < archive.offset + 2 * tarfile.BLOCKSIZE:
            raise ValueError("it is cut off")
        for member in members:
            path = _place(top, member.name)
            if member.isdir() and not path.is_symlink():
                path.mkdir(parents=True, exist_ok=True)
                path.chmod(member.mode & 0o777 | stat.S_IRWXU)  # until its files are in it
                folders[path.resolve()] = member.mode & 0o777  # a link may yet be replaced
            elif not member.isdir():
                if path.is_dir() and not path.is_symlink():
                    raise ValueError(f"{member.name!r} would replace a folder")
                _write(archive, member, top, path)
    for path, mode in reversed(folders.items()):
        path.chmod(mode)
    return [f"{member.name}/" if member.isdir() else member.name for member in members]


def _place(top: Path, name: str) -> Path:
    parts = PurePosixPath(name).parts
    if not parts or parts[0] in ("/", "//", ".git") or ".." in parts:
        raise ValueError(f"{name!r} is no place for an artifact")
    parent = Path(os.path.realpath((top / name).parent))
    if not parent.is_relative_to(os.path.realpath(top)):
        raise ValueError(f"a link leads {name!r} out of the project, to {parent}")
    return top / name


def _write(archive: tarfile.TarFile, member: tarfile.TarInfo, top: Path, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)  # or the write would go through a link
    if member.issym():
        path.symlink_to(member.linkname)
    elif member.islnk():
        os.link(_place(top, member.linkname), path, follow_symlinks=False)
    elif content := archive.extractfile(member):
        with path.open("xb") as stream:
            shutil.copyfileobj(content, stream)
        path.chmod(member.mode & 0o777)
        os.utime(path, (member.mtime, member.mtime))
    else:
        raise ValueError(f"{member.name!r} is not a file, a folder or a link")
