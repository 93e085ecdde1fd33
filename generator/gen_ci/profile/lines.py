"""Which lines of the project ran, as far as the line table can tell."""

import os
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from pathlib import Path, PurePosixPath

from gen_ci.profile.line_table import Row
from gen_ci.results.profile import LineRuns
from gen_ci.steps.places import Places


class OwnFiles:
    """Tells the project's files from those of libraries, which may have the same names."""

    def __init__(self, root: Path, places: Places) -> None:
        self._root, self._places = root, places
        self.find = cache(self._find)

    def _find(self, recorded: str) -> str | None:
        """The path from the project's root."""
        if not (found := self._places.find(recorded)):
            return None
        file = os.path.relpath(found, self._root)
        path = PurePosixPath(os.path.normpath(recorded))
        # Every checkout, and every job's copy of it, has the root's name.
        is_in_a_checkout = f"/{path}".endswith(f"/{self._root.name}/{file}")
        from_a_subfolder = "/".join(part for part in path.parts if part != "..")
        is_relative = not path.is_absolute() and f"/{file}".endswith(f"/{from_a_subfolder}")
        return file if (is_in_a_checkout or is_relative) and file.isprintable() else None


def line_runs(rows: list[Row], runs: Mapping[int, int], files: OwnFiles) -> LineRuns:
    """`runs` is by address.

    A line ran if one of its statements began. It never ran if it has instructions of its own, and
    none of them ran. An optimiser leaves many lines between the two.
    """
    executed = sorted(runs)
    began: dict[tuple[str, int], int] = defaultdict(int)
    has_code, partly_ran = set(), set()
    for start, end, recorded, line, is_statement in rows:
        if not (file := files.find(recorded)):
            continue
        place = file, line
        if is_statement:
            began[place] = max(began[place], runs.get(start, 0))
        if start < end:
            has_code.add(place)
            if bisect_left(executed, start) != bisect_left(executed, end):
                partly_ran.add(place)
    lines: LineRuns = defaultdict(dict)
    for place in began.keys() | has_code:
        count = began.get(place)
        if count or place in partly_ran:
            lines[place[0]][place[1]] = count or None
        elif place in has_code:
            lines[place[0]][place[1]] = 0
    return lines


def line_at(rows: list[Row], address: int, files: OwnFiles) -> tuple[str, int] | None:
    for start, end, recorded, line, _ in rows:
        if start <= address < end and (file := files.find(recorded)):
            return file, line
    return None
