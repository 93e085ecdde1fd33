"""Small HTTP servers on free ports of the loopback address."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_METHODS = ("GET", "POST", "PUT")


class Request(BaseHTTPRequestHandler):
    def answer(self, status, body=b"", headers=None):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | (headers or {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, *_):
        """Clients hang up on purpose here."""


@contextmanager
def serving(handle):
    """Calls handle(request) for each request. Gives the server's URL."""
    methods = {f"do_{method}": lambda request: handle(request) for method in _METHODS}
    with _Server(("127.0.0.1", 0), type("Handler", (Request,), methods)) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
