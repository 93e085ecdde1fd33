"""The lines that a pull request, or the work since `--against`, has added or rewritten."""

import codecs
import os
import re
from contextlib import suppress
from pathlib import Path

from gen_ci.folder.sources import git_list
from gen_ci.pipeline.job import WORK_FOLDER
from gen_ci.system.git import git

ChangedLines = dict[str, set[int]]
"""By the file's path from the project's root. Lines count from 1, in the file as it is now."""

_HUNK = re.compile(r"@@ -\S+ \+(\d+)(?:,(\d+))? @@")
# Whatever the user's git settings are. A file that only moved has no changed line.
_OPTIONS = (
    *("--unified=0", "--inter-hunk-context=0", "--find-renames", "--no-prefix", "--no-color"),
    *("--no-ext-diff", "--no-textconv", "--ignore-submodules", "--output-indicator-new=>"),
)


def changed_lines(folder: Path, commit: str, *, with_untracked: bool) -> ChangedLines:
    """Ask before a job's scripts edit its `folder`."""
    changed: ChangedLines = {}
    file = ""
    for line in git(folder, "diff", *_OPTIONS, commit, "--").split("\n"):
        if line.startswith("+++ "):  # never a line of the file, since those start with > or -
            file = _unquoted(line.removeprefix("+++ ").removesuffix("\t"))
        elif (hunk := _HUNK.match(line)) and (count := int(hunk[2] or 1)):
            changed.setdefault(file, set()).update(range(int(hunk[1]), int(hunk[1]) + count))
    return changed | (_untracked(folder) if with_untracked else {})


def _untracked(folder: Path) -> ChangedLines:
    """A job on a laptop gets these files too, and all of their lines are new."""
    changed = {}
    for name in git_list(folder, "--others", "--exclude-standard", f"--exclude=/{WORK_FOLDER}/"):
        if (path := folder / name).is_file() and not path.is_symlink():
            with suppress(OSError), path.open("rb") as file:
                if b"\0" not in file.peek():  # as git tells text from binary
                    changed[name] = {number for number, _ in enumerate(file, 1)}
    return changed


def _unquoted(name: str) -> str:
    """git writes an unusual name as a string of C."""
    if not name.startswith('"'):
        return name
    return os.fsdecode(codecs.decode(os.fsencode(name[1:-1]), "unicode_escape").encode("latin-1"))
