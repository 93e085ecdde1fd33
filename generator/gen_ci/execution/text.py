"""Turns a program's bytes into text, in bounded memory however much it prints."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator

MAX_LINE = 1 << 16

_ESCAPES = re.compile(r"\x1b\[[0-9;?]{0,32}[A-Za-z]")
_UNPRINTABLE = re.compile("[\0-\b\v-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class Lines:
    """Holds back the unfinished line, since "2" may yet become "2.5"."""

    def __init__(self) -> None:
        utf8 = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self._decoder = io.IncrementalNewlineDecoder(utf8, translate=True)
        self.unfinished = ""

    def feed(self, chunk: bytes) -> str:
        """The lines that `chunk` completes. Past MAX_LINE, an unfinished one comes out too."""
        text = self.unfinished + self._decoder.decode(chunk)
        end = text.rfind("\n") + 1
        if len(text) - end > MAX_LINE:
            end = len(text)
        self.unfinished = text[end:]
        return text[:end]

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
