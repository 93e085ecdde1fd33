"""Plain HTTP: an archive at a public URL, and the errors of any request."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPException, HTTPResponse, InvalidURL
from string import punctuation
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import Request, urlopen

from gen_ci.errors import SurroundingsError
from gen_ci.transfer.download import CHUNK, resumed
from gen_ci.transfer.retry import TIMEOUT, TransientError, is_transient


@contextmanager
def get(url: str, purpose: str, *, start: int = 0, bearer: str = "") -> Iterator[HTTPResponse]:
    """A response. Failures, also while it is read, become errors that say "cannot <purpose>"."""
    try:
        request = Request(quote(url, safe=punctuation), headers={"User-Agent": "gen-ci"})
        if start:
            request.add_header("Range", f"bytes={start}-")
        if bearer:
            request.add_unredirected_header("Authorization", f"Bearer {bearer}")
        with urlopen(request, timeout=TIMEOUT) as response:
            yield response
    except HTTPError as error:
        kind = TransientError if is_transient(error.code) else SurroundingsError
        raise kind(f"cannot {purpose}: HTTP {error.code} {error.reason}") from None
    except (OSError, HTTPException, ValueError) as error:
        cause = getattr(error, "reason", error)
        lasting = isinstance(cause, ssl.SSLCertVerificationError | InvalidURL | ValueError)
        kind = SurroundingsError if lasting else TransientError
        raise kind(f"cannot {purpose}: {cause}") from None


class WebFile:
    def __init__(self, url: str) -> None:
        self._url = url
        self.name = url.partition("?")[0]  # a query may be a signature
        self.size: int | None = None

    def chunks(self) -> Iterator[bytes]:
        return resumed(self._read_from)

    def _read_from(self, start: int) -> Iterator[bytes]:
        with get(self._url, f"download {self.name}", start=start) as response:
            position = start if response.status == 206 else 0  # a server may ignore the range
            if response.length is not None:
                self.size = position + response.length
            while chunk := response.read(CHUNK):
                if position + len(chunk) > start:
                    yield chunk[max(start - position, 0) :]
                position += len(chunk)
            if self.size is not None and position < self.size:
                raise ConnectionError(f"the connection ended at byte {position} of {self.size}")
