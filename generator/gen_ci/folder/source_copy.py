"""Makes a job's folder hold the user's sources, copying only those that differ.

These are real copies: through a hard link, a script's write would reach the user's file. A copy
gets the present time, so a build tool sees it as changed whatever the date of the original.
"""

import os
import shutil
import stat
import time
from collections.abc import Iterable
from pathlib import Path

from gen_ci.folder.sources import Sources
from gen_ci.system.tree import make_writable, remove


def remove_all_but(sources: Sources, folder: Path, prefix: str = "") -> None:
    """Afterwards the folder holds only files and folders with the names of sources."""
    with os.scandir(f"{folder}/{prefix}") as listing:
        entries = list(listing)
    for entry in entries:
        name = prefix + entry.name
        if not entry.is_dir(follow_symlinks=False):
            if name not in sources.files:
                remove(Path(entry))
        elif name in sources.folders:
            make_writable(Path(entry))
            remove_all_but(sources, folder, f"{name}/")
        else:
            remove(Path(entry))


def remove_files(names: Iterable[str], folder: Path) -> None:
    """As git does, this also removes each folder that it leaves empty."""
    for name in names:
        path = folder / name
        # A script may have replaced a folder with a link that leads to the user's files.
        if path.parent.resolve() == path.parent:
            remove(path)
            while (path := path.parent) != folder and path.is_dir() and not any(path.iterdir()):
                remove(path)


def copy_sources(sources: Sources, names: Iterable[str], root: Path, folder: Path) -> None:
    for name in sorted(sources.folders):
        if not (path := folder / name).is_dir() or path.is_symlink():
            remove(path)
            path.mkdir()
    for name in names:
        original, copy, mode = f"{root}/{name}", folder / name, sources.files[name].st_mode
        remove(copy)
        if stat.S_ISLNK(mode):
            copy.symlink_to(_target(original, root))
        else:
            shutil.copyfile(original, copy)
            as_in_git = 0o755 if mode & stat.S_IXUSR else 0o644
            copy.chmod(
                as_in_git if mode & stat.S_IROTH else as_in_git & 0o700
            )  # a key stays private


def date_now(names: Iterable[str], folder: Path) -> None:
    """As in a fresh checkout, no source is then newer than another, or older than an artifact."""
    now = time.time_ns()
    for name in names:
        os.utime(f"{folder}/{name}", ns=(now, now), follow_symlinks=False)


def _target(link: str, root: Path) -> str:
    """A link that leads into the user's checkout leads into the job's folder instead."""
    text = os.readlink(link)  # noqa: PTH115 (pathlib drops a final slash, and git sees a change)
    folder = Path(link).parent
    if not os.path.normpath(folder.relative_to(root) / text).startswith(("/", "..")):
        return text
    target = Path(os.path.realpath(folder / text))
    return os.path.relpath(target, folder) if target.is_relative_to(root) else text
