"""Reading bytes that arrive in chunks of any size."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from typing import IO

BLOCK = 1 << 18  # small enough to stay in the processor's cache from one step to the next
START = 512  # bytes that suffice to tell any format
_LARGEST_IN_MEMORY = 8 << 20


class BadArchiveError(Exception):
    """Says what is wrong with an archive. The caller knows which one it is."""


class CutOffError(BadArchiveError):
    def __init__(self) -> None:
        super().__init__("it is cut off")


class Cursor:
    """A place in the chunks. Unlike a buffered file, it hands a whole chunk on without a copy."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._chunk, self._offset = filter(None, chunks), b"", 0

    def read(self, size: int) -> bytes:
        """Fewer bytes only at the end."""
        while len(self._chunk) - self._offset < size and (more := next(self._chunks, b"")):
            self._chunk, self._offset = self._chunk[self._offset :] + more, 0
        piece = self._chunk[self._offset : self._offset + size]
        self._offset += len(piece)
        return piece

    def take(self, size: int) -> Iterator[bytes]:
        """Exactly so many bytes."""
        while size > 0:
            if self._offset == len(self._chunk):
                self._chunk, self._offset = next(self._chunks, b""), 0
            if not (piece := self.read(min(size, len(self._chunk) - self._offset))):
                raise CutOffError
            size -= len(piece)
            yield piece

    def step_back(self, size: int) -> None:
        """Within the last `read`."""
        self._offset -= size

    def rest(self) -> Iterator[bytes]:
        return chain([self._chunk[self._offset :]], self._chunks)


def chunks_of(file: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(file.read, BLOCK), b"")


def peek(chunks: Iterator[bytes], start: bytes = b"") -> bytes:
    """Take chunks until there are enough bytes to tell a format, or no more."""
    while len(start) < START and (chunk := next(chunks, None)) is not None:
        start += chunk
    return start


def drain(chunks: Iterator[bytes]) -> None:
    for _ in chunks:
        pass


@contextmanager
def as_file(chunks: Iterator[bytes], folder: str | None = None) -> Iterator[IO[bytes]]:
    with tempfile.SpooledTemporaryFile(_LARGEST_IN_MEMORY, dir=folder) as file:
        for chunk in chunks:
            file.write(chunk)
        file.seek(0)
        yield file
