"""The bytes that a flash programmer takes from a file of hex records or of UF2 blocks.

Each reader passes over what it cannot make sense of, as a programmer would.
"""

import re
from collections.abc import Iterable, Iterator

UF2_START = b"UF2\nWQ\x5d\x9e"
_UF2_BLOCK, _UF2_HEADER = 512, 32

_HEX = rb"[0-9A-Fa-f]"
# Intel HEX, S-records, and the addresses of TI-TXT and Verilog. A comment may come before them.
HEX_START = re.compile(
    rb"(?:^|\r|\xef\xbb\xbf)(?::%b{10}|S\d%b{8}|@%b{1,16}\s)" % ((_HEX,) * 3), re.M
)
_RECORD = re.compile(
    rb":%b{6}0[0D]((?:%b{2})+)%b{2}" % ((_HEX,) * 3)  # the type 0D is the micro:bit's
    + rb"|S(?:[01]%b{6}|2%b{8}|3%b{10})((?:%b{2})+)%b{2}" % ((_HEX,) * 5)
    + rb"|(?<![^\r\n])((?:%b{2}[ \t]*)++)(?=[\r\n])" % _HEX
)
_LONGEST_RECORD = 1024


def from_hex(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The data of the records, in the order of the file."""

    def data(text: bytes) -> bytes:
        return bytes.fromhex(b"".join(map(b"".join, _RECORD.findall(text))).decode())

    rest = b""
    for chunk in chunks:
        text = rest + chunk
        end = max(text.rfind(b"\n"), text.rfind(b"\r")) + 1
        yield data(text[:end])
        rest = text[end:][-_LONGEST_RECORD:]
    yield data(rest + b"\n")


def from_uf2(content: bytes) -> bytes:
    """`content` starts where a block does."""
    blocks = (content[at : at + _UF2_BLOCK] for at in range(0, len(content), _UF2_BLOCK))
    return b"".join(each[_UF2_HEADER:][: int.from_bytes(each[16:20], "little")] for each in blocks)
