"""Listing and removing a large folder, whatever modes an archive or a script gave its parts."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def walk(top: str, depth: float = float("inf")) -> Iterator[tuple[str, os.stat_result]]:
    """`top` and what lies up to `depth` levels below it, always in the same order.

    No link is followed. A folder is listed after it is yielded, so the caller may change its mode.
    What cannot be listed, or goes meanwhile, is left out.
    """
    pending = [(top, depth)]
    while pending:
        path, levels = pending.pop()
        try:
            status = os.lstat(path)
        except (FileNotFoundError, PermissionError):
            continue
        yield path, status
        if levels and stat.S_ISDIR(status.st_mode):
            with suppress(FileNotFoundError, PermissionError):
                names = sorted(os.listdir(path), reverse=True)  # noqa: PTH208
                pending += [(f"{path}/{name}", levels - 1) for name in names]


@contextmanager
def opened(folder: Path) -> Iterator[int]:
    """A descriptor for `dir_fd`, which spares the kernel the folder's own path at every file."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def remove(path: Path) -> None:
    """A file, a link or a whole folder. It need not exist, and no link is followed."""
    if not os.path.lexists(path):
        return
    make_writable(path.parent)
    if path.is_symlink() or not path.is_dir():
        path.unlink()
        return
    make_writable(path)
    for parent, folders, _ in os.walk(path):
        for name in folders:
            if not (folder := Path(parent, name)).is_symlink():
                make_writable(folder)
    shutil.rmtree(path)


def make_writable(folder: Path) -> None:
    if not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
        folder.chmod(folder.stat().st_mode | stat.S_IRWXU)
