"""Streaming decompression in bounded memory, which accepts the same padding as `gzip -d`."""

import bz2
import lzma
import re
import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple, Protocol

from isal import igzip_lib

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

BLOCK = 1 << 18  # small enough to stay in the processor's cache on its way to tar
START = 512  # bytes that suffice to tell any format
# The largest windows that xz and zstd write. Only an archive that was packed with one pays for it.
_LZMA_MEMORY = 2 << 30
_ZSTD_OPTIONS: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}


class BadArchiveError(Exception):
    """Says what is wrong with an archive. The caller knows which one it is."""


class CutOffError(BadArchiveError):
    def __init__(self) -> None:
        super().__init__("it is cut off")


class Decompressor(Protocol):
    @property
    def eof(self) -> bool: ...
    @property
    def needs_input(self) -> bool: ...
    @property
    def unused_data(self) -> bytes: ...
    def decompress(self, data: bytes, max_length: int, /) -> bytes: ...


class Format(NamedTuple):
    magic: bytes  # a regular expression
    decompressor: Callable[[], Decompressor]


_LZMA = partial(lzma.LZMADecompressor, memlimit=_LZMA_MEMORY)
_FORMATS = (
    Format(rb"\x1f\x8b\x08[\0-\x1f]", partial(igzip_lib.IgzipDecompressor, igzip_lib.DECOMP_GZIP)),
    Format(rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)", bz2.BZ2Decompressor),
    Format(rb"\xfd7zXZ\0", _LZMA),
    # .lzma has no magic number. These are its usual settings, a dictionary and a size or none,
    # in a form that a table of small integers does not have.
    Format(rb"\x5d\0\0(?:[^\0]\0|\0[\x01-\x04])(?:\xff{8}|(?!\0{3}).{4}\0{4})\0(?!\0{4})", _LZMA),
    Format(
        rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",  # a frame, or one to be skipped
        partial(zstd.ZstdDecompressor, options=_ZSTD_OPTIONS),
    ),
)
_COMPRESSED = re.compile(b"|".join(b"(%b)" % each.magic for each in _FORMATS), re.DOTALL)


def is_compressed(start: bytes) -> bool:
    return bool(_COMPRESSED.match(start))


def peek(chunks: Iterator[bytes], start: bytes = b"") -> bytes:
    """Take chunks until there are enough bytes to tell a format, or no more."""
    while len(start) < START and (chunk := next(chunks, None)) is not None:
        start += chunk
    return start


def decompressed(data: bytes, chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Decompress each member of a stream that starts with `data`, up to any trailing bytes."""
    while found := _COMPRESSED.match(data):
        assert found.lastindex
        member = _FORMATS[found.lastindex - 1].decompressor()
        yield _next_block(member, data)
        while not member.eof:
            more = next(chunks, None) if member.needs_input else b""
            block = _next_block(member, more or b"")
            if more is None and not block and not member.eof:
                raise CutOffError
            yield block
        unpadded = (chunk.lstrip(b"\0") for chunk in chain([member.unused_data], chunks))
        data = peek(chunks, next(filter(None, unpadded), b""))


def _next_block(member: Decompressor, data: bytes) -> bytes:
    try:
        return member.decompress(data, BLOCK)
    except (igzip_lib.IsalError, lzma.LZMAError, zstd.ZstdError, OSError) as error:  # type: ignore[misc]
        raise BadArchiveError(f"it is damaged ({error})") from None
