"""Git LFS, whose files are small pointers in any checkout that has not fetched them."""

import re
import stat
from collections.abc import Container
from pathlib import Path

from gen_ci.folder.sources import Sources, git_list

_POINTER = re.compile(rb"version https://git-lfs\.github\.com/spec/.*?\noid \w+:(\w+)", re.DOTALL)
_LONGEST_POINTER = 1024
_PLAIN_POINTER_SIZES = range(125, 145)  # only the digits of `size` and the line ends vary


def lfs_files(folder: Path, sources: Sources) -> set[str]:
    """The sources that `.gitattributes` gives to Git LFS."""
    listed = {
        prefix + name
        for prefix, repository in sources.repositories.items()
        if any(name.endswith(".gitattributes") for name in repository.files)
        for name in git_list(folder / prefix, "--", ":(attr:filter=lfs)")
    }
    return listed & sources.files.keys()


def pointers(folder: Path, sources: Sources, attributed: Container[str]) -> dict[str, str]:
    """The object that each pointer stands for. One may have been committed with no attribute."""
    candidates = (
        name
        for name, status in sources.files.items()
        if (status.st_size in _PLAIN_POINTER_SIZES or name in attributed)
        and stat.S_ISREG(status.st_mode)
    )
    return {name: oid for name in candidates if (oid := _object_of(folder / name))}


def never_fetched(folder: Path, objects: dict[str, str]) -> set[str]:
    """Those of the pointers that still are, or that went unfetched, as by `gzip` or `mv`."""
    gone = {name for name in objects if not (folder / name).exists()}
    fetched = {each.name for each in folder.glob(".git/**/lfs/objects/*/*/*")} if gone else ()
    return {
        name
        for name, oid in objects.items()
        if (oid not in fetched if name in gone else _object_of(folder / name))
    }


def _object_of(file: Path) -> str | None:
    try:
        with file.open("rb") as stream:
            pointer = _POINTER.match(stream.read(_LONGEST_POINTER))
    except OSError:
        return None
    return pointer[1].decode() if pointer else None
