"""Plain HTTP: an archive at a URL, and the errors of any request."""

import base64
import hashlib
import ssl
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http.client import HTTPException, HTTPResponse, InvalidURL
from string import punctuation
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote, urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

from gen_ci.archives.chunks import chunks_of
from gen_ci.archives.download import resumed
from gen_ci.archives.retry import TIMEOUT, TransientError, is_transient
from gen_ci.errors import SurroundingsError

_SHORT_ENDS = 4  # times that a response may end with no new byte before that counts as its end


class StatusError(SurroundingsError):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class _Redirects(HTTPRedirectHandler):
    """A token follows a redirect only to the same scheme, host and port."""

    def redirect_request(self, req: Request, *arguments: Any) -> Request | None:
        new = super().redirect_request(req, *arguments)
        token = req.get_header("Authorization")
        if new and token and urlsplit(new.full_url)[:2] == urlsplit(req.full_url)[:2]:
            new.add_unredirected_header("Authorization", token)
        return new


@contextmanager
def get(
    url: str, purpose: str, headers: Mapping[str, str] | None = None, *, authorization: str = ""
) -> Iterator[HTTPResponse]:
    """A response. Failures, also while it is read, become errors that say "cannot <purpose>"."""
    try:
        request = Request(
            quote(url, safe=punctuation), headers={"User-Agent": "gen-ci", **(headers or {})}
        )
        if authorization:
            request.add_unredirected_header("Authorization", authorization)
        with build_opener(_Redirects).open(request, timeout=TIMEOUT) as response:
            yield response
    except HTTPError as error:
        message = f"cannot {purpose}: HTTP {error.code} {error.reason}"
        if is_transient(error.code):
            raise TransientError(message) from None
        raise StatusError(message, error.code) from None
    except (OSError, HTTPException, ValueError) as error:
        cause = getattr(error, "reason", error)
        lasting = isinstance(cause, ssl.SSLCertVerificationError | InvalidURL | ValueError)
        kind = SurroundingsError if lasting else TransientError
        raise kind(f"cannot {purpose}: {cause}") from None


class WebFile:
    """Where the server gives no length, only `sha256` tells the end from a dropped connection."""

    def __init__(self, url: str, sha256: str, token: str = "") -> None:
        self._url, self._sha256 = url, sha256
        self.name = url.partition("?")[0]  # a query may be a signature
        self.size: int | None = None
        self._authorization = _authorization(token, self.name)
        self._digest = hashlib.sha256()
        self._short_ends = 0

    def chunks(self) -> Iterator[bytes]:
        try:
            yield from resumed(self._read_from)
        except StatusError as error:
            if error.status == 416 and self.size is None:  # it had ended, with another digest
                return
            if self._authorization and error.status in (401, 403, 404):
                raise SurroundingsError(f"{error}; check that its token may read it") from None
            raise

    def _read_from(self, start: int) -> Iterator[bytes]:
        headers = {"Range": f"bytes={start}-"} if start else {}
        if self._authorization:  # or GitHub's API describes a release's file and does not send it
            headers["Accept"] = "application/octet-stream"
        purpose = f"download {self.name}"
        with get(self._url, purpose, headers, authorization=self._authorization) as response:
            position = start if response.status == 206 else 0  # a server may ignore the range
            if response.length is not None:
                self.size = position + response.length
            for chunk in chunks_of(response):
                if new := chunk[max(start - position, 0) :]:
                    if self.size is None:
                        self._digest.update(new)
                    yield new
                position += len(chunk)
            if self.size is not None and position < self.size:
                raise ConnectionError(f"the connection ended at byte {position} of {self.size}")
            if self.size is None and self._digest.hexdigest() != self._sha256:
                self._short_ends = 0 if position > start else self._short_ends + 1
                if self._short_ends < _SHORT_ENDS:
                    raise ConnectionError(f"the connection ended at byte {position}")


def _authorization(token: str, name: str) -> str:
    if not (token.isascii() and token.isprintable()):  # the error of http.client would quote it
        raise SurroundingsError(f"the token for {name} must be one line of ASCII text")
    if ":" in token:  # a user's name and a password
        return f"Basic {base64.b64encode(token.encode()).decode()}"
    return token and f"Bearer {token}"
