"""Looks for many pieces of text at once, in a time that hardly depends on their number."""

from collections.abc import Iterable

import hyperscan


class TextSearch:
    """It serves one thread at a time."""

    def __init__(self, pieces: Iterable[bytes], *, as_patterns: bool = False) -> None:
        self.pieces = expressions = list(pieces)
        if not as_patterns and any(b"\0" in piece for piece in self.pieces):  # it ends a literal
            expressions, as_patterns = list(map(_as_pattern, self.pieces)), True
        self._database = hyperscan.Database()
        self._database.compile(
            expressions=expressions,
            ids=list(range(len(self.pieces))),
            flags=hyperscan.HS_FLAG_SINGLEMATCH,
            literal=not as_patterns,
        )

    def found_in(self, content: bytes) -> list[bytes]:
        found: list[bytes] = []
        self._database.scan(content, lambda number, *_: found.append(self.pieces[number]))
        return found


def _as_pattern(piece: bytes) -> bytes:
    return f"-{piece.hex('-')}".replace("-", "\\x").encode()
