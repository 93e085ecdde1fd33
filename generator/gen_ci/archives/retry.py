"""Trying again after a temporary failure, a limited number of times."""

import random
import time
from collections.abc import Callable
from typing import TypeVar

from gen_ci.errors import SurroundingsError

T = TypeVar("T")

ATTEMPTS = 8
FIRST_PAUSE = 0.2  # seconds; it doubles each time
TIMEOUT = 30  # seconds of silence after which a connection counts as dropped


class TransientError(SurroundingsError):
    """A dropped connection, a 5xx, throttling, or a session that has just been renewed."""


def is_transient(status: int) -> bool:
    return status in (408, 429) or (status >= 500 and status != 501)


def pause(error: TransientError, failures: int) -> None:
    """Wait after so many failures in a row, or give up."""
    if failures >= ATTEMPTS:
        raise SurroundingsError(f"{error} (tried {ATTEMPTS} times)") from None
    time.sleep(FIRST_PAUSE * 2 ** (failures - 1) * random.uniform(0.5, 1))


def retrying(attempt: Callable[[], T]) -> T:
    failures = 0
    while True:
        try:
            return attempt()
        except TransientError as error:
            failures += 1
            pause(error, failures)
