"""Git LFS, whose files are small pointers in any checkout that has not fetched them."""

from collections.abc import Iterable
from pathlib import Path

from gen_ci.folder.sources import Sources, git_list

_POINTER_START = b"version https://git-lfs.github.com/spec/"


def lfs_files(folder: Path, sources: Sources) -> set[str]:
    """The sources that `.gitattributes` gives to Git LFS."""
    listed = {
        prefix + name
        for prefix, names in sources.repositories.items()
        if any(name.endswith(".gitattributes") for name in names)
        for name in git_list(folder / prefix, "--", ":(attr:filter=lfs)")
    }
    return listed & sources.files.keys()


def pointers(folder: Path, names: Iterable[str]) -> set[str]:
    return {name for name in names if _is_pointer(folder / name)}


def _is_pointer(file: Path) -> bool:
    try:
        with file.open("rb") as stream:
            return stream.read(len(_POINTER_START)) == _POINTER_START
    except OSError:
        return False
