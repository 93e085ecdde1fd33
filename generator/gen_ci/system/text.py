"""Turns a program's bytes into text, in bounded memory however much it prints."""

import codecs
import re
from collections.abc import Collection, Iterable, Iterator, Sequence

MAX_LINE = 1 << 16

_ESCAPES = re.compile(r"\x1b\[[0-9;?]{0,32}[A-Za-z]")
# A UART's driver may add a carriage return to a line end that has one, or put it last.
_LINE_END = re.compile(r"\r*\n\r*|\r+")
_UNPRINTABLE = re.compile("[\0-\b\v-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class LineSplitter:
    """Holds back the unfinished line, since "2" may yet become "2.5"."""

    def __init__(self) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self._line_end = ""  # that of the last chunk, which the next one may continue
        self.unfinished = ""

    def feed(self, chunk: bytes) -> str:
        """The lines that `chunk` completes. Past MAX_LINE, an unfinished one comes out too."""
        text = self.unfinished + self._with_plain_ends(
            self._decoder.decode(chunk).replace("\0", "")
        )
        end = text.rfind("\n") + 1
        if len(text) - end > MAX_LINE:
            end = len(text)
        self.unfinished = text[end:]
        return text[:end]

    def _with_plain_ends(self, text: str) -> str:
        before, text = self._line_end, self._line_end + text
        if text.rstrip("\r").endswith("\n"):
            self._line_end = "\n"
        else:
            self._line_end = "\r" if text.endswith("\r") else ""
        return (_LINE_END.sub("\n", text) if "\r" in text else text)[len(before) :]

    def finish(self) -> str:
        text, self.unfinished = self.unfinished + self._decoder.decode(b"", final=True), ""
        return text.removesuffix("\n") + "\n" if text else ""

    def of(self, chunks: Iterable[bytes]) -> Iterator[str]:
        yield from filter(None, map(self.feed, chunks))
        if last := self.finish():
            yield last


def without_colour(text: str) -> str:
    return _ESCAPES.sub("", text)


def printable(text: str) -> str:
    """Text that neither steers a terminal nor breaks XML."""
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", text)


def first_few(names: Collection[str], most: int = 3) -> str:
    """Such as "a, b, c and 7 more". Names that have no order of their own are sorted."""
    first = (names if isinstance(names, Sequence) else sorted(names))[:most]
    rest = len(names) - most
    return printable(", ".join(first)) + (f" and {rest:,} more" if rest > 0 else "")
