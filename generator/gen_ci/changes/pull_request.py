"""The files that a pull request changes."""

from pathlib import Path

from gen_ci.errors import SurroundingsError
from gen_ci.system.git import changed_files, commit_of


def changed_by_merge(root: Path, head: str) -> tuple[str, ...] | None:
    """What the merge commit that is checked out changes, if it merges `head`."""
    try:
        is_merge = commit_of(root, "HEAD^2") == head
        return tuple(changed_files(root, "HEAD^1", "HEAD")) if is_merge else None
    except (OSError, SurroundingsError):
        return None
