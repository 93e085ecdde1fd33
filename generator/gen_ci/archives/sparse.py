"""A file that `tar --sparse` has stored without its holes, as BSD's tar does unasked."""

import os
import re
from collections.abc import Iterator
from tarfile import BLOCKSIZE

from gen_ci.archives.chunks import BLOCK, Cursor
from gen_ci.archives.member import Member


def expanded(stored: Member, header: bytes, fields: dict[bytes, bytes], tar: Cursor) -> Member:
    """Its map gives the offset and the size of each piece. A damaged one raises ValueError."""
    pieces = Cursor(stored.content)
    if fields.get(b"GNU.sparse.major") == b"1":  # lines of decimal numbers, the first their count
        lines = pieces.read(BLOCKSIZE).split(b"\n")
        while len(lines) <= 2 * int(lines[0]) + 1 and (more := pieces.read(BLOCKSIZE)):
            lines += (lines.pop() + more).split(b"\n")
        numbers = list(map(int, lines[1 : 2 * int(lines[0]) + 1]))
    elif b"GNU.sparse.map" in fields:
        numbers = list(map(int, re.findall(rb"\d+", fields[b"GNU.sparse.map"])))
    else:  # octal numbers in the header, and in further blocks as long as a flag is set
        text, has_more = header[386:482], header[482]
        while has_more:
            block = tar.read(BLOCKSIZE)
            text, has_more = text + block[:504], any(block[504:505])
        numbers = [int(each, 8) for each in re.findall(rb"[^\0 ]+", text)]
    places = list(zip(numbers[::2], numbers[1::2], strict=True))

    def content() -> Iterator[bytes]:
        end = 0
        for offset, size in places:
            yield from (bytes(min(BLOCK, offset - at)) for at in range(end, offset, BLOCK))
            yield from pieces.take(size)
            end = offset + size

    name = os.fsdecode(fields.get(b"GNU.sparse.name") or stored.name)
    return stored._replace(name=name, size=max(map(sum, places), default=0), content=content())
