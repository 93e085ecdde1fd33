"""A server that gives answers, its own or the store's, after a test has had its way with them."""

import threading
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from typing import NamedTuple

from rig.http import serving


class Answer(NamedTuple):
    status: int
    headers: dict[str, str]
    body: bytes
    cut: int | None = None  # hang up after so many bytes of the body
    stall: bool = False  # at the cut, fall silent until `released` is set, then go on


class Seen(NamedTuple):
    method: str
    path: str
    headers: dict[str, str]
    body: bytes

    @property
    def start(self):
        """The first byte that it asks for."""
        return int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").partition("-")[0])

    @property
    def is_download(self):
        return self.method == "GET" and self.headers.get("Range") != "bytes=0-0"


class Faulty:
    url: str

    def __init__(self, source):
        self._source = source
        self.seen = []
        self.tamper = lambda seen, answer: answer
        self.stalled = threading.Event()
        self.released = threading.Event()

    def handle(self, request):
        if request.headers.get("Expect") == "100-continue":
            request.wfile.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        body = request.rfile.read(int(request.headers.get("Content-Length", 0)))
        seen = Seen(request.command, request.path, dict(request.headers), body)
        self.seen.append(seen)
        status, headers, body, cut, stall = self.tamper(seen, self._source(seen))
        request.answer(status, body[:cut], headers | {"Content-Length": len(body)})
        if stall:
            self.stalled.set()
            self.released.wait()
            request.wfile.write(body[cut:])


@contextmanager
def _faulty(source, tls=None):
    server = Faulty(source)
    with serving(server.handle, tls) as server.url:
        try:
            yield server
        finally:
            server.released.set()


def proxy(url, tls=None):
    def forward(seen):
        with closing(HTTPConnection(url.removeprefix("http://"))) as connection:
            connection.request(seen.method, seen.path, seen.body or None, seen.headers)
            response = connection.getresponse()
            framing = ("content-length", "transfer-encoding")
            headers = {k: v for k, v in response.getheaders() if k.lower() not in framing}
            return Answer(response.status, headers, response.read())

    return _faulty(forward, tls)


def web(files):
    """Serves the mapping of paths to bytes, as it is at each request."""

    def serve(seen):
        if seen.path not in files:
            return Answer(404, {}, b"")
        return Answer(206 if seen.start else 200, {}, files[seen.path][seen.start :])

    return _faulty(serve)


def s3_error(status, code):
    return Answer(status, {}, f"<Error><Code>{code}</Code><Message>no</Message></Error>".encode())


def sts_error(status, code):
    error = s3_error(status, code)
    return error._replace(body=b"<ErrorResponse>%b</ErrorResponse>" % error.body)
