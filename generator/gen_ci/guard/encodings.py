"""A secret's text in base64 and in UTF-16."""

import base64
import os
import re
import string

SHORTEST_ENCODED = 8  # bytes; the encoding of fewer could occur in any file

_SIGN = 5  # characters, which few files hold by chance
_ALPHABET = f"{string.ascii_letters}{string.digits}+/".encode()
_NOT_BASE64 = bytes(range(256)).translate(None, _ALPHABET)
# As JSON or source code has them, and as XML does. One pattern for both would be far slower.
_ESCAPED_BREAKS = re.compile(rb"\\[nrt]"), re.compile(rb"&#(?:1[03]|x[ADad]);")
_WHOLE_LINE = re.compile(r"^[ \t]*+([A-Za-z0-9+/]{11,128}+)=*[ \t]*$", re.MULTILINE)


def in_base64(line: bytes) -> list[str]:
    """The characters that the line alone decides, wherever in the encoded data it starts."""
    shifted = (line[skip:] for skip in range(3) if len(line) >= SHORTEST_ENCODED)
    return [base64.b64encode(each).decode()[: len(each) * 4 // 3] for each in shifted]


def in_utf16(line: bytes) -> list[str]:
    """Without its last byte, Latin text is the same in both byte orders."""
    encoded = line.decode(errors="replace").encode("utf-16-le")[:-1]
    return [os.fsdecode(encoded)] if len(line) >= SHORTEST_ENCODED and b"\0" in encoded else []


def signs_of(encoded: bytes) -> tuple[bytes, bytes]:
    """Two short pieces of base64. Rows of nine characters or more leave one of them whole."""
    size = min(_SIGN, len(encoded) // 2)
    return encoded[:size], encoded[size : 2 * size]


def unwrapped(text: bytes) -> bytes:
    """Its base64 in one piece, whatever breaks, indents and quotes stand between the lines."""
    for pattern in _ESCAPED_BREAKS:
        text = pattern.sub(b"", text)
    return text.translate(None, _NOT_BASE64)


def masked_rows(text: str, secret: bytes, mask: str) -> str:
    """Mask each row of wrapped base64 that starts or ends within `secret`.

    A log is masked line by line, so its rows cannot be joined first.
    """

    def masked(row: re.Match[str]) -> str:
        data = base64.b64decode(row[1] + "==") if len(row[1]) % 4 != 1 else b""
        ends = data[:SHORTEST_ENCODED], data.rstrip()[-SHORTEST_ENCODED:]
        is_part = any(len(end) == SHORTEST_ENCODED and end in secret for end in ends)
        return row[0].replace(row[1], mask) if is_part else row[0]

    return _WHOLE_LINE.sub(masked, text)
