"""The bytes that a firmware file holds in another form: as hex digits, in blocks, or compressed."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import IO

from gen_ci.archives.chunks import BLOCK, START, BadArchiveError, CutOffError, as_file, chunks_of
from gen_ci.archives.decompress import decompressed
from gen_ci.archives.member import Member
from gen_ci.guard.text_search import TextSearch
from gen_ci.image.elf_file import MAGIC, ElfFile
from gen_ci.image.records import HEX_START, UF2_START, from_hex, from_uf2

_STREAM_STARTS = (b"\x1f\x8b\x08", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd")  # gzip, xz and zstd
# The sign of each kind of array in source code, and how to find its bytes and read them.
_ARRAYS = {
    rb", ?0x": (re.compile(rb"0[xX]([0-9A-Fa-f]{1,2})[uU]?\b"), 16),  # as `xxd -i` writes it
    rb"(?:\d[uU]?,\s*-?\d{0,2}){7}": (
        re.compile(rb"(?<![\w.])(-?\d{1,3})[uU]?\s*[,\]})]"),
        10,
    ),
}
_SEAM = 256  # bytes of a stream's start, or of an array up to its sign, in another chunk
_STEP = 1 << 12


class Firmware:
    """It serves one thread."""

    def __init__(self) -> None:
        self._search = TextSearch(_STREAM_STARTS)
        self._array_search = TextSearch(_ARRAYS, as_patterns=True)

    def members(self, start: bytes, chunks: Iterator[bytes]) -> Iterator[Member]:
        """`chunks` is the whole of a file that is no archive, and `start` is the first of them."""
        is_text = b"\0" not in start[:START]
        if start.startswith(MAGIC):
            with as_file(chunks) as file:
                for content in _compressed_sections(file):
                    yield Member("a compressed section", None, content)
                yield from self._streams(file)
        elif start.startswith(UF2_START):
            with as_file(chunks) as file:
                yield Member("", None, map(from_uf2, chunks_of(file)))
        elif HEX_START.search(start, 0, START) and b"\0" not in start[:START].strip(b"\0"):
            yield Member("", None, from_hex(chunks))
        elif rest := self._from_first_sign(chunks, is_text=is_text):
            with as_file(rest) as file:
                yield from self._streams(file)
                signs = (self._array_search.found_in(each) for _, each in _blocks(file) if is_text)
                for sign in sorted(set(chain.from_iterable(signs))):
                    yield Member("an array of bytes", None, _from_arrays(file, sign))

    def _from_first_sign(self, chunks: Iterator[bytes], *, is_text: bool) -> Iterator[bytes] | None:
        """Most files hold no stream and no array, and need not be kept."""
        tail = b""
        for chunk in chunks:
            blocks = (chunk, tail + chunk[:_SEAM]) if tail else (chunk,)
            has_array = is_text and any(map(self._array_search.found_in, blocks))
            if has_array or any(map(self._starts, blocks)):
                return chain([tail, chunk], chunks)
            tail = (tail + chunk[-_SEAM:])[-_SEAM:]
        return None

    def _streams(self, file: IO[bytes]) -> Iterator[Member]:
        """Compressed data anywhere in it, such as a kernel behind its header, or a web page."""
        done = 0  # no stream starts inside one that was read to its end

        def steps(position: int) -> Iterator[bytes]:
            while file.seek(position) == position and (chunk := file.read(_STEP)):
                position += len(chunk)
                yield chunk

        def content(start: int) -> Iterator[bytes]:
            nonlocal done
            chunks = steps(start)
            with suppress(BadArchiveError):
                yield from decompressed(next(chunks), chunks)
                done = file.tell() - 2 * _STEP

        for offset, block in _blocks(file):
            for at in self._starts(block):
                if at < BLOCK and offset + at >= done:
                    yield Member("compressed data", None, content(offset + at))

    def _starts(self, block: bytes) -> list[int]:
        signs = map(re.escape, self._search.found_in(block))
        starts = sorted(found.start() for sign in signs for found in re.finditer(sign, block))
        return [at for at in starts if _may_be_a_stream(block[at : at + START])]


def _blocks(file: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    """Each with its offset. They overlap, and others may move about in the file meanwhile."""
    for offset in range(0, file.seek(0, 2), BLOCK):
        file.seek(offset)
        yield offset, file.read(BLOCK + _SEAM)


def _may_be_a_stream(start: bytes) -> bool:
    """Any large file holds the first bytes of one by chance."""
    try:
        return len(start) < START or next(decompressed(start, iter(())), None) is not None
    except BadArchiveError:
        return False


def _from_arrays(source: IO[bytes], sign: bytes) -> Iterator[bytes]:
    yield b"\0"  # several arrays in a row must not be taken for one damaged archive
    element, base = _ARRAYS[sign]
    source.seek(0)
    while text := source.read(BLOCK) + source.readline(BLOCK):
        yield bytes(int(each, base) % 256 for each in element.findall(text))  # Java's are signed


def _compressed_sections(file: IO[bytes]) -> Iterator[Iterator[bytes]]:
    def as_far_as_it_goes(content: Iterator[bytes]) -> Iterator[bytes]:
        with suppress(CutOffError):  # the sections after it must still be searched
            yield from content

    try:
        image = ElfFile(file)
    except ValueError:  # no debugger could read it either
        return iter(())
    return map(as_far_as_it_goes, filter(None, map(image.uncompressed, image.sections)))
