"""What a toolchain's folders must hold, so that its own programs run and not the host's."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from gen_ci.errors import SurroundingsError
from gen_ci.pipeline.tools import Tools
from gen_ci.toolchain.kinds import KINDS


def existing(folder: Path, tools: Tools, key: str) -> Path:
    if not folder.is_dir():
        raise SurroundingsError(f"toolchains.{tools.name}.{key}: there is no folder {folder}")
    return folder.resolve()


def program_folders(folder: Path, tools: Tools) -> list[Path]:
    """The folders of the toolchain in `folder` that go on PATH."""
    folders = [existing(folder / each, tools, "path") for each in tools.toolchain.path]
    folders += KINDS[tools.toolchain.kind].program_folders(folder)
    _refuse_stand_ins(folders, tools)
    return folders


def check_archive(tools: Tools, key: str, folder: Path) -> None:
    """Raise what a fetch would, if the store's object `key` unpacked to `folder`."""
    if tools.toolchain.archive and tools.toolchain.archive.key == key:
        program_folders(folder, tools)
    KINDS[tools.toolchain.kind].check_archive(tools, key, folder)


def _refuse_stand_ins(folders: Sequence[Path], tools: Tools) -> None:
    """A shell passes over a program that it cannot run, and takes the next one of that name."""
    own = os.pathsep.join(map(str, folders))
    for file in (each for folder in folders if folder.is_dir() for each in folder.iterdir()):
        name = file.name.removesuffix(".exe")
        if name == file.name and (os.access(file, os.X_OK) or file.is_dir()):
            continue
        if (other := shutil.which(name)) and not shutil.which(name, path=own):
            raise SurroundingsError(
                f"toolchains.{tools.name}: {file} {_defect(file)}, "
                f"so {other} would run in its place"
            )


def _defect(file: Path) -> str:
    if not file.exists():
        return "is a link that leads nowhere"
    return "is for Windows" if file.suffix == ".exe" else "is not executable"
