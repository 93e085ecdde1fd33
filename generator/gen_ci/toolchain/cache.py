"""Folders that appear whole or not at all, named for their content and shared by all projects."""

import fcntl
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import IO, NamedTuple

from gen_ci.environment import setting
from gen_ci.errors import SurroundingsError
from gen_ci.progress import Progress


class Draft(NamedTuple):
    """A folder that is being filled, and takes its place in the cache once it is complete."""

    folder: Path
    lock: int  # a child that writes here inherits it, and so holds it even if gen-ci is killed


def root() -> Path:
    default = Path(setting("XDG_CACHE_HOME") or "~/.cache", "gen-ci")
    try:
        return Path(setting("GEN_CI_CACHE") or default).expanduser().resolve()
    except RuntimeError:
        raise SurroundingsError("cannot find the cache: set GEN_CI_CACHE to a folder") from None


def create_root() -> Path:
    root().mkdir(mode=0o700, parents=True, exist_ok=True)
    return root()


def archive_folder(sha256: str) -> Path:
    return root() / "archives" / sha256


def ensure(folder: Path, fill: Callable[[Draft], None], progress: Progress) -> Path:
    """Have `fill` make `folder`, unless it is there or another process makes it meanwhile."""
    try:
        if not folder.is_dir():  # a warm cache may be read-only
            _make(folder, fill, progress)
    except OSError as error:
        raise SurroundingsError(
            f"cannot write to the cache {root()}: {error.strerror or error}; "
            "GEN_CI_CACHE names another folder"
        ) from None
    return folder


def _make(folder: Path, fill: Callable[[Draft], None], progress: Progress) -> None:
    drafts = create_root() / "drafts"
    for each in (drafts, root() / "locks", folder.parent):
        each.mkdir(exist_ok=True)
    for draft in drafts.iterdir():
        # Every draft has a lock file. A folder without one is the user's, and must stay.
        if (root() / "locks" / draft.name).exists():
            with _lock_file(draft.name) as lock:
                if _try_lock(lock):  # the process that was filling it has been killed
                    _remove(draft)

    draft = drafts / folder.name
    with _lock_file(folder.name) as lock:
        if not _try_lock(lock):
            progress.note("waiting for another gen-ci that installs the same files")
            fcntl.flock(lock, fcntl.LOCK_EX)
        if folder.is_dir():
            return
        try:
            _remove(draft)
            draft.mkdir()
            mode = draft.stat().st_mode
            fill(Draft(draft, lock.fileno()))
            draft.chmod(mode)  # an archive's "./" may be read-only, which would stop the move
            draft.rename(folder)
        finally:
            _remove(draft)


def _lock_file(name: str) -> IO[bytes]:
    return (root() / "locks" / name).open("ab")


def _try_lock(lock: IO[bytes]) -> bool:
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _remove(draft: Path) -> None:
    if not draft.is_dir():
        return
    draft.chmod(0o700)
    for parent, folders, _ in os.walk(draft):  # archives hold read-only folders
        for name in folders:
            if not (folder := Path(parent, name)).is_symlink():
                folder.chmod(0o700)
    shutil.rmtree(draft)
