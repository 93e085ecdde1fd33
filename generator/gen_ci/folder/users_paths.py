"""Rewrites the paths in a program's output, so that they name the user's files, not a job's."""

import os
import re
from collections.abc import Container
from pathlib import Path

_LONGEST_PATH = 1024
_AFTER_A_PATH = " :(),;'\"`\u2019\n"


def with_users_paths(text: str, folder: Path, root: Path, sources: Container[str]) -> str:
    """`folder` holds copies of the `sources` in `root`. What the job made there keeps its path."""

    def replaced(start: re.Match[str]) -> str:
        line = text[start.end() : start.end() + _LONGEST_PATH].partition("\n")[0] + "\n"
        ends = (index for index, character in enumerate(line) if character in _AFTER_A_PATH)
        is_source = any(os.path.normpath(line[:end]) in sources for end in ends)
        return f"{root}/" if is_source else start[0]

    # A path from an artifact names the folder of another job, in the home beside this one's.
    any_jobs = f"{re.escape(str(folder.parents[1]))}/[^/]+/{re.escape(folder.name)}/"
    return re.sub(any_jobs, replaced, text)
