"""The text of a job's secrets and licences: what to mask in logs, and what to look for in files."""

import os
import re
from threading import Lock

from gen_ci.guard.decodings import decodings
from gen_ci.guard.encodings import in_base64, in_utf16, masked_rows
from gen_ci.guard.spellings import Spellings, is_binary

MASK = "***"
# Of a secret with several lines, very short ones such as `}` say nothing and occur everywhere.
SHORTEST_MASKED_LINE = 4
SHORTEST_TELLING_LINE = 16
SHORTEST_TELLING_SECRET = 8
LONGEST_PIECE = 256  # bytes; the end of a longer line stands for it in a search
_FEWEST_DIFFERENT_BYTES = 10  # of a long binary secret
_FEW_LINES = 32  # trying each of so many in turn is quicker than setting up a search


class Secrets:
    """Several threads may add and mask at once."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._masked = Spellings(_FEW_LINES)
        self._texts = b""  # of those that a variable holds
        self._telling: dict[bytes, str] = {}

    def add(self, description: str, text: str, name: str = "") -> None:
        """`name` is the variable that holds it, if there is one."""
        self._add_text(description, text, name)
        for data in decodings(os.fsencode(text)):
            if not is_binary(decoded := os.fsdecode(data)):
                self._add_text(f"{description}, decoded", decoded, name)
            elif piece := _binary_piece(data):
                with self._lock:
                    self._telling.setdefault(piece, f"{description}, decoded")

    def _add_text(self, description: str, text: str, name: str) -> None:
        lines = [line.strip() for line in text.replace("\0", "\n").splitlines() if line.strip()]
        lines = [line for line in lines if len(line) >= SHORTEST_MASKED_LINE] or lines
        telling = list(filter(_is_telling, lines)) or list(filter(_is_unusual, lines))
        if name and lines and not telling:
            telling = [f"{name}={lines[0]}"]  # as a dump of the environment has it
        with self._lock:
            for line in lines:
                self._masked.add(os.fsencode(line).decode(errors="replace"))  # as it is printed
            for line in telling:
                self._telling.setdefault(_piece(line), description)
                raw = os.fsencode(line)
                for form in (*in_base64(raw), *in_utf16(raw)) if name else ():
                    self._masked.add(form)
            if name and telling:
                self._texts += os.fsencode(f"{text}\n")

    def telling(self) -> dict[bytes, str]:
        """The pieces of text that give a secret away, each with the description of that secret."""
        with self._lock:
            return dict(self._telling)

    def mask(self, text: str, *, cut_before: bool = False, cut_after: bool = False) -> str:
        """Where `text` was cut out of a longer line, half a secret may sit at the cut."""
        if not (reach := self._masked.longest):
            return text
        with self._lock:
            lines = list(self._masked.candidates(text.encode(errors="replace")))
        if self._texts:
            text = masked_rows(text, self._texts, MASK)
        # The longest goes first, since it may hold another.
        for line in sorted(lines, key=lambda line: len(line.text), reverse=True):
            text = line.replaced(text, MASK)
        if cut_before:
            start, newline, rest = text.partition("\n")
            text = MASK + start[reach:] + newline + rest
        if cut_after:
            rest, newline, end = text.rpartition("\n")
            text = rest + newline + end[:-reach] + MASK
        return text


def _piece(line: str) -> bytes:
    return os.fsencode(line)[-LONGEST_PIECE:]


def _binary_piece(data: bytes) -> bytes | None:
    """It leaves out padding, such as erased flash, and a key so plain that any program holds it."""
    is_padded = data[-1] == data[-2] or not data[-1]
    piece = (data.rstrip(data[-1:]) if is_padded else data)[-LONGEST_PIECE:]
    enough = min(_FEWEST_DIFFERENT_BYTES, max(len(piece), SHORTEST_TELLING_SECRET) - 2)
    return piece if len(set(piece)) >= enough else None


def _is_telling(line: str) -> bool:
    """Comments and the armour of keys are shared with files that hold no secret."""
    return len(line) >= SHORTEST_TELLING_LINE and not line.startswith(("#", "-----"))


def _is_unusual(line: str) -> bool:
    """A few characters, or a plain word such as a user's name, occur in any program."""
    is_word = len(line) < SHORTEST_TELLING_LINE and re.fullmatch("[A-Z]?[a-z]+|[A-Z]+", line)
    return len(line) >= SHORTEST_TELLING_SECRET and not is_word
