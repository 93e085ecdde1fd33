"""Local git repositories."""

import shutil
import subprocess

from rig import REPOSITORY

_IDENTITY = ("-c", "user.name=test", "-c", "user.email=test@example.org")


def git(folder, *arguments):
    command = ["git", *_IDENTITY, "-c", "init.defaultBranch=main", *map(str, arguments)]
    return subprocess.check_output(command, cwd=folder, text=True).strip()


def commit_all(folder):
    if not (folder / ".git").exists():
        git(folder, "init", "--quiet")
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--allow-empty", "--message=Change")
    return git(folder, "rev-parse", "HEAD")


def copy_gen_ci(target):
    """This checkout as it is now, without what git ignores."""
    listing = git(REPOSITORY, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    for name in filter(None, listing.split("\0")):
        if (REPOSITORY / name).is_file():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / name, target / name)
    return target
