"""Makes an unpacked tree usable by its owner, whichever system packed it."""

import os
import stat
from pathlib import Path

from gen_ci.system.tree import walk

PROGRAM_STARTS = (b"\x7fELF", b"#!")
_WINDOWS_PROGRAMS = (".bat", ".cmd", ".com", ".exe")  # its tar marks only these as executable


def repair(folder: Path) -> None:
    has_modes, plain_files, top = False, [], str(folder)
    for path, status in walk(top):
        mode = status.st_mode
        if stat.S_ISDIR(mode):
            _grant(path, mode, stat.S_IRWXU)  # or the runner could not remove it after the job
        elif stat.S_ISREG(mode):
            _grant(path, mode, stat.S_IRUSR)
            if not mode & stat.S_IXUSR:
                plain_files.append(path)
            elif not path.endswith(_WINDOWS_PROGRAMS):
                has_modes = True
        elif not stat.S_ISLNK(mode):  # a sysroot's device, which only root could make
            Path(path).unlink()
    for path in plain_files:
        if not has_modes or "/bin/" in path[len(top) :]:
            _mark_if_program(path)


def _mark_if_program(path: str) -> None:
    with Path(path).open("rb") as file:
        if file.read(4).startswith(PROGRAM_STARTS):
            mode = os.fstat(file.fileno()).st_mode
            _grant(path, mode, (mode & 0o444) >> 2)


def _grant(path: str, mode: int, rights: int) -> None:
    if mode & rights != rights:
        Path(path).chmod(mode | rights)
