"""The files through which a script sets variables for what follows it, as a step does on GitHub."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from gen_ci.errors import FailureError

# In the workflow these are GitHub's own. On a laptop, what a script writes there is dropped.
_UNREAD = ("GITHUB_OUTPUT", "GITHUB_STATE", "GITHUB_STEP_SUMMARY")
STEP_FILES = ("GITHUB_ENV", "GITHUB_PATH", *_UNREAD)


class Exports(NamedTuple):
    variables: dict[str, str]
    path: list[str]  # folders for the front of PATH, the foremost first


def step_variables(folder: Path, *, reaches_github: bool) -> dict[str, str]:
    """Make empty files in `folder` for one script, and return the variables that name them."""
    githubs = os.environ.keys() & _UNREAD if reaches_github else ()
    names = [name for name in STEP_FILES if name not in githubs]
    for name in names:
        (folder / name).write_bytes(b"")
    return {name: str(folder / name) for name in names}


def read_exports(folder: Path) -> Exports:
    variables, path = (_lines(folder / name) for name in ("GITHUB_ENV", "GITHUB_PATH"))
    return Exports(dict(_entries(iter(variables))), [line for line in reversed(path) if line])


def _lines(file: Path) -> list[str]:
    return os.fsdecode(file.read_bytes() if file.exists() else b"").split("\n")


def _entries(lines: Iterator[str]) -> Iterator[tuple[str, str]]:
    for line in filter(None, lines):
        if not (entry := re.fullmatch("([^\0]+?)(=|<<)([^\0]*)", line)):
            raise FailureError("a line of GITHUB_ENV is neither NAME=VALUE nor NAME<<DELIMITER")
        name, sign, rest = entry.groups()
        if sign == "=":
            yield name, rest
            continue
        value = []
        for line in lines:
            if line == rest:
                break
            value.append(line)
        else:
            raise FailureError(f"the value of {name} in GITHUB_ENV does not end with {rest!r}")
        yield name, "\n".join(value)
