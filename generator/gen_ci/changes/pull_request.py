"""The files that a pull request changes."""

from pathlib import Path

from gen_ci.errors import SurroundingsError
from gen_ci.system.git import git


def changed_files(root: Path, head: str) -> tuple[str, ...] | None:
    """What the merge commit that is checked out changes, if it merges `head`."""
    try:
        if git(root, "rev-parse", "--verify", "HEAD^2").strip() != head:
            return None
        # A rename is a deletion and an addition, so both of its names count.
        options = "--name-only", "--no-renames", "--ignore-submodules=none", "-z"
        return tuple(git(root, "diff", *options, "HEAD^1", "HEAD", "--").split("\0")[:-1])
    except (OSError, SurroundingsError):
        return None
