"""Folders that appear whole or not at all, named for their content and shared by all projects."""

import fcntl
import logging
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import IO

from gen_ci.errors import SurroundingsError
from gen_ci.progress import Progress
from gen_ci.system.environment import in_actions, required, setting
from gen_ci.system.tree import remove
from gen_ci.toolchain import seal

_log = logging.getLogger(__name__)

Fill = Callable[[Path], None]
"""Fills a draft: a folder that takes its place in the cache once it is complete."""


class Lease:
    """A folder in use. Nobody replaces it until the lease is released or its process ends.

    Each holder locks the file `users` and adds a byte to it, so its size tells who has come since.
    The lock is a shared one, unless the holder wants the folder for itself alone.
    """

    def __init__(self, folder: Path, users: IO[bytes] | None = None) -> None:
        self.folder, self._users = folder, users
        if users:
            users.write(b".")

    @property
    def is_intact(self) -> bool:
        return _is_intact(self.folder)

    def release(self) -> bool:
        """Whether the folder was changed while it was shared. If so, it is never shared again."""
        if not (users := self._users):
            return False
        self._users = None
        with users:
            if os.fstat(users.fileno()).st_size <= 1 or self.is_intact:
                return False
            _unshared_mark(self.folder).touch()
            return True


def root(*, private: bool = False) -> Path:
    """In a job, private files go where the runner removes them, unless the owner names a cache."""
    named = setting("GEN_CI_CACHE")
    if private and in_actions() and not named:
        named = f"{required('RUNNER_TEMP', 'a folder that goes with the job')}/gen-ci-private"
    default = Path(setting("XDG_CACHE_HOME") or "~/.cache", "gen-ci")
    try:
        return Path(named or default).expanduser().resolve()
    except RuntimeError:
        raise SurroundingsError("cannot find the cache: set GEN_CI_CACHE to a folder") from None


def create_root(*, private: bool = False) -> Path:
    folder = root(private=private)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def archive_folder(sha256: str, *, private: bool) -> Path:
    return root(private=private) / "archives" / sha256


def ensure(folder: Path, fill: Fill, progress: Progress, *, alone: bool = False) -> Lease:
    """Have `fill` make `folder`, two levels below a root, unless it is there as it was made.

    If it is in use and cannot be shared, the lease is for another copy beside it.
    """
    top = folder.parents[1]
    try:
        with ExitStack() as stack:
            try:
                stack.enter_context(_turn(folder, progress))
            except OSError:
                if _is_intact(folder):  # a warm cache may be read-only
                    return Lease(folder)
                raise
            copies = (folder.with_name(f"{folder.name}+{n}") if n else folder for n in count())
            leases = (_take(each, fill, progress, alone=alone) for each in copies)
            return next(filter(None, leases))
    except OSError as error:
        raise SurroundingsError(
            f"cannot write to the cache {top}: {error.strerror or error}; "
            "GEN_CI_CACHE names another folder"
        ) from None


@contextmanager
def _turn(folder: Path, progress: Progress) -> Iterator[None]:
    """One process or thread at a time checks or installs a folder and its copies."""
    folder.parents[1].mkdir(mode=0o700, parents=True, exist_ok=True)
    for each in ("drafts", "locks", "seals", folder.parent.name):
        (folder.parents[1] / each).mkdir(exist_ok=True)
    with _beside(folder, "locks").open("ab") as lock:
        if not _try_lock(lock):
            if _beside(folder, "drafts").exists():
                progress.note("waiting for another gen-ci that installs the same files")
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _take(folder: Path, fill: Fill, progress: Progress, *, alone: bool) -> Lease | None:
    with ExitStack() as stack:
        users = stack.enter_context(_beside(folder, "locks", ".users").open("ab", buffering=0))
        if _try_lock(users):
            users.truncate(0)
            if not _is_intact(folder):
                if folder.exists():
                    progress.note(f"{folder} is not as it was installed: installing it again")
                _log.debug("installing %s", folder)
                _make(folder, fill)
            if not alone:
                fcntl.flock(users, fcntl.LOCK_SH)
        elif alone or not _join(folder, users):
            _log.debug("%s is in use and cannot be shared: taking another copy", folder)
            return None
        _log.debug("using %s, which is as it was installed", folder)
        stack.pop_all()
        return Lease(folder, users)


def _join(folder: Path, users: IO[bytes]) -> bool:
    """Share a folder with those who use it, if they allow that and have not changed it."""
    is_shared = not _unshared_mark(folder).exists() and _try_lock(users, fcntl.LOCK_SH)
    return is_shared and _is_intact(folder)


def _make(folder: Path, fill: Fill) -> None:
    draft = _beside(_original(folder), "drafts")
    _remove_abandoned(draft.parent)
    try:
        remove(draft)
        draft.mkdir()
        fill(draft)
        _beside(folder, "seals").unlink(missing_ok=True)
        remove(folder)
        draft.rename(folder)
        seal.apply(folder, _beside(folder, "seals"))
    finally:
        remove(draft)


def _remove_abandoned(drafts: Path) -> None:
    for draft in drafts.iterdir():
        # Every draft has a lock file. A folder without one is the user's, and must stay.
        with suppress(FileNotFoundError), _beside(draft, "locks").open("r+b") as lock:
            if _try_lock(lock):  # the process that was filling it has been killed
                remove(draft)


def _is_intact(folder: Path) -> bool:
    return seal.is_intact(folder, _beside(folder, "seals"))


def _original(copy: Path) -> Path:
    return copy.with_name(copy.name.partition("+")[0])


def _unshared_mark(folder: Path) -> Path:
    return _beside(_original(folder), "locks", ".unshared")


def _beside(folder: Path, kind: str, suffix: str = "") -> Path:
    return folder.parents[1] / kind / (folder.name + suffix)


def _try_lock(lock: IO[bytes], kind: int = fcntl.LOCK_EX) -> bool:
    try:
        fcntl.flock(lock, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
