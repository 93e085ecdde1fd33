"""A set of paths that a pattern can be matched against without trying each path."""

import fnmatch
import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cache

from gen_ci.changes.patterns import ANYWHERE


class PathSet:
    """Paths start at the root, and use forward slashes."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._members = set(paths)
        self._children: dict[str, set[str]] = defaultdict(set)  # the names in each folder
        self._by_name: dict[str, list[str]] = defaultdict(list)  # members, and folders above them
        self._overlapping = cache(self._search)
        for path in self._members:
            while path:
                folder, _, name = path.rpartition("/")
                if name in self._children[folder]:
                    break
                self._children[folder].add(name)
                self._by_name[name].append(path)
                path = folder

    def overlapping(self, patterns: Iterable[str]) -> set[str]:
        """The members that are at, below or above a path that matches.

        A member that is above the path is a submodule or a link, through which the path leads.
        """
        return set[str]().union(*map(self._overlapping, patterns))

    def _search(self, pattern: str) -> set[str]:
        parts = pattern.removeprefix(ANYWHERE).split("/")
        places, passed = [""], []
        if pattern.startswith(ANYWHERE):
            names = _matching(self._by_name, parts.pop(0))
            places = [path for name in names for path in self._by_name[name]]
        for part in parts:
            if part == "**":
                break
            passed += places
            places = self._below(places, part)
        while places:
            passed += places
            places = self._below(places, "*")
        return self._members.intersection(passed)

    def _below(self, folders: list[str], part: str) -> list[str]:
        return [
            posixpath.join(folder, name)
            for folder in folders
            if folder in self._children
            for name in _matching(self._children[folder], part)
        ]


def _matching(names: Collection[str], part: str) -> Iterator[str]:
    if part in names:  # a name may itself hold a wildcard's character
        yield part
    if any(wildcard in part for wildcard in "*?["):
        yield from fnmatch.filter(names, part)
