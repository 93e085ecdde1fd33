"""Running an iterator ahead of its reader."""

from collections.abc import Generator, Iterator
from queue import Queue
from threading import Event, Thread


def in_background(chunks: Iterator[bytes], ahead: int = 0) -> Generator[bytes, None, None]:
    """Start now, and stay at most `ahead` chunks ahead, if that is given.

    The thread is a daemon, because Python would wait for an executor's thread after Ctrl-C.
    """
    queue: Queue[bytes | Exception | None] = Queue(ahead)
    abandoned = Event()

    def produce() -> None:
        try:
            for chunk in chunks:
                queue.put(chunk)
                if abandoned.is_set():
                    break
            queue.put(None)
        except Exception as error:
            queue.put(error)

    def consume() -> Generator[bytes, None, None]:
        try:
            while (item := queue.get()) is not None:
                if isinstance(item, Exception):
                    raise item
                yield item
        finally:
            abandoned.set()
            while not queue.empty():  # the thread may be waiting for room
                queue.get()

    Thread(target=produce, daemon=True).start()
    return consume()
