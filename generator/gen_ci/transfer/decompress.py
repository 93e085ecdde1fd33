"""Streaming decompression in bounded memory, which accepts the same padding as `gzip -d`."""

import lzma
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple, Protocol

from isal import igzip_lib

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

BLOCK = 1 << 18  # small enough to stay in the processor's cache on its way to tar
WINDOW_LOG = 27  # 128 MiB; `xz -9` needs 65 MiB


class BadArchiveError(Exception):
    """Says what is wrong with an archive. The caller knows which one it is."""


class Decompressor(Protocol):
    @property
    def eof(self) -> bool: ...
    @property
    def needs_input(self) -> bool: ...
    @property
    def unused_data(self) -> bytes: ...
    def decompress(self, data: bytes, max_length: int, /) -> bytes: ...


class Format(NamedTuple):
    magics: tuple[bytes, ...]
    decompressor: Callable[[], Decompressor]


_SKIPPABLE_FRAMES = tuple(bytes([first]) + b"\x2a\x4d\x18" for first in range(0x50, 0x60))
FORMATS = (
    Format((b"\x1f\x8b\x08",), partial(igzip_lib.IgzipDecompressor, igzip_lib.DECOMP_GZIP)),
    Format((b"\xfd7zXZ\0",), partial(lzma.LZMADecompressor, memlimit=1 << WINDOW_LOG)),
    Format((b"\x28\xb5\x2f\xfd", *_SKIPPABLE_FRAMES), zstd.ZstdDecompressor),
)
_LONGEST_MAGIC = 6


def peek(chunks: Iterator[bytes], start: bytes = b"") -> bytes:
    """Take chunks until there are enough bytes to tell a format, or no more."""
    start = start.lstrip(b"\0")  # padding between members
    while len(start) < _LONGEST_MAGIC and (chunk := next(chunks, None)) is not None:
        start = (start + chunk).lstrip(b"\0")
    return start


def decompressed(data: bytes, chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Decompress each member of a stream that starts with `data`, up to any trailing bytes."""
    kind = next((each for each in FORMATS if data.startswith(each.magics)), None)
    if not kind:
        raise BadArchiveError("it is not a .tgz, .tar.xz, .tar.zst or .zip file")
    while data.startswith(kind.magics):
        member = kind.decompressor()
        try:
            yield member.decompress(data, BLOCK)
            while not member.eof:
                more = next(chunks, None) if member.needs_input else b""
                block = member.decompress(more or b"", BLOCK)
                if more is None and not block and not member.eof:
                    raise BadArchiveError("it is cut off")
                yield block
        except (igzip_lib.IsalError, lzma.LZMAError, zstd.ZstdError) as error:  # type: ignore[misc]
            raise BadArchiveError(f"it is damaged ({error})") from None
        data = peek(chunks, member.unused_data)
