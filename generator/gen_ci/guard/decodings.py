"""What a script gets when it decodes a secret, as in `echo "$KEY" | base64 -d > key.pem`."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from gen_ci.archives.chunks import BadArchiveError, Cursor
from gen_ci.archives.containers import format_of, members_of

_SHORTEST = 8  # bytes; fewer could occur in any file
_MOST = 200  # decodings of one secret
_LONGEST_MEMBER = 1 << 20  # GitHub's secrets hold 48 KB
# A certificate in the same secret is public, and a signing tool puts it into the image.
_PRIVATE_KEY = re.compile(rb"PRIVATE KEY-----([^-]+)-----END")
_BREAKS = re.compile(rb"\s|\\[nr]")


def decodings(secret: bytes) -> list[bytes]:
    """Through any layers of base64, hex, PEM, compression and archives."""
    found = [secret]
    for each in found:
        found += islice((d for d in _decoded_once(each) if len(d) >= _SHORTEST), _MOST - len(found))
    return found[1:]


def _decoded_once(data: bytes) -> Iterator[bytes]:
    if kind := format_of(data):
        with suppress(BadArchiveError):
            for member in members_of(kind, iter([data])):
                yield Cursor(member.content).read(_LONGEST_MEMBER)
        return
    for text in _PRIVATE_KEY.findall(data) or [data]:
        joined = _BREAKS.sub(b"", text).rstrip(b"=")
        with suppress(ValueError):
            yield base64.b64decode(joined + b"=" * (-len(joined) % 4), b"-_", validate=True)
        with suppress(ValueError):
            yield base64.b16decode(re.sub(rb"0x|[:,]", b"", joined), casefold=True)
