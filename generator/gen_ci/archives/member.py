"""What an archive of any format holds."""

from collections.abc import Iterator
from tarfile import REGTYPE
from typing import NamedTuple


class Member(NamedTuple):
    name: str  # empty for the content of a compressed file
    size: int | None = 0  # None if only reading it tells
    content: Iterator[bytes] = iter(())  # it can be read until the next member is asked for
    kind: bytes = REGTYPE
    mode: int = 0
    time: int = 0  # of its last change, in nanoseconds
    link: str = ""
