"""Notices that a folder has changed since it was installed, without reading any of its files."""

import hashlib
import os
import stat
from contextlib import suppress
from pathlib import Path

from gen_ci.system.tree import walk


def apply(folder: Path, seal: Path) -> None:
    # It is written in place, since a rename would make it look like a copy to `is_intact`.
    seal.write_text(" ".join(_fingerprints(folder)), encoding="ascii")


def is_intact(folder: Path, seal: Path) -> bool:
    try:
        status, recorded = seal.stat(), seal.read_bytes().decode(errors="replace").split()
    except FileNotFoundError:
        return False
    portable, exact = _fingerprints(folder)
    if status.st_ctime_ns == status.st_mtime_ns:
        return recorded == [portable, exact]
    # The whole cache was copied, as into an image, or given other rights. That has moved the
    # change time of every file, the seal's included, so those times say nothing this once.
    if recorded[:1] != [portable]:
        return False
    with suppress(OSError):
        apply(folder, seal)
    return True


def _fingerprints(folder: Path) -> tuple[str, str]:
    """A digest of what a faithful copy keeps, and one of the change times, which none can set."""
    portable, exact, top = hashlib.sha256(), hashlib.sha256(), str(folder)
    for path, status in walk(top):
        name, mode = path.removeprefix(top), status.st_mode
        if "/__pycache__" in name:  # Python writes these wherever an SDK's script runs
            continue
        if stat.S_ISDIR(mode):
            facts = ""
        elif stat.S_ISLNK(mode):
            facts = str(Path(path).readlink())
        else:
            facts = f"{mode & stat.S_IXUSR} {status.st_size} {status.st_mtime_ns // 10**9}"
            exact.update(b"%d " % status.st_ctime_ns)
        portable.update(os.fsencode(f"{name}\0{facts}\0"))
    return portable.hexdigest(), exact.hexdigest()
