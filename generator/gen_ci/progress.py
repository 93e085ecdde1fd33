"""How long work tells its caller what it is doing. The command line does the printing."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Protocol

Update = Callable[[int, int | None], None]
"""Takes the bytes done so far, and the total if it is known."""


class Progress(Protocol):
    def note(self, text: str) -> None:
        """One line that is worth keeping."""

    def transfer(self, title: str) -> AbstractContextManager[Update]:
        """Spans one download or upload."""
