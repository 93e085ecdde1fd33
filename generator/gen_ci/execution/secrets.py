"""Keeps the text of secrets and licences out of logs, reports and artifacts."""

import os
from pathlib import Path

MASK = "***"
# Of a secret with several lines, very short ones such as `}` say nothing and occur everywhere.
SHORTEST_MASKED_LINE = 4
SHORTEST_TELLING_LINE = 16
READ_BYTES = 1 << 20


class Secrets:
    def __init__(self) -> None:
        self._masked: list[str] = []  # longest first, since one may hold another
        self._telling: dict[bytes, str] = {}

    def add(self, description: str, text: str) -> None:
        lines = [line.strip() for line in text.splitlines() if line.strip()]
        lines = [line for line in lines if len(line) >= SHORTEST_MASKED_LINE] or lines
        as_printed = (os.fsencode(line).decode(errors="replace") for line in lines)
        self._masked = sorted({*self._masked, *as_printed}, key=len, reverse=True)
        for line in list(filter(_is_telling, lines)) or lines:
            self._telling.setdefault(os.fsencode(line), description)

    def mask(self, text: str, *, cut_before: bool = False, cut_after: bool = False) -> str:
        """Where `text` was cut out of a longer line, half a secret may sit at the cut."""
        for secret in self._masked:
            text = text.replace(secret, MASK)
        if self._masked:
            reach = len(self._masked[0])
            if cut_before:
                start, newline, rest = text.partition("\n")
                text = MASK + start[reach:] + newline + rest
            if cut_after:
                rest, newline, end = text.rpartition("\n")
                text = rest + newline + end[:-reach] + MASK
        return text

    def found_in(self, content: bytes) -> str | None:
        return next((what for line, what in self._telling.items() if line in content), None)

    def found_in_file(self, file: Path) -> str | None:
        if not self._telling:
            return None
        overlap, window = max(map(len, self._telling)), b""
        with file.open("rb") as stream:
            while block := stream.read(READ_BYTES):
                window = window[-overlap:] + block
                if found := self.found_in(window):
                    return found
        return None


def _is_telling(line: str) -> bool:
    """Comments and the armour of keys are shared with files that hold no secret."""
    return len(line) >= SHORTEST_TELLING_LINE and not line.startswith(("#", "-----"))
