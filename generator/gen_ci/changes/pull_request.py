"""The files that a pull request changes."""

import subprocess
from pathlib import Path


def changed_files(root: Path, head: str) -> tuple[str, ...] | None:
    """What the merge commit that is checked out changes, if it merges `head`."""

    def git(*arguments: str) -> str:
        output = subprocess.run(["git", *arguments], cwd=root, capture_output=True, check=True)
        return output.stdout.decode(errors="surrogateescape")

    try:
        if git("rev-parse", "--verify", "HEAD^2").strip() != head:
            return None
        # A rename is a deletion and an addition, so both of its names count.
        options = "--name-only", "--no-renames", "--ignore-submodules=none", "-z"
        return tuple(git("diff", *options, "HEAD^1", "HEAD", "--").split("\0")[:-1])
    except (OSError, subprocess.CalledProcessError):
        return None
