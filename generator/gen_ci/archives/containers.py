"""What lies directly inside an archive or a compressed file, whatever its name."""

import io
import lzma
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, TYPE_CHECKING, NamedTuple

from gen_ci.archives import tar_format
from gen_ci.archives.decompress import (
    BLOCK,
    BadArchiveError,
    decompressed,
    is_compressed,
)

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError)
_LARGEST_IN_MEMORY = 8 << 20
_MAGICS = {
    "zip": rb"(?:#![^\n]*\n|PK00|PK\x07\x08)?PK\x03\x04",
    "ar": rb"!<arch>\n",
    "cpio": rb"07070[12][0-9A-Fa-f]{104}",
    "7z": rb"7z\xbc\xaf\x27\x1c",
    "cab": rb"MSCF\0\0\0\0",
    "compress": rb"\x1f\x9d\x90[\x20-\x7e]",
    "lz4": rb"\x04\x22\x4d\x18|\x02\x21\x4c\x18",
    "lzip": rb"LZIP\x01",
    "lzop": rb"\x89LZO\0",
    "rar": rb"Rar!\x1a\x07",
    "rpm": rb"\xed\xab\xee\xdb",
}
_ANY_MAGIC = re.compile(b"|".join(b"(%b)" % magic for magic in _MAGICS.values()))


class Part(NamedTuple):
    name: str  # empty for the content of a compressed file
    size: int | None
    content: Iterator[bytes]  # it can be read until the next part is asked for


def format_of(start: bytes) -> str | None:
    """None for a plain file. `start` is what `peek` gives."""
    if tar_format.is_header(start):
        return "tar"
    if found := _ANY_MAGIC.match(start):
        assert found.lastindex
        return list(_MAGICS)[found.lastindex - 1]
    return "compressed" if is_compressed(start) else None


def parts(kind: str, chunks: Iterator[bytes]) -> Iterator[Part]:
    """`chunks` is the whole file, and the first of them is what `format_of` saw."""
    readers = {"ar": _ar, "compressed": _compressed, "cpio": _cpio, "tar": _tar, "zip": _zip}
    if kind not in readers:
        raise BadArchiveError(f"it is in the {kind} format, which gen-ci does not read")
    return readers[kind](chunks)


def _compressed(chunks: Iterator[bytes]) -> Iterator[Part]:
    yield Part("", None, decompressed(next(chunks), chunks))


def _tar(chunks: Iterator[bytes]) -> Iterator[Part]:
    for member, content in tar_format.members(_as_stream(chunks)):
        yield Part(member.name, member.size, content)


def _zip(chunks: Iterator[bytes]) -> Iterator[Part]:
    def content(member: zipfile.ZipInfo) -> Iterator[bytes]:
        try:
            with archive.open(member) as stream:
                yield from iter(partial(stream.read, BLOCK), b"")
        except ZIP_ERRORS as error:
            raise BadArchiveError(f"it cannot be read ({error})") from None

    with as_file(chunks) as file:  # its index is at its end
        try:
            archive = zipfile.ZipFile(file)
        except ZIP_ERRORS as error:
            raise BadArchiveError(f"it is damaged ({error})") from None
        for member in archive.infolist():
            yield Part(member.filename, member.file_size, content(member))


def _ar(chunks: Iterator[bytes]) -> Iterator[Part]:
    """A static library or a Debian package."""
    stream = _as_stream(chunks)
    stream.read(len(b"!<arch>\n"))
    while len(header := stream.read(60)) == 60:
        size = _number(header[48:58], 10)
        yield from _part(header[:16].rstrip(b" /"), size, stream)
        stream.read(size % 2)


def _cpio(chunks: Iterator[bytes]) -> Iterator[Part]:
    stream = _as_stream(chunks)
    while len(header := stream.read(110)) == 110:
        size, name_size = _number(header[54:62], 16), _number(header[94:102], 16)
        name = stream.read(min(name_size, BLOCK)).rstrip(b"\0")
        if name == b"TRAILER!!!":
            return
        stream.read(-(110 + name_size) % 4)
        yield from _part(name, size, stream)
        stream.read(-size % 4)


def _number(field: bytes, base: int) -> int:
    try:
        return int(field, base)
    except ValueError:
        raise BadArchiveError("one of its headers is damaged") from None


def _part(name: bytes, size: int, stream: IO[bytes]) -> Iterator[Part]:
    content = tar_format.take(stream, size)
    yield Part(name.decode(errors="replace"), size, content)
    for _ in content:
        pass


@contextmanager
def as_file(chunks: Iterator[bytes]) -> Iterator[IO[bytes]]:
    with tempfile.SpooledTemporaryFile(_LARGEST_IN_MEMORY) as file:
        for chunk in chunks:
            file.write(chunk)
        file.seek(0)
        yield file


class _Chunks(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._rest = filter(None, chunks), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        rest, target = self._rest or memoryview(next(self._chunks, b"")), memoryview(buffer)
        size = min(len(rest), len(target))
        target[:size], self._rest = rest[:size], rest[size:]
        return size


def _as_stream(chunks: Iterator[bytes]) -> IO[bytes]:
    return io.BufferedReader(_Chunks(chunks), 1 << 16)
