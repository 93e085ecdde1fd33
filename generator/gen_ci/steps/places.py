"""Finds the user's file behind a path that a compiler or a test program printed."""

import os
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from pathlib import Path, PurePosixPath

from gen_ci.pipeline.job import WORK_FOLDER
from gen_ci.system.files import unseen
from gen_ci.system.tree import walk

# A file and a line, as in `a.c:12`, `at t/a.t line 12`, `File "a.py", line 12` or `a.c: main: 12`.
PLACE = re.compile(
    r"(?<![\w./+-])([\w./+-]{1,500}\.[A-Za-z]\w{0,3})"
    r"['\"]?(?::|,? (?:at )?line |\s{1,40}line: |: \w{1,200}: (?=\d+\)))(\d{1,9})"
)
# Each C library words it differently, and all of them name the place.
FAILED_ASSERTION = re.compile(r"(?i)\bassert(?:ion)? (?:[`'\"].{0,500}['\"] )?fail| panicked at ")

# No header, since a framework's own has an assertion on nearly every line.
_INCLUDED_SOURCE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*"([^"\n]+\.(?:c|cc|cpp|inc))"', re.M)
_ASSERTION = re.compile("(?i:assert)|EXPECT|CHECK|REQUIRE|_EQUAL|FAIL|TEST_IGNORE")
_NOT_THE_USERS = ("../", f"{WORK_FOLDER}/")


class Places:
    """A path may start in another job's folder, on another machine, or in a build folder.

    Where it could stand for several files it stands for none: no mark is better than a wrong one.
    Each result is a path from the current folder.
    """

    def __init__(self, project_root: Path, job_root: Path, directory: str = ".") -> None:
        """`directory` is the folder of the project in which the program started."""
        self._root, self._job_root, self._directory = project_root, job_root, directory
        self.candidates = cache(self._candidates)
        self._lines = lru_cache(maxsize=8)(_lines_of)

    def find(self, printed: str) -> str | None:
        return self._only(printed, self.candidates(printed))

    def of_error(
        self, printed: str, line: int | None, quote: str, folders: Iterable[str]
    ) -> str | None:
        """`quote` is that line as the compiler showed it. It ran in one of `folders`, if any."""
        files = self.candidates(printed)
        paths = (self._job_root / self._directory / folder / printed for folder in folders)
        if there := list(filter(os.path.isfile, paths)):
            files = list({file for path in there for file in self.candidates(str(path))})
        if line and quote and (len(files) > 1 or not (there or Path(printed).is_absolute())):
            files = [file for file in files if _letters(quote) in _letters(self._line(file, line))]
        return self._only(printed, files)

    def of_assertion(self, printed: str, line: int | None) -> str | None:
        """Unity names a test's own file even for a line of a file that this one includes."""
        files = self.candidates(printed)
        asserting = [file for file in files if line and self._asserts(file, line)]
        file = self._only(printed, asserting or files)
        if file and line and not asserting:
            for name in _INCLUDED_SOURCE.findall("\n".join(self._lines(file))):
                included = self.find(str(Path(file).absolute().parent / name))
                if included and self._asserts(included, line):
                    return included
        return file

    def _only(self, printed: str, files: list[str]) -> str | None:
        start = self._root / self._directory
        if len(files) > 1 and os.path.relpath(start / printed) in files:
            files = [file for file in files if Path(os.path.abspath(file)).is_relative_to(start)]  # noqa: PTH100
        return files[0] if len(files) == 1 else None

    def _candidates(self, printed: str) -> list[str]:
        """The project's files that it may stand for."""
        path = PurePosixPath(os.path.normpath(printed.replace("\\", "/")))
        try:
            files = [self._root / file for file in self._search(path)]
            return list(dict.fromkeys(os.path.relpath(file) for file in files if file.is_file()))
        except OSError:  # such as a name that is too long for a file
            return []

    def _search(self, path: PurePosixPath) -> Iterator[str]:
        if path.is_absolute():
            # Another job's folder lies beside this one's, as <home>/<job>/<the root's name>.
            homes = self._job_root.parent.parent
            if self._job_root != self._root and path.is_relative_to(homes):
                path = PurePosixPath(self._root, *path.relative_to(homes).parts[2:])
            if path.is_relative_to(self._root / WORK_FOLDER):
                return
            if path.is_relative_to(self._root):
                yield str(path)
                return
            if Path(path).exists():  # such as a header of the compiler's
                return
        elif not (direct := os.path.normpath(self._directory / path)).startswith(_NOT_THE_USERS):
            yield direct
        parts = [part for part in path.parts if part not in ("/", "..")]
        if not parts or parts[0] == WORK_FOLDER:
            return
        # Either may have folders in front that the other lacks. A space cuts a printed path short.
        whole, namesakes = "/" + "/".join(parts), self._files_by_name.get(parts[-1], [])
        if longer := [each for each in namesakes if each.endswith((whole, f" {whole[1:]}"))]:
            yield from (each[1:] for each in longer)
        elif not Path(self._job_root, self._directory, path).exists():  # else it was generated
            shorter = sorted((each[1:] for each in namesakes if whole.endswith(each)), key=len)
            yield from shorter[-1:]

    @cached_property
    def _files_by_name(self) -> dict[str, list[str]]:
        """Each path starts at the project's root, with a slash."""
        files: dict[str, list[str]] = {}
        hidden = re.compile(rf"/(?:\.[^/]*|{WORK_FOLDER})$")
        for path, status in walk(str(self._root), leave_out=lambda each: bool(hidden.search(each))):
            if not stat.S_ISDIR(status.st_mode):
                name = path.rpartition("/")[2]
                files.setdefault(name, []).append(path.removeprefix(str(self._root)))
        return files

    def _asserts(self, file: str, line: int) -> bool:
        return bool(_ASSERTION.search(self._line(file, line)))

    def _line(self, file: str, number: int) -> str:
        return "".join(self._lines(file)[number - 1 : number])


def unplaced(printed: str) -> str:
    """A name for a path that was not found, which nobody takes for the file of that name here."""
    return f".../{printed}" if os.path.isfile(printed) and printed[0] != "/" else printed  # noqa: PTH113


def _lines_of(file: str) -> list[str]:
    with suppress(OSError), open(file, encoding="utf-8", errors="replace", opener=unseen) as text:
        return text.read().split("\n")
    return []


def _letters(text: str) -> str:
    """A compiler expands tabs, and puts dots for the ends of a long line."""
    return re.sub(r"(?a)\W", "", text)
