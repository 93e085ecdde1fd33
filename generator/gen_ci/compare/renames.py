"""Pairs removed images with added ones, since a name with a version is new in each change."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise, product
from typing import NamedTuple

_SUFFIX = re.compile(r"\.[A-Za-z]\w*$")  # the end of `app-1.2` is none
_WORD = re.compile(r"[^\W\d_]+|\d+")  # so that `app2` and `app3` share one


class _Name(NamedTuple):
    whole: str
    folder: str
    words: set[str]  # of the file's own name, without its suffix
    suffix: str
    traits: set[object]  # its folder, words and pairs of words: `m3-1.4` is not `m4-1.3`


def renames(removed: set[str], added: set[str], *, is_alone: bool) -> Iterator[tuple[str, str]]:
    """`is_alone` says that the job has one image of this kind, whose suffix may then change."""
    old, new = ([_parse(name) for name in sorted(names)] for names in (removed, added))
    crowd = Counter((name.folder, name.suffix) for name in old + new)

    def may_be_one(was: _Name, now: _Name) -> bool:
        are_the_only = len(old) == len(new) == 1 or (
            was.folder == now.folder and crowd[was.folder, was.suffix] == 2
        )
        are_alike = are_the_only or not was.words.isdisjoint(now.words)
        return are_alike and (is_alone or was.suffix == now.suffix)

    pairs = [pair for pair in product(old, new) if may_be_one(*pair)]
    paired: set[str] = set()
    for was, now in sorted(pairs, key=lambda pair: len(pair[0].traits ^ pair[1].traits)):
        if paired.isdisjoint(pair := (was.whole, now.whole)):
            paired.update(pair)
            yield pair


def _parse(name: str) -> _Name:
    stem = _SUFFIX.sub("", name)
    folder, _, own = stem.rpartition("/")
    words = _WORD.findall(stem)
    traits = {(folder,), *words, *pairwise(words)}
    return _Name(name, folder, set(_WORD.findall(own)), name.removeprefix(stem), traits)
