"""Which other families' folders a family's build uses, by an include, by CMake or by a link.

The files are searched as text, and nothing is evaluated, so a mention counts as a use.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from gen_ci.changes.cmake_branches import without_branches_of_others
from gen_ci.changes.source_tree import SourceTree, is_within

SHARED_FAMILY = "generic"  # every family falls back on its kernels

_SOURCES = (".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".s", ".S", ".asm")
_HEADERS = (".h", ".hh", ".hpp", ".hxx", ".inc", ".inl", ".ipp", ".def")
_CMAKE = ("CMakeLists.txt", ".cmake")
_PROSE = (".md", ".rst")

_INCLUDE = re.compile(r'(?:#[ \t]*include\w*|\.include|\.incbin)[ \t]*["<]([^">\n]+)')
_CMAKE_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*")|#.*')


class Families:
    def __init__(
        self, tree: SourceTree, backend: str, names: set[str], changed: Iterable[str]
    ) -> None:
        self._tree, self._backend, self._names = tree, backend, names - {SHARED_FAMILY}
        self._changed = changed  # a file that still includes a deleted one uses its family
        self.used_by = cache(self._used_by)
        self._read = cache(tree.read)

    def owner(self, path: str) -> str | None:
        """The family whose folder holds the path. None for a path that all families share."""
        name = path.removeprefix(f"{self._backend}/").partition("/")[0]
        return name if name in self._names and self.in_backend(path) else None

    def in_backend(self, path: str) -> bool:
        return is_within(path, self._backend)

    @cached_property
    def outside_users(self) -> dict[str, list[str]]:
        """For each family, the sources, CMake files and links outside the backend that use it."""
        users = defaultdict(list)
        backend = re.escape(posixpath.basename(self._backend))
        for path in self._tree.files:
            is_code = path.endswith((*_SOURCES, *_HEADERS, *_CMAKE))
            if is_code and not (self.in_backend(path) or self._selects_family(path)):
                text = self._tree.read(path)
                for name in filter(text.__contains__, self._names):
                    folder = re.escape(name)
                    if re.search(rf'(?:{backend}|\}})/{folder}\b|include\s*["<]{folder}/', text):
                        users[name].append(path)
        for link, targets in self._tree.links.items():
            if not self.in_backend(link):
                for name in filter(None, map(self.owner, targets)):
                    users[name].append(link)
        return users

    def _used_by(self, family: str) -> set[str]:
        """The family itself, the families that it uses, those that they use, and so on."""
        found = {family}
        pending = [*self._files_of[family], *filter(self._is_always_built, self._files_of[None])]
        pending += filter(self._selects_family, self._tree.files)
        seen = set()
        while pending:
            if (path := pending.pop()) in seen:
                continue
            seen.add(path)
            for used in self._uses(path, family):
                owner = self.owner(used)
                if owner is None:
                    pending.append(used)
                elif owner not in found:
                    found.add(owner)
                    pending += self._files_of[owner]
        return found

    def _is_always_built(self, shared_file: str) -> bool:
        """A shared header, by contrast, counts only for the families that include it."""
        return (
            shared_file.endswith((*_SOURCES, *_CMAKE))
            or shared_file in self._tree.links
            or is_within(shared_file, self._folder(SHARED_FAMILY))
        )

    def _selects_family(self, path: str) -> bool:
        """Whether it is CMake code at or above the backend, which has a branch for each family."""
        return path.endswith(_CMAKE) and is_within(self._backend, posixpath.dirname(path) or ".")

    def _uses(self, path: str, family: str) -> Iterator[str]:
        """The files, and the folders of families, that `path` uses in a build for `family`."""
        for target in self._tree.links.get(path, ()):
            yield target
            if self._tree.is_folder(target):
                yield from (file for file in self._tree.files if is_within(file, target))
        if path.endswith(_PROSE):
            return
        text = self._read(path)
        if path.endswith(_CMAKE):
            text = _CMAKE_COMMENT.sub(lambda match: match[1] or "", text)
            if self._selects_family(path):
                text = without_branches_of_others(text, family, self._names)
            # A variable can carry a bare name into a path, and a wildcard can match any family.
            words = set(re.findall(r"[\w.+-]+", text))
            backend = re.escape(posixpath.basename(self._backend))
            if re.search(rf"(?:\.\.|{backend})/\*[^.]", text) and self.in_backend(path):
                words |= self._names
            files = (file for word in words for file in self._by_name.get(word, ()))
            yield from (file for file in files if not self.owner(file))
        else:
            words = set(re.findall(r"(?<![\w.+-])[\w.+-]++(?=/)|(?<=/)[\w.+-]+", text))
            for spelling in _INCLUDE.findall(text):
                yield from self._included(spelling, path, family)
        yield from map(self._folder, words & self._names)

    def _included(self, spelling: str, includer: str, family: str) -> list[str]:
        """The include path is not known, so this is each file that the spelling could mean."""
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(includer), spelling))
        namesakes = self._by_name.get(posixpath.basename(spelling), [])
        if beside in namesakes or (".." in spelling and self._read(beside)):
            return [beside]
        ending = "/" + posixpath.normpath(spelling).rpartition("../")[2]
        fitting = [
            file for file in namesakes if f"/{file}".endswith(ending) or ending.endswith(f"/{file}")
        ]
        # Families name their headers alike, and each means its own.
        nearest = (None, family, self.owner(includer))
        return [file for file in fitting if self.owner(file) in nearest] or fitting

    def _folder(self, family: str) -> str:
        return posixpath.normpath(f"{self._backend}/{family}")

    @cached_property
    def _files_of(self) -> dict[str | None, set[str]]:
        """The backend's files and links, by their family."""
        files = defaultdict(set)
        for path in filter(self.in_backend, (*self._tree.files, *self._tree.links, *self._changed)):
            files[self.owner(path)].add(path)
        return files

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        files = defaultdict(list)
        for path in set().union(*self._files_of.values()):
            files[posixpath.basename(path)].append(path)
        return files
