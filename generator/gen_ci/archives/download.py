"""The bytes of a remote file, in order, however often the connection drops."""

import hashlib
from collections import deque
from collections.abc import Callable, Iterator
from typing import Protocol

from gen_ci.archives.background import in_background
from gen_ci.archives.chunks import drain
from gen_ci.archives.retry import TransientError, pause
from gen_ci.progress import Progress, Update

PART = 8 << 20
CONNECTIONS = 5  # each holds at most one part in memory


class Source(Protocol):
    name: str

    @property
    def size(self) -> int | None: ...

    def chunks(self) -> Iterator[bytes]: ...


def digest_of(
    source: Source,
    verb: str,
    progress: Progress,
    consume: Callable[[Iterator[bytes]], None] | None = None,
) -> str:
    """The SHA-256 of all the source's bytes, of which `consume` takes as many as it wants."""
    digest = hashlib.sha256()

    def chunks(update: Update) -> Iterator[bytes]:
        done = 0
        for chunk in source.chunks():
            digest.update(chunk)
            done += len(chunk)
            update(done, source.size)
            yield chunk

    with progress.transfer(f"{verb} {source.name}") as update:
        stream = in_background(chunks(update), ahead=16)  # hashing must not hold `consume` up
        if consume:
            consume(stream)
        drain(stream)
    return digest.hexdigest()


def mismatch(name: str, digest: str, expected: str) -> str:
    return f"{name} is damaged or was replaced: its SHA-256 is\n  {digest}, not\n  {expected}"


def resumed(read_from: Callable[[int], Iterator[bytes]], position: int = 0) -> Iterator[bytes]:
    """Read to the end, going on from the byte reached after each transient failure."""
    failures = 0
    while True:
        try:
            for chunk in read_from(position):
                position += len(chunk)
                failures = 0
                yield chunk
            return
        except TransientError as error:
            failures += 1
            pause(error, failures)


def in_parts(read: Callable[[int, int], Iterator[bytes]], size: int) -> Iterator[bytes]:
    """Read several ranges at once, since one connection to S3 is slower than unpacking."""

    def part(start: int) -> Iterator[bytes]:
        end = min(start + PART, size)
        return resumed(lambda at: read(at, end) if at < end else iter(()), start)

    window: deque[Iterator[bytes]] = deque()
    for start in range(0, size, PART):
        window.append(in_background(part(start)))
        if len(window) == CONNECTIONS:
            yield from window.popleft()
    while window:
        yield from window.popleft()
