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

from gen_ci.folder.sources import Sources
from gen_ci.system.tree import make_writable, opened, remove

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


def fingerprint(path: str, top: int | None = None) -> str:
    """Text that changes whenever the file does. Empty if there is no file.

    A relative path starts at the folder whose descriptor is `top`.
    """
    try:
        return _fingerprint(os.lstat(path, dir_fd=top))
    except (FileNotFoundError, NotADirectoryError):
        return ""


def _fingerprint(status: os.stat_result) -> str:
    # No program can set a file's ctime, so this also notices an edit that restores the date.
    # The hash of integers is the same in every process, and quicker to store than they are.
    return hex(hash((status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino)))


def copy_sources(
    sources: Sources,
    root: Path,
    folder: Path,
    known: dict[str, Fingerprints],
    spared: Mapping[str, str],
) -> tuple[Changes, set[str]]:
    """Return the user's changes and the names that were copied, and bring `known` up to date.

    A copy that `setup` has patched stays, if it still has the fingerprint that `spared` gives it.
    """
    added, deleted = sources.files.keys() - known.keys(), known.keys() - sources.files.keys()
    changes, copied = Changes(set(), added, deleted), set()
    for name in deleted:
        del known[name]
    recent = time.time_ns() - _RECENT_NANOSECONDS
    with opened(folder) as top:
        for name in sorted(sources.folders):
            _make_folder(name, top, folder)
        for name, status in sources.files.items():
            theirs, ours = _fingerprint(status), fingerprint(name, top)
            were_theirs, were_ours = known.get(name, ("", ""))
            is_untouched = bool(ours) and ours == were_ours
            if is_untouched and theirs == were_theirs:
                continue
            looks_unchanged = theirs == were_theirs.removeprefix("?")
            if looks_unchanged and spared.get(name) == ours:
                continue
            original, copy = f"{root}/{name}", f"{folder}/{name}"
            if not (is_untouched and _are_equal(original, status, copy, root)):
                # It is no edit of the user's if a script has changed only the copy.
                if name in known and (is_untouched or not looks_unchanged):
                    changes.edited.add(name)
                if ours:
                    remove(Path(copy))
                _copy(original, status, copy, root)
                copied.add(name)
                ours = fingerprint(name, top)
            known[name] = f"?{theirs}" if status.st_ctime_ns > recent else theirs, ours
    return changes, copied


def _make_folder(name: str, top: int, folder: Path) -> None:
    """`top` is the descriptor of `folder`."""
    try:
        mode = os.lstat(name, dir_fd=top).st_mode
    except FileNotFoundError:
        os.mkdir(name, dir_fd=top)
        return
    if not stat.S_ISDIR(mode):
        os.unlink(name, dir_fd=top)
        os.mkdir(name, dir_fd=top)
    elif mode & stat.S_IRWXU != stat.S_IRWXU:
        make_writable(folder / name)


def _are_equal(original: str, status: os.stat_result, copy: str, root: Path) -> bool:
    if stat.S_ISLNK(status.st_mode):
        return Path(copy).is_symlink() and _link_text(copy) == _target(original, root)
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


def _link_text(link: str) -> str:
    return os.readlink(link)  # noqa: PTH115 (pathlib drops a final slash, and git sees a change)


def _target(link: str, root: Path) -> str:
    """A link that leads into the user's checkout leads into the job's folder instead."""
    text, folder = _link_text(link), Path(link).parent
    if not os.path.normpath(folder.relative_to(root) / text).startswith(("/", "..")):
        return text
    target = Path(os.path.realpath(folder / text))
    return os.path.relpath(target, folder) if target.is_relative_to(root) else text
