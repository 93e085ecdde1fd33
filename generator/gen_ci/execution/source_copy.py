"""Keeps a job's copy of the sources equal to the user's, and tells what changed.

These are real copies: through a hard link, a script's write would reach the user's file. A copy
gets the present time, so a build tool sees it as changed whatever the date of the original.
"""

import filecmp
import os
import shutil
import stat
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from gen_ci.execution.removal import make_writable, remove
from gen_ci.execution.sources import Sources

# A file system's clock may be this coarse, so a file this new could change again unnoticed.
_RECENT_NANOSECONDS = 2_000_000_000

Fingerprints = tuple[str, str]  # of the user's file (after `?` if it was recent) and of the copy


class Changes(NamedTuple):
    """What the user has done since the job's last run."""

    edited: set[str]
    added: set[str]
    deleted: set[str]

    @property
    def names(self) -> set[str]:
        return self.edited | self.added | self.deleted


def fingerprint(path: str) -> str:
    """Text that changes whenever the file does. Empty if there is no file."""
    try:
        return _fingerprint(os.lstat(path))
    except (FileNotFoundError, NotADirectoryError):
        return ""


def _fingerprint(status: os.stat_result) -> str:
    # No program can set a file's ctime, so this also notices an edit that restores the date.
    return f"{status.st_ctime_ns} {status.st_mtime_ns} {status.st_size} {status.st_ino}"


def copy_sources(
    sources: Sources,
    root: Path,
    folder: Path,
    known: dict[str, Fingerprints],
    spared: Mapping[str, str],
) -> Changes:
    """Bring `known` up to date too. A copy that has its fingerprint in `spared` counts as whole."""
    changes = Changes(
        set(), sources.files.keys() - known.keys(), known.keys() - sources.files.keys()
    )
    for name in changes.deleted:
        del known[name]
    for name in sorted(sources.folders):
        _make_folder(f"{folder}/{name}")

    recent = time.time_ns() - _RECENT_NANOSECONDS
    for name, status in sources.files.items():
        original, copy = f"{root}/{name}", f"{folder}/{name}"
        theirs, ours = _fingerprint(status), fingerprint(copy)
        were_theirs, were_ours = known.get(name, ("", ""))
        is_whole = bool(ours) and ours == were_ours
        looks_unchanged = theirs == were_theirs.removeprefix("?")
        if (theirs == were_theirs and is_whole) or (looks_unchanged and spared.get(name) == ours):
            continue
        if not (is_whole and _are_equal(original, status, copy, root)):
            if name in known and (
                is_whole or not looks_unchanged
            ):  # else a script spoiled the copy
                changes.edited.add(name)
            if ours:
                remove(Path(copy))
            _copy(original, status, copy, root)
            ours = fingerprint(copy)
        known[name] = f"?{theirs}" if status.st_ctime_ns > recent else theirs, ours
    return changes


def _make_folder(path: str) -> None:
    try:
        os.mkdir(path)  # noqa: PTH102 (pathlib would double the time of a large tree)
    except FileExistsError:
        if stat.S_ISDIR(os.lstat(path).st_mode):
            make_writable(Path(path))
        else:
            Path(path).unlink()
            Path(path).mkdir()


def _are_equal(original: str, status: os.stat_result, copy: str, root: Path) -> bool:
    if stat.S_ISLNK(status.st_mode):
        return Path(copy).is_symlink() and str(Path(copy).readlink()) == _target(original, root)
    filecmp.clear_cache()
    return os.lstat(copy).st_mode == _mode(status) and filecmp.cmp(original, copy, shallow=False)


def _copy(original: str, status: os.stat_result, copy: str, root: Path) -> None:
    if stat.S_ISLNK(status.st_mode):
        Path(copy).symlink_to(_target(original, root))
    elif stat.S_ISREG(status.st_mode):
        shutil.copyfile(original, copy)
        os.chmod(copy, _mode(status))  # noqa: PTH101


def _mode(status: os.stat_result) -> int:
    """git keeps only whether a file is executable."""
    return stat.S_IFREG | (0o755 if status.st_mode & stat.S_IXUSR else 0o644)


def _target(link: str, root: Path) -> str:
    """A link that leads into the user's checkout leads into the job's folder instead."""
    text, folder = str(Path(link).readlink()), Path(link).parent
    if not os.path.normpath(folder.relative_to(root) / text).startswith(("/", "..")):
        return text
    target = Path(os.path.realpath(folder / text))
    return os.path.relpath(target, folder) if target.is_relative_to(root) else text
