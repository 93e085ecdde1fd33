"""Makes the programs of an unpacked archive executable, whichever system packed it."""

import os
import stat
from pathlib import Path

from gen_ci.system.tree import walk

PROGRAM_STARTS = (b"\x7fELF", b"#!")
_WINDOWS_PROGRAMS = (".bat", ".cmd", ".com", ".exe")  # its tar marks only these as executable


def mark_programs(folder: Path) -> None:
    """Those in a `bin` folder, or all of them if the archive has no modes."""
    top = str(folder)
    modes = {path: status.st_mode for path, status in walk(top) if stat.S_ISREG(status.st_mode)}
    has_modes = any(
        mode & stat.S_IXUSR and not path.endswith(_WINDOWS_PROGRAMS) for path, mode in modes.items()
    )
    for path, mode in modes.items():
        if not mode & stat.S_IXUSR and (not has_modes or "/bin/" in path[len(top) :]):
            with Path(path).open("rb") as file:
                if file.read(4).startswith(PROGRAM_STARTS):
                    os.fchmod(file.fileno(), mode | (mode & 0o444) >> 2)
