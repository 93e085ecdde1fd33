"""Streaming decompression in bounded memory, which accepts the same padding as `gzip -d`."""

import bz2
import lzma
import re
import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import Protocol

from isal import igzip_lib

from gen_ci.archives.chunks import BLOCK, BadArchiveError, CutOffError, peek

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# The largest windows that xz and zstd write. Only an archive that was packed with one pays for it.
_LZMA_MEMORY = 2 << 30
_ZSTD_OPTIONS: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}


class Decompressor(Protocol):
    @property
    def eof(self) -> bool: ...
    @property
    def needs_input(self) -> bool: ...
    @property
    def unused_data(self) -> bytes: ...
    def decompress(self, data: bytes, max_length: int, /) -> bytes: ...


_LZMA = partial(lzma.LZMADecompressor, memlimit=_LZMA_MEMORY)
_ZSTD = partial(zstd.ZstdDecompressor, options=_ZSTD_OPTIONS)
_BY_MAGIC: dict[bytes, Callable[[], Decompressor]] = {
    rb"\x1f\x8b\x08[\0-\x1f]": partial(igzip_lib.IgzipDecompressor, igzip_lib.DECOMP_GZIP),
    rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)": bz2.BZ2Decompressor,
    rb"\xfd7zXZ\0": _LZMA,
    # .lzma has no magic number. These are its usual settings, a dictionary and a size or none,
    # in a form that a table of small integers does not have.
    rb"\x5d\0\0(?:[^\0]\0|\0[\x01-\x04])(?:\xff{8}|(?!\0{3}).{4}\0{4})\0(?!\0{4})": _LZMA,
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": _ZSTD,  # a frame, or one to be skipped
}
_COMPRESSED = re.compile(b"|".join(b"(%b)" % magic for magic in _BY_MAGIC), re.DOTALL)


def is_compressed(start: bytes) -> bool:
    return bool(_COMPRESSED.match(start))


def decompressed(data: bytes, chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Decompress each frame of a stream that starts with `data`, up to any trailing bytes."""
    while found := _COMPRESSED.match(data):
        assert found.lastindex
        frame = list(_BY_MAGIC.values())[found.lastindex - 1]()
        yield from _blocks(frame, data, chunks)
        unpadded = (chunk.lstrip(b"\0") for chunk in chain([frame.unused_data], chunks))
        data = peek(chunks, next(filter(None, unpadded), b""))


def inflated(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Decompress a stream in zlib's format, which has no magic number."""
    return _blocks(igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_ZLIB), b"", chunks)


def _blocks(frame: Decompressor, data: bytes, chunks: Iterator[bytes]) -> Iterator[bytes]:
    yield _next_block(frame, data)
    while not frame.eof:
        more = next(chunks, None) if frame.needs_input else b""
        block = _next_block(frame, more or b"")
        if more is None and not block and not frame.eof:
            raise CutOffError
        yield block


def _next_block(frame: Decompressor, data: bytes) -> bytes:
    try:
        return frame.decompress(data, BLOCK)
    except (igzip_lib.IsalError, lzma.LZMAError, zstd.ZstdError, OSError) as error:  # type: ignore[misc]
        raise BadArchiveError(f"it is damaged ({error})") from None
