"""Finds the user's file behind a path that a compiler or a test program printed."""

import os
import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePosixPath

from gen_ci.pipeline.job import WORK_FOLDER

# A file and a line, as in `a.c:12`, `at t/a.t line 12` or `File "a.py", line 12`.
PLACE = re.compile(
    r"(?<![\w./+-])([\w./+-]{1,500}\.[A-Za-z]\w{0,3})"
    r"['\"]?(?::|,? (?:at )?line |\s{1,40}line: )(\d{1,9})"
)

# No header, since a framework's own has an assertion on nearly every line.
_INCLUDED_SOURCE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*"([^"\n]+\.(?:c|cc|cpp|inc))"', re.M)
_ASSERTION = re.compile("ASSERT|EXPECT|TEST_FAIL|TEST_IGNORE")


class Places:
    """A path may start in another job's folder, on another machine, or in a build folder."""

    def __init__(self, project_root: Path, job_root: Path, directory: str = ".") -> None:
        """`directory` is the folder of the project in which the program started."""
        self._root, self._job_root, self._directory = project_root, job_root, directory
        self._found: dict[str, str | None] = {}

    def find(self, printed: str) -> str | None:
        """The file's path from the current folder, if it is one of the project's files."""
        if printed not in self._found:
            try:
                file = self._search(printed)
            except OSError:  # such as a name that is too long for a file
                file = None
            self._found[printed] = file and os.path.relpath(self._root / file)
        return self._found[printed]

    def of_assertion(self, printed: str, line: int | None) -> str:
        """Unity names a test's own file even for a line of a file that this one includes."""
        if not (file := self.find(printed)):
            return printed
        if line and not self._asserts(file, line):
            for name in _INCLUDED_SOURCE.findall(self._text(file)):
                included = self.find(str(Path(file).absolute().parent / name))
                if included and self._asserts(included, line):
                    return included
        return file

    def _search(self, printed: str) -> str | None:
        path = PurePosixPath(os.path.normpath(printed.replace("\\", "/")))
        if path.is_absolute():
            # Another job's folder lies beside this one's, as <home>/<job>/<the root's name>.
            homes = self._job_root.parent.parent
            if self._job_root != self._root and path.is_relative_to(homes):
                path = PurePosixPath(self._root, *path.relative_to(homes).parts[2:])
            if path.is_relative_to(self._root):
                path = path.relative_to(self._root)
            elif Path(path).exists():  # such as a header of the compiler's
                return None
        elif (self._root / self._directory / path).is_file():
            path = PurePosixPath(os.path.normpath(self._directory / path))
        parts = [part for part in path.parts if part not in ("/", "..")]
        if not parts or parts[0] == WORK_FOLDER:
            return None
        if self._root.joinpath(*parts).is_file():
            return "/".join(parts)
        whole = "/".join(parts)
        # Either may have folders in front that the other lacks. A space cuts a printed path short.
        namesakes = self._files_by_name.get(parts[-1], [])
        if longer := [each for each in namesakes if each.endswith((f"/{whole}", f" {whole}"))]:
            return longer[0] if len(longer) == 1 else None
        return max(
            (each for each in namesakes if whole.endswith(f"/{each}")), key=len, default=None
        )

    @cached_property
    def _files_by_name(self) -> dict[str, list[str]]:
        files: dict[str, list[str]] = {}
        for folder, below, names in os.walk(self._root):
            below[:] = [name for name in below if name != WORK_FOLDER and not name.startswith(".")]
            start = f"{folder}/".removeprefix(f"{self._root}/")
            for name in names:
                files.setdefault(name, []).append(start + name)
        return files

    def _asserts(self, file: str, line: int) -> bool:
        return bool(_ASSERTION.search("".join(self._text(file).split("\n", line)[line - 1 : line])))

    def _text(self, file: str) -> str:
        with suppress(OSError):
            return Path(file).read_text(encoding="utf-8", errors="replace")
        return ""
