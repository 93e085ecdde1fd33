"""Lays other versions of some files over a job's folder, and takes them off again."""

import filecmp
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gen_ci.folder.source_copy import Changes
from gen_ci.system.tree import remove


def differences(root: Path, other: Path, names: Iterable[str], absent: Iterable[str]) -> Changes:
    """From `root` to a tree that has `names` as they are in `other`, and lacks `absent`."""
    changes = Changes(set(), set(), set(absent))
    filecmp.clear_cache()
    for name in names:
        if not os.path.lexists(root / name):
            changes.added.add(name)
        elif not _are_equal(root / name, other / name):
            changes.edited.add(name)
    return changes


@contextmanager
def overlay(root: Path, other: Path, changes: Changes, aside: Path) -> Iterator[None]:
    """Each file that moves in gets the present time, so that build tools notice it."""
    leaving, coming = changes.edited | changes.deleted, changes.edited | changes.added
    try:
        _move(leaving, root, aside)
        _move(coming, other, root)
        yield
    finally:
        for name in changes.added:
            remove(root / name)
        _move(leaving, aside, root)


def _move(names: set[str], source: Path, target: Path) -> None:
    for name in sorted(names):
        if os.path.lexists(source / name):
            remove(target / name)
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(source / name, target / name)
            os.utime(target / name, follow_symlinks=False)
            with suppress(OSError):  # a file of the other side may need this folder's name
                (source / name).parent.rmdir()


def _are_equal(one: Path, other: Path) -> bool:
    if one.is_symlink() or other.is_symlink():
        return one.is_symlink() and other.is_symlink() and one.readlink() == other.readlink()
    return os.access(one, os.X_OK) == os.access(other, os.X_OK) and filecmp.cmp(
        one, other, shallow=False
    )
