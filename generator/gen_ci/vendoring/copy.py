"""The files that make up the running gen-ci, and how a folder of sources differs from them."""

import os
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from gen_ci.resources import PACKAGE, SHIPPED

PACKAGE_FOLDER = "generator/gen_ci"

Files = dict[str, bytes]


@cache
def settings() -> dict[str, Any]:
    return tomllib.loads((SHIPPED / "pyproject.toml").read_text("utf-8"))


def parts() -> dict[str, Path]:
    """Each file or folder of a copy, and where the running gen-ci has it."""
    shipped = settings()["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]
    return {PACKAGE_FOLDER: PACKAGE} | {name: SHIPPED / name for name in shipped}


def own_files() -> Files:
    """The files of the running gen-ci, by their names in a copy."""
    return dict(file for name, path in parts().items() for file in _files(name, str(path)))


def differences(folder: Path) -> list[str]:
    if (folder / PACKAGE_FOLDER).resolve() == PACKAGE.resolve():
        return []
    theirs = dict(file for name in parts() for file in _files(name, f"{folder}/{name}"))
    return unequal(own_files(), theirs)


def unequal(ours: Files, theirs: Files) -> list[str]:
    """The files that one side lacks, or has in another version."""
    return sorted(name for name in ours | theirs if ours.get(name) != theirs.get(name))


def _files(name: str, path: str) -> Iterator[tuple[str, bytes]]:
    """Paths are text here: pathlib would double the time of `--check`'s comparison."""
    try:
        entries = os.listdir(path)  # noqa: PTH208
    except NotADirectoryError:
        yield name, read(path)
    except FileNotFoundError:
        pass
    else:
        for entry in entries:
            if entry not in ("__pycache__", "shipped") and not entry.startswith("."):
                yield from _files(f"{name}/{entry}", f"{path}/{entry}")


def read(path: str) -> bytes:
    """With LF line ends, because git may check a file out with CRLF. All of them are text."""
    with open(path, "rb", buffering=0) as stream:  # noqa: PTH123
        return stream.read().replace(b"\r\n", b"\n")
