"""What some files held at one moment, so that a later run can tell which of them have changed."""

import os
import stat
import time
from collections.abc import Container, Mapping
from pathlib import Path

from gen_ci.system.files import sha256_of

# A file system's clock may be this coarse, so a file this new could change again unnoticed.
_RECENT_NANOSECONDS = 2_000_000_000

Snapshot = dict[str, tuple[str, str, bool]]
"""For each name: the file's fingerprint, a digest of its content, and whether it is executable."""


def fingerprint(status: os.stat_result) -> str:
    """Text that changes whenever the file does, and is known without reading it."""
    # No program can set a file's ctime, so this also notices an edit that restores the date.
    # The hash of integers is the same in every process, and quicker to store than they are.
    return hex(hash((status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino)))


def fingerprint_at(path: str) -> str:
    """Empty if there is no file."""
    try:
        return fingerprint(os.lstat(path))
    except (FileNotFoundError, NotADirectoryError):
        return ""


def take_snapshot(
    root: Path,
    files: Mapping[str, os.stat_result],
    earlier: Snapshot,
    executables: Container[str] = (),
) -> Snapshot:
    """It reads only the files whose fingerprints are not those of `earlier`."""
    recent, snapshot = time.time_ns() - _RECENT_NANOSECONDS, {}
    for name, status in files.items():
        now, (before, digest, *_) = fingerprint(status), earlier.get(name, ("", ""))
        if now != before:
            digest = _digest(root / name, status)
        snapshot[name] = "" if status.st_ctime_ns > recent else now, digest, name in executables
    return snapshot


def with_pins(snapshot: Snapshot, pins: Mapping[str, str]) -> Snapshot:
    """A submodule whose files are not in the snapshot changes when its commit does."""
    return snapshot | {name: ("", commit, False) for name, commit in pins.items()}


def differences(old: Snapshot, new: Snapshot) -> set[str]:
    """The names that were edited, added or deleted."""
    edited = (name for name in old.keys() & new.keys() if tuple(old[name][1:]) != new[name][1:])
    return (old.keys() ^ new.keys()).union(edited)


def _digest(path: Path, status: os.stat_result) -> str:
    if stat.S_ISLNK(status.st_mode):
        return f"-> {path.readlink()}"
    return sha256_of(path)[:16].hex()
