"""Names and globs that stand for tests and cases."""

import re
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase


class Globs:
    """Finds those that match a name without trying each: a glob is filed under its plain text."""

    def __init__(self, patterns: Iterable[str], names: Collection[str]) -> None:
        """A pattern with brackets that is one of `names` stands only for itself."""
        self._order = {pattern: order for order, pattern in enumerate(patterns)}
        self._by_text: dict[str, list[str]] = {}
        for pattern in self._order:
            if is_glob(pattern) or ("[" in pattern and pattern not in names):
                texts = re.split(r"[*?]|\[.*\]", pattern)
                best = max(texts, key=lambda text: len(text) - len(self._by_text.get(text, ())))
                self._by_text.setdefault(best, []).append(pattern)
        self._lengths = set(map(len, self._by_text))

    def matching(self, name: str) -> list[str]:
        """In the order in which they were given."""
        texts = {name[at : at + n] for n in self._lengths for at in range(len(name) - n + 1)}
        candidates = {name, *(each for text in texts for each in self._by_text.get(text, ()))}
        found = (each for each in candidates if each in self._order and matches(name, each))
        return sorted(found, key=self._order.__getitem__)


def is_glob(name: str) -> bool:
    return "*" in name or "?" in name


def matches(name: str, pattern: str) -> bool:
    """A name may hold brackets, and then stands for itself too."""
    return name == pattern or fnmatchcase(name, pattern)
