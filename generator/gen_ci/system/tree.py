"""Listing and removing a large folder, whatever modes an archive or a script gave its parts."""

import os
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def walk(
    top: str, depth: float = float("inf"), leave_out: Callable[[str], bool] = lambda _: False
) -> Iterator[tuple[str, os.stat_result]]:
    """`top` and what lies up to `depth` levels below it, always in the same order.

    No link is followed. A folder is listed after it is yielded, so the caller may change its mode.
    What cannot be listed, or goes meanwhile, is left out. So is each path below `top` for which
    `leave_out` holds, with all that lies below it.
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
                below = (f"{path}/{name}" for name in names)
                pending += [(each, levels - 1) for each in below if not leave_out(each)]


@contextmanager
def opened(folder: Path) -> Iterator[int]:
    """A descriptor for `dir_fd`, which spares the kernel the folder's own path at every file."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def is_folder(path: Path) -> bool:
    """Not a link to one."""
    return path.is_dir() and not path.is_symlink()


def remove(path: Path) -> None:
    """A file, a link or a whole folder. It need not exist, and no link is followed."""
    if not os.path.lexists(path):
        return
    make_writable(path.parent)
    if not is_folder(path):
        path.unlink()
        return
    try:
        shutil.rmtree(path)
    except PermissionError:
        for each, status in walk(str(path)):
            if stat.S_ISDIR(status.st_mode):
                make_writable(Path(each))
        shutil.rmtree(path)


def make_writable(folder: Path) -> None:
    if not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
        folder.chmod(folder.stat().st_mode | stat.S_IRWXU)
