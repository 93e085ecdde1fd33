"""Names and globs that stand for tests and cases."""

import fnmatch
from collections import defaultdict
from collections.abc import Collection, Iterable


def patterns_by_name(patterns: Iterable[str], names: Collection[str]) -> dict[str, list[str]]:
    """Those that match each name, in their order. One with brackets may be a name itself."""
    found = defaultdict(list)
    for pattern in patterns:
        matched = {pattern} if pattern in names else set()
        if is_glob(pattern) or ("[" in pattern and not matched):
            matched.update(fnmatch.filter(names, pattern))
        for name in matched:
            found[name].append(pattern)
    return found


def is_glob(name: str) -> bool:
    return "*" in name or "?" in name


def matches(name: str, pattern: str) -> bool:
    """A name may hold brackets, and then stands for itself too."""
    return name == pattern or fnmatch.fnmatchcase(name, pattern)
