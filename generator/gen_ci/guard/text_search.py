"""Looks for many pieces of text at once, in a time that hardly depends on their number."""

from collections.abc import Iterable

import hyperscan


class TextSearch:
    """It serves one thread at a time."""

    def __init__(self, pieces: Iterable[bytes]) -> None:
        self.pieces = list(pieces)
        self._database = hyperscan.Database()
        is_literal = not any(b"\0" in piece for piece in self.pieces)  # a NUL would end a literal
        self._database.compile(
            expressions=self.pieces if is_literal else list(map(_as_pattern, self.pieces)),
            ids=list(range(len(self.pieces))),
            flags=hyperscan.HS_FLAG_SINGLEMATCH,
            literal=is_literal,
        )

    def found_in(self, content: bytes) -> list[bytes]:
        found: list[bytes] = []
        self._database.scan(content, lambda number, *_: found.append(self.pieces[number]))
        return found


def _as_pattern(piece: bytes) -> bytes:
    return f"-{piece.hex('-')}".replace("-", "\\x").encode()
