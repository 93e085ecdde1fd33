"""Looks for many pieces of text at once, in a time that hardly depends on their number."""

from collections.abc import Iterable

import hyperscan


class TextSearch:
    """It serves one thread at a time. No piece may hold a NUL byte."""

    def __init__(self, pieces: Iterable[bytes]) -> None:
        self.pieces = list(pieces)
        self._database = hyperscan.Database()
        self._database.compile(
            expressions=self.pieces,
            ids=list(range(len(self.pieces))),
            flags=hyperscan.HS_FLAG_SINGLEMATCH,
            literal=True,
        )

    def found_in(self, content: bytes) -> list[bytes]:
        found: list[bytes] = []
        self._database.scan(content, lambda number, *_: found.append(self.pieces[number]))
        return found
