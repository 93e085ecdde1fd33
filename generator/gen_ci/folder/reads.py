"""Finds out which files a job reads, from their access times.

Even under `relatime`, the kernel updates an access time that is older than the file's last change.
So a file whose access time is set to 0 keeps it until a program reads it, maps it or runs it.
"""

import os
import stat
import time
from collections.abc import Collection, Container, Iterable, Iterator
from pathlib import Path

from gen_ci.folder.sources import Sources
from gen_ci.system import tree
from gen_ci.system.git import READ_BY_GIT

_SECOND = 1_000_000_000

Statuses = dict[str, os.stat_result]


def records_reads(folder: Path) -> bool:
    """A mount with `noatime` does not, and neither do some shared and networked folders."""
    probe = folder / f".gen-ci-probe-{os.getpid()}"
    try:
        probe.write_bytes(b"?")
        os.utime(probe, ns=(0, time.time_ns()))
        was_reset = not probe.stat().st_atime_ns
        probe.read_bytes()
        has_noticed = probe.stat().st_atime_ns != 0
        probe.unlink()
    except OSError:  # such as in a checkout that is read-only
        return False
    return was_reset and has_noticed


def date_afresh(folder: Path, names: Iterable[str], early: Container[str]) -> None:
    """As in a fresh checkout, no source is then newer than another, or older than an artifact.

    git cannot tell whether a file from this very second has changed, so each `git status` reads
    it. The `early` ones therefore date from the second before.
    """
    os.utime(folder)
    now = folder.stat().st_mtime_ns  # by the file system's own clock
    before = now // _SECOND * _SECOND - 1
    with tree.opened(folder) as descriptor:
        for name in names:
            times = 0, before if name in early else now
            os.utime(name, ns=times, dir_fd=descriptor, follow_symlinks=False)


def from_this_second(files: Iterable[tuple[str, os.stat_result]]) -> list[str]:
    second = time.time_ns() // _SECOND * _SECOND
    return [name for name, status in files if status.st_mtime_ns >= second]


def accessed(folder: Path, names: Iterable[str]) -> Statuses:
    return {name: status for name, status in statuses(folder, names) if status.st_atime_ns}


def forget_accesses(folder: Path, files: Statuses) -> None:
    for name, status in files.items():
        os.utime(f"{folder}/{name}", ns=(0, status.st_mtime_ns), follow_symlinks=False)


def were_read(folder: Path, sources: Sources, opened: set[str]) -> set[str]:
    """A file that is gone counts, since it may have been read first, or under another name."""
    present = dict(statuses(folder, sources.files))
    used = {name for name in sources.files if name not in present or present[name].st_atime_ns}
    used |= opened
    links = {name for name in used & present.keys() if stat.S_ISLNK(present[name].st_mode)}
    files = {name for name in used - links if name.rpartition("/")[2] not in READ_BY_GIT}
    return files | {each for each in links if _leads_to_a_read(folder, each, sources, files, links)}


def filled(folder: Path, submodules: Collection[str]) -> set[str]:
    return {name for name in submodules if (folder / name / ".git").exists()}


def _leads_to_a_read(
    folder: Path, link: str, sources: Sources, files: set[str], links: set[str]
) -> bool:
    """A program that lists a folder follows its links too, which is no read."""
    root, followed = f"{os.path.realpath(folder)}/", [link]
    for each in followed:
        target = os.path.realpath(root + each)
        if target.removeprefix(root) in files:  # even if it is gone by now
            return True
        for path, status in tree.walk(target, leave_out=lambda path: path.endswith("/.git")):
            name = path.removeprefix(root)
            is_own = name in sources.files or (name != path and stat.S_ISDIR(status.st_mode))
            if name in files or not is_own:  # the reads of other files are not known
                return True
            if name in links and name not in followed:
                followed.append(name)
    return False


def statuses(folder: Path, names: Iterable[str]) -> Iterator[tuple[str, os.stat_result]]:
    with tree.opened(folder) as descriptor:
        for name in names:
            try:
                yield name, os.lstat(name, dir_fd=descriptor)
            except OSError:  # a script has removed it, or has locked its folder
                continue
