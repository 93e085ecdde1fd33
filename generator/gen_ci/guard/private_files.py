"""Recognises the files of a private toolchain, where they lie and as copies anywhere else."""

import os
import stat
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from gen_ci.system.files import sha256_of
from gen_ci.system.tree import walk

SMALLEST_COPY = 64  # bytes; anyone's empty file or version number equals one of the toolchain's


class FileIndex:
    """Finds files by their content. Only those of a size that is asked for are ever read."""

    def __init__(self, places: Sequence[Path]) -> None:
        self._places = [str(place.resolve()) for place in places]
        self._prefixes = tuple(f"{place.rstrip('/')}/" for place in self._places)
        self._by_digest: dict[int, dict[bytes, str]] = {}

    def holds(self, real_path: str) -> bool:
        return f"{real_path}/".startswith(self._prefixes)

    def may_have(self, size: int | None) -> bool:
        if size is None or not self._places:
            return bool(self._places)
        return size >= SMALLEST_COPY and size in self._by_size

    def find(self, size: int, sha256: bytes) -> str | None:
        if not self.may_have(size):
            return None
        if size not in self._by_digest:
            readable = (file for file in self._by_size[size] if os.access(file, os.R_OK))
            self._by_digest[size] = {sha256_of(file): file for file in readable}
        return self._by_digest[size].get(sha256)

    @cached_property
    def _by_size(self) -> dict[int, list[str]]:
        by_size = defaultdict(list)
        for place in self._places:
            for path, status in walk(place):
                if stat.S_ISREG(status.st_mode):
                    by_size[status.st_size].append(path)
        return by_size
