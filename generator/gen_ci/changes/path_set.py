"""A set of paths that a pattern can be matched against without trying each path."""

import fnmatch
import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from gen_ci.pipeline.patterns import ANYWHERE


class PathSet:
    """Paths start at the root, and use forward slashes."""

    def __init__(self, paths: Iterable[str] = ()) -> None:
        self._members: set[str] = set()
        self._children: dict[str, set[str]] = defaultdict(set)  # the names in each folder
        self._by_name: dict[str, list[str]] = defaultdict(list)  # members, and folders above them
        self._answers: dict[str, bool] = {}
        for path in paths:
            self.add(path)

    def add(self, path: str) -> None:
        self._members.add(path)
        self._answers.clear()
        while path:
            folder, _, name = path.rpartition("/")
            if name in self._children[folder]:
                break
            self._children[folder].add(name)
            self._by_name[name].append(path)
            path = folder

    def overlaps(self, pattern: str) -> bool:
        """Whether a member is at, below or above a path that matches.

        A member that is above the path is a submodule or a link, through which the path leads.
        """
        if pattern not in self._answers:
            self._answers[pattern] = self._search(pattern)
        return self._answers[pattern]

    def _search(self, pattern: str) -> bool:
        parts = pattern.removeprefix(ANYWHERE).split("/")
        places = [""]
        if pattern.startswith(ANYWHERE):
            names = _matching(self._by_name, parts.pop(0))
            places = [path for name in names for path in self._by_name[name]]
        for part in parts:
            if not self._members.isdisjoint(places):
                return True
            if part == "**":
                break
            places = [
                posixpath.join(folder, name)
                for folder in places
                for name in _matching(self._children.get(folder, ()), part)
            ]
        return bool(places)


def _matching(names: Collection[str], part: str) -> Iterator[str]:
    if part in names:  # a name may itself hold a wildcard's character
        yield part
    if any(wildcard in part for wildcard in "*?["):
        yield from fnmatch.filter(names, part)
