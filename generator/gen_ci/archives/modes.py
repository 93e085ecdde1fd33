"""Makes the programs of an unpacked archive executable, whichever system packed it."""

import os
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path

PROGRAM_STARTS = (b"\x7fELF", b"#!")
_WINDOWS_PROGRAMS = (".bat", ".cmd", ".com", ".exe")  # its tar marks only these as executable


def mark_programs(folder: Path) -> None:
    """Those in a `bin` folder, or all of them if the archive has no modes."""
    top = str(folder)
    paths = [f"{parent}/{name}" for parent, _, names in os.walk(top) for name in names]
    has_modes = any(
        mode & stat.S_IXUSR and not path.endswith(_WINDOWS_PROGRAMS) for path, mode in _files(paths)
    )
    for path, mode in _files(
        each for each in paths if not has_modes or "/bin/" in each[len(top) :]
    ):
        if not mode & stat.S_IXUSR:
            with Path(path).open("rb") as file:
                if file.read(4).startswith(PROGRAM_STARTS):
                    os.fchmod(file.fileno(), mode | (mode & 0o444) >> 2)


def _files(paths: Iterable[str]) -> Iterator[tuple[str, int]]:
    """Those that are not links, each with its mode, which is looked up only when it is due."""
    return ((path, mode) for path in paths if stat.S_ISREG(mode := os.lstat(path).st_mode))
