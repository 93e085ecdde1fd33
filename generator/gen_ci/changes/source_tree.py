"""The files and links of a checkout."""

import os
import posixpath
import re
from pathlib import Path

from gen_ci.matrix.stages import BUILD_FOLDER
from gen_ci.pipeline.inputs import SUBMODULES_FILE
from gen_ci.pipeline.job import WORK_FOLDER

# A folder with one of these is a repository or a Python environment of its own.
_FOREIGN_MARKS = {".git", "pyvenv.cfg"}


class SourceTree:
    """Paths start at the root, and use forward slashes."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self.files: list[str] = []
        self.links: dict[str, set[str]] = {}  # each one's next target, and its last
        pending = [""]
        while pending:
            folder = pending.pop()
            for entry in self._entries(folder):
                path = posixpath.join(folder, entry.name)
                if entry.is_symlink():
                    self.links[path] = self._targets(path)
                elif entry.is_file():
                    self.files.append(path)
                elif entry.is_dir() and path not in (".git", BUILD_FOLDER, WORK_FOLDER):
                    pending.append(path)

    def read(self, path: str) -> str:
        """Empty for a file that is not there, such as one that the pull request deletes."""
        file = self._root / path
        is_there = not path.startswith("../") and file.is_file()
        return file.read_text("utf-8", errors="replace") if is_there else ""

    def is_folder(self, path: str) -> bool:
        return (self._root / path).is_dir()

    def submodules(self) -> list[str]:
        return re.findall(r'(?m)^\s*path\s*=\s*"?(.*?)"?\s*$', self.read(SUBMODULES_FILE))

    def _entries(self, folder: str) -> list[os.DirEntry[str]]:
        try:
            entries = list(os.scandir(self._root / folder))
        except PermissionError:  # git cannot read it either, so it is no part of a commit
            return []
        return [] if folder and any(each.name in _FOREIGN_MARKS for each in entries) else entries

    def _targets(self, link: str) -> set[str]:
        file = self._root / link
        targets = file.parent / file.readlink(), os.path.realpath(file)
        return {Path(os.path.relpath(target, self._root)).as_posix() for target in targets}


def is_within(path: str, folder: str) -> bool:
    return folder == "." or f"{path}/".startswith(f"{folder}/")
