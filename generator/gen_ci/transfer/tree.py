"""Listing and removing a large folder."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import suppress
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


def remove_tree(folder: Path) -> None:
    """It need not exist, and may hold read-only folders, as archives do."""
    if not folder.is_dir():
        return
    for path, status in walk(str(folder)):
        if stat.S_ISDIR(status.st_mode):
            Path(path).chmod(0o700)
    shutil.rmtree(folder)
