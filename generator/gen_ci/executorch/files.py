"""Questions about the checkout that several rules ask."""

import difflib
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice, takewhile
from pathlib import Path

from gen_ci.errors import InvalidFileError
from gen_ci.executorch.rules import Rule
from gen_ci.findings import Finding
from gen_ci.matrix.stages import BUILD_FOLDER
from gen_ci.pipeline.job import WORK_FOLDER
from gen_ci.system.tree import walk

MAX_SOURCE_BYTES = 16 << 20
THIRD_PARTY = ("third-party", "third_party")
OUTPUT_FOLDERS = (BUILD_FOLDER, WORK_FOLDER)


def shown(path: Path) -> str:
    """A finding's file, from the current folder, so that terminals and editors can open it."""
    return os.path.relpath(path)


def note_if(condition: object, finding: Finding) -> Finding:
    return finding._replace(severity="note") if condition else finding


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            content = stream.read(min(path.stat().st_size, MAX_SOURCE_BYTES) + 1)
    except OSError as error:
        raise unreadable(path, error.strerror) from None
    if len(content) > MAX_SOURCE_BYTES:
        raise unreadable(path, f"larger than {MAX_SOURCE_BYTES:,} bytes")
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise unreadable(path, "it is UTF-16; save it as UTF-8")
    return content.decode("utf-8-sig", errors="replace")


def unreadable(path: Path, cause: object) -> InvalidFileError:
    return InvalidFileError(Rule.UNREADABLE.finding(f"cannot be read: {cause}", shown(path)))


def visible(top: Path, leave_out: tuple[str, ...]) -> Iterator[Path]:
    """All below `top`, but for hidden folders and those named in `leave_out`."""

    def is_left_out(path: str) -> bool:
        name = path.rpartition("/")[2]
        return (name[0] == "." or name in leave_out) and Path(path).is_dir()

    found = walk(f"{top}/", leave_out=is_left_out)  # with the slash, `top` may be a link
    return (Path(path) for path, _ in islice(found, 1, None))


class ProjectFiles:
    def __init__(self, root: Path) -> None:
        self.root = root

    def name(self, path: Path) -> str:
        """A path as the matrix spells it."""
        return Path(os.path.relpath(path, self.root)).as_posix()

    def first_missing(self, path: Path) -> Path:
        """The topmost folder of a missing path that does not exist, or else the path itself."""
        return next((part for part in reversed(path.parents) if not os.path.lexists(part)), path)

    def is_fetched_later(self, path: Path) -> bool:
        """Whether a missing path is in a submodule or a clone, which this checkout lacks."""
        gap = self.first_missing(path)
        if gap.parent != self.root and gap.parent.is_dir() and not any(gap.parent.iterdir()):
            return True  # how git leaves a submodule that it has not checked out
        return gap != path and any(part in THIRD_PARTY for part in self.name(gap).split("/"))

    def new_place(self, path: Path, unlikely: Sequence[Path] = ()) -> str | None:
        """Where a missing path has most likely gone."""
        old = self.name(path)

        def likeness(new: str) -> tuple[int, float]:
            matches = map(str.__eq__, old.split("/")[::-1], new.split("/")[::-1])
            return sum(takewhile(bool, matches)), difflib.SequenceMatcher(None, old, new).ratio()

        # Every folder has a CMakeLists.txt, so only its folder's name tells where it went.
        if path.name == "CMakeLists.txt":
            return None if path.parent.exists() else self.new_place(path.parent, unlikely)
        places = self._by_name.get(path.name, [])
        likely = (place for place in places if not any(map(place.is_relative_to, unlikely)))
        return max(map(self.name, likely), key=likeness, default=None)

    def absence(self, path: Path, unlikely: Sequence[Path] = ()) -> str:
        place = self.new_place(path, unlikely)
        return f"{self.name(path)} does not exist" + (f" (moved to {place}?)" if place else "")

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        by_name = defaultdict(list)
        for path in visible(self.root, OUTPUT_FOLDERS):
            by_name[path.name].append(path)
        return by_name
