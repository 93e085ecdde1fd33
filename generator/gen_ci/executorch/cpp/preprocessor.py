"""Follows a source's includes and macros as far as the checkout has them."""

import os
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from gen_ci.executorch.cpp.macros import Expander, LimitError, parse_definition
from gen_ci.executorch.cpp.outline import Piece, tokens
from gen_ci.executorch.files import unreadable

_HEADER_SUFFIXES = (".h", ".hh", ".hpp", ".hxx")


class Unit(NamedTuple):
    code: list[str]
    headers: set[str]  # their macros count, and their code is not in `code`


class Preprocessor:
    """Each build has its own. Paths are strings here, because `Path` would slow the audit."""

    def __init__(
        self,
        outline_of: Callable[[str], list[Piece]],
        root: Path,
        include_folders: Iterable[Path],
        definitions: Iterable[str],
    ) -> None:
        self._outline_of = outline_of
        self._root = str(root)
        self._folders = [*map(str, include_folders), self._root]
        self._predefined = dict(parse_definition(each.replace("=", " ", 1)) for each in definitions)
        self._find = cache(self._search)

    def run(self, source: Path) -> Unit:
        unit, expander = Unit([], set()), Expander()
        expander.macros.update(self._predefined)
        try:
            self._read(str(source), unit, expander, depth=0, wants_code=True)
        except LimitError as error:
            raise unreadable(source, error) from None
        return unit

    def _read(
        self, file: str, unit: Unit, expander: Expander, depth: int, wants_code: bool
    ) -> None:
        pieces = self._outline_of(file)
        expander.count(len(pieces), depth)
        folder = file.rpartition("/")[0]
        for kind, text in pieces:
            if kind == "code":
                if wants_code:
                    unit.code.extend(expander.expand(tokens(text)))
            elif kind == "undef":
                expander.macros.pop(text, None)
            elif kind != "include":
                name, macro = parse_definition(text)
                if kind == "define" or name not in expander.macros:
                    expander.macros[name] = macro
            elif (included := self._find(text, folder)) and included not in unit.headers:
                if is_header := included.endswith(_HEADER_SUFFIXES) or not wants_code:
                    unit.headers.add(included)
                self._read(included, unit, expander, depth + 1, wants_code=not is_header)

    def _search(self, spelling: str, beside: str) -> str | None:
        name = spelling[1:-1]
        folders = [beside, *self._folders] if spelling.startswith('"') else self._folders
        # <executorch/x.h> names the checkout's own x.h, whatever the checkout's folder is called.
        own = [f"{self._root}/{name.partition('/')[2]}"] if "/" in name else []
        candidates = map(os.path.normpath, [*(f"{folder}/{name}" for folder in folders), *own])
        inside = (path for path in candidates if path.startswith(self._root + "/"))
        return next(filter(os.path.isfile, inside), None)
