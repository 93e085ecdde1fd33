"""A digest that changes whenever a toolchain does, for the keys of caches."""

import hashlib
import json
import stat
from collections.abc import Iterable
from pathlib import Path

from gen_ci.pipeline.tools import Tools
from gen_ci.system.tree import walk

_LEVELS = 2


def identity(tools: Tools, digests: list[str], installed: Iterable[Path]) -> str:
    """`installed` folders have no digest, so the files near their tops stand for them."""
    files = [
        (path, status.st_size, status.st_mtime_ns)
        for folder in installed
        for path, status in walk(str(folder), _LEVELS)
        if not stat.S_ISDIR(status.st_mode)
    ]
    toolchain, config = tools.toolchain, tools.config and tools.config.name
    parts = digests, files, config, toolchain.path, toolchain.setup, repr(toolchain.container)
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
