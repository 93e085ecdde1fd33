"""Removes what a job has left, whatever modes it gave its folders."""

import os
import shutil
import stat
from pathlib import Path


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
