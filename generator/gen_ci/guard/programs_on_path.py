"""What may belong to a licensed toolchain of which the matrix gives no folder."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

_SYSTEM = tuple(map(Path, ("/usr", "/bin", "/sbin", "/lib", "/etc")))
_LOCAL = Path("/usr/local")


def installed_programs(places: Iterable[Path], open_folders: Sequence[Path]) -> list[Path]:
    """The programs in `places` that are not the system's, with the libraries beside their `bin`.

    Nothing tells which of them is the compiler, so all count.
    """
    own = [Path(sys.prefix)] if sys.prefix != sys.base_prefix else []
    open_folders = [folder.resolve() for folder in (*open_folders, *own)]
    programs = {
        program
        for place in places
        if not any(map(place.resolve().is_relative_to, open_folders))
        for program in _programs(place)
        if program.is_relative_to(_LOCAL) or not any(map(program.is_relative_to, _SYSTEM))
        if not any(map(program.is_relative_to, open_folders))
    }
    homes = {program.parents[1] for program in programs if program.parent.name == "bin"}
    shared = {_LOCAL, Path.home(), Path.home() / ".local", Path(sys.base_prefix).resolve()}
    libraries = (folder for home in homes - shared for folder in home.glob("lib*/"))
    return [*programs, *libraries]


def _programs(place: Path) -> Iterator[Path]:
    for file in place.glob("*") if os.path.isdir(place) else [place]:  # noqa: PTH112
        if os.access(file, os.X_OK) and file.is_file():
            yield file.resolve()
