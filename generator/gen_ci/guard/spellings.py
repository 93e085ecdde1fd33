"""Finds lines of text as they are, and as JSON, XML, a URL, a shell, make or Ninja escapes them.

No format changes a plain character. So a line is filed under one run of those, and its pattern,
which allows every escape for each other character, is tried only where that run occurs.
"""

import os
import re
import string
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gen_ci.guard.text_search import TextSearch

LONGEST_ESCAPE = 40  # of one character, in several formats at once
_LONGEST_RUN = 256  # to file a line under
_FEWEST_LETTERS = 4  # with fewer, the pattern would match text that has nothing to do with it

_PLAIN = re.compile(r"[A-Za-z0-9_.-]+")
_QUOTING = "\\$'\""  # what formats add, so a run of these may grow to any other
_PART = re.compile(rf"({_PLAIN.pattern})|([{re.escape(_QUOTING)}]+)|.", re.DOTALL)
_EDGE = re.sub(_PLAIN, "", string.punctuation) + " "
_ENTITIES = {"&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "apos"}
_NOT_TEXT = re.compile("[\0-\b\x0e-\x1f\udc80-\udcff]")


def is_binary(text: str) -> bool:
    """Half of all random bytes are not text. Words in Latin-1 have far fewer of those."""
    return len(_NOT_TEXT.findall(text)) * 5 > len(text)


class Line:
    def __init__(self, text: str) -> None:
        self.text, self.raw = text, os.fsencode(text)
        self.runs = [run.encode() for run in _PLAIN.findall(text)]
        others = len(text) - sum(map(len, self.runs))
        is_text = "\0" not in text and not is_binary(text)
        self.may_be_escaped = bool(others) and is_text and len(text.strip(_EDGE)) >= _FEWEST_LETTERS
        self.longest = len(self.raw) + others * LONGEST_ESCAPE * self.may_be_escaped

    def is_in(self, content: bytes) -> bool:
        return self.raw in content or (
            self._may_be_in(content) and bool(self._bytes_pattern.search(content))
        )

    def replaced(self, text: str, mask: str, forms: Iterable[str] = ()) -> str:
        """Outside the exact `forms`, punctuation at its ends stays: it may belong to the format."""
        for form in sorted({self.text, *forms}, key=len, reverse=True):
            text = text.replace(form, mask)
        if self._may_be_in(text.encode(errors="replace")):
            text = self._pattern.sub(lambda found: found[1] + mask + found[2], text)
        return text

    def _may_be_in(self, content: bytes) -> bool:
        return self.may_be_escaped and all(run in content for run in self.runs)

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        start, end = len(self.text) - len(self.text.lstrip(_EDGE)), len(self.text.rstrip(_EDGE))
        parts = list(_PART.finditer(self.text))
        before, middle, after = (
            "".join(_spelling(part) for part in parts if low <= part.start() < high)
            for low, high in ((0, start), (start, end), (end, len(self.text)))
        )
        return re.compile(f"({before}){middle}({after})")

    @cached_property
    def _bytes_pattern(self) -> re.Pattern[bytes]:
        return re.compile(os.fsencode(self._pattern.pattern))


class Spellings:
    """Many lines, for one thread at a time. Adding and searching may take turns at little cost."""

    def __init__(self, few: int = 0) -> None:
        """Up to `few` runs are tried in turn, which spares the setting up of a search."""
        self._few = few
        self._known: set[str] = set()
        self._by_run: dict[bytes, list[Line]] = {b"": []}
        self._new: list[bytes] = []
        self._searches: list[TextSearch] = []  # each for more runs than the next
        self.longest = 0  # that a line may be, once it is escaped

    def add(self, text: str) -> None:
        if text in self._known:
            return
        self._known.add(text)
        line = Line(text)
        self.longest = max(self.longest, line.longest)
        runs = [run[-_LONGEST_RUN:] for run in (line.runs if line.may_be_escaped else [line.raw])]
        # A long run is rare in other text, and one that few lines share leaves few to try.
        run = max(runs, key=lambda run: len(run) - len(self._by_run.get(run, ())), default=b"")
        if run not in self._by_run:
            self._new.append(run)
        self._by_run.setdefault(run, []).append(line)

    def candidates(self, content: bytes) -> Iterator[Line]:
        if len(self._new) > self._few:
            from gen_ci.guard.text_search import TextSearch

            while self._searches and len(self._searches[-1].pieces) <= len(self._new):
                self._new += self._searches.pop().pieces
            self._searches.append(TextSearch(self._new))
            self._new = []
        runs = [b"", *(run for run in self._new if run in content)]
        runs += (run for search in self._searches for run in search.found_in(content))
        return (line for run in runs for line in self._by_run[run])


def _spelling(part: re.Match[str]) -> str:
    """No repeat gives back what it has taken, so no text makes a search slow."""
    if part[1]:
        return re.escape(part[1])
    quoting = "(?:" + "|".join(map(_forms, _QUOTING)) + ")"
    if part[2]:
        return f"{quoting}{{{len(part[2])},{8 * len(part[2]) + 8}}}+"
    return f"{quoting}{{0,8}}+" * bool(part.start()) + f"(?:{_forms(part[0])})"


def _forms(character: str) -> str:
    code, raw = ord(character), os.fsencode(character)
    units = character.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    after_backslash = [
        r"\\+".join(f"u{unit}" for unit in units),
        r"\\+".join(f"x{byte:02x}" for byte in raw),
        r"\\+".join(f"{byte:03o}" for byte in raw),
        *("t" if character == "\t" else ""),
    ]
    entities = [f"#0*{code}", f"#x0*{code:x}", *_ENTITIES.get(character, "").split()]
    in_url = "".join(f"%{byte:02x}" for byte in raw) + ("|\\+" if character == " " else "")
    escapes = rf"(?:\\|(?<=\\))(?:{'|'.join(after_backslash)})|&(?:amp;)*(?:{'|'.join(entities)});"
    return f"(?i:{escapes}|{in_url})|{re.escape(character)}"
