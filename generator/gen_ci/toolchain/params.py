"""The params file of an Xtensa core, which holds the paths of the vendor's build machine."""

import os
import re
from pathlib import Path

from gen_ci.errors import SurroundingsError


def relocate(params: bytes, file: Path, tools: Path, core: Path) -> bytes:
    """Replace the vendor's three prefixes, wherever they occur, by the folders here."""
    folders = {"install-prefix": tools, "xtensa-tools": tools / "Tools", "config-prefix": core}
    moves: dict[bytes, bytes] = {}
    for key, folder in folders.items():
        moves.setdefault(_prefix(params, key, file), os.fsencode(folder))
    # The longest prefix is tried first, since it may start with another. All are replaced in one
    # pass, since a new path may itself contain an old prefix.
    pattern = b"|".join(map(re.escape, sorted(moves, key=len, reverse=True)))
    return re.sub(pattern, lambda match: moves[match[0]], params)


def _prefix(params: bytes, key: str, file: Path) -> bytes:
    match = re.search(rb"^[ \t]*%b[ \t]*=(.*)" % key.encode(), params, re.MULTILINE)
    if not match:
        raise SurroundingsError(f"{file}: has no `{key}`, so it is not a core's params file")
    prefix = match[1].strip().rstrip(b"/")
    if not prefix.startswith(b"/") or len(prefix) > 4096:
        line = params.count(b"\n", 0, match.start()) + 1
        raise SurroundingsError(f"{file}:{line}: `{key}` is not the absolute path of a folder")
    return prefix
