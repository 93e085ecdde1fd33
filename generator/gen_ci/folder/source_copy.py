"""Makes a job's folder hold the user's sources, copying only those that differ.

These are real copies: through a hard link, a script's write would reach the user's file. A copy
gets the present time, so a build tool sees it as changed whatever the date of the original.
"""

import os
import shutil
import stat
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
        place = f"{folder}/{name}"  # as text, since pathlib would take longer than the look itself
        if not os.path.isdir(place) or os.path.islink(place):  # noqa: PTH112, PTH114
            remove(folder / name)
            (folder / name).mkdir()
    for name in names:
        original, copy, mode = f"{root}/{name}", folder / name, sources.files[name].st_mode
        remove(copy)
        if stat.S_ISLNK(mode):
            copy.symlink_to(_target(original, root))
        else:
            shutil.copyfile(original, copy)
            as_in_git = 0o755 if name in sources.executables else 0o644
            is_private = not mode & stat.S_IROTH  # such as a key, which stays so
            copy.chmod(as_in_git & 0o700 if is_private else as_in_git)


def _target(link: str, root: Path) -> str:
    """A link that leads into the user's checkout leads into the job's folder instead."""
    text = os.readlink(link)  # noqa: PTH115 (pathlib drops a final slash, and git sees a change)
    folder = Path(link).parent
    if not os.path.normpath(folder.relative_to(root) / text).startswith(("/", "..")):
        return text
    target = Path(os.path.realpath(folder / text))
    return os.path.relpath(target, folder) if target.is_relative_to(root) else text
