"""The one place that starts git."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from gen_ci.errors import SurroundingsError

# Any git command may read a file of one of these names, so a job's own reads of it cannot be told.
READ_BY_GIT = (".gitattributes", ".gitignore", ".gitmodules", ".lfsconfig", ".mailmap")

# A git hook gets these, and they would lead any git command to the user's repository and index.
_REPOSITORY_VARIABLES = (
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_WORK_TREE",
)


def without_repository(environment: Mapping[str, str]) -> dict[str, str]:
    return {name: text for name, text in environment.items() if name not in _REPOSITORY_VARIABLES}


def git(
    folder: Path,
    *arguments: str,
    given: str = "",
    may_find_nothing: bool = False,
    environment: Mapping[str, str] = os.environ,
    timeout: float | None = None,
) -> str:
    """What git prints in the repository whose top is `folder`. `given` is its input."""
    own = {"GIT_CEILING_DIRECTORIES": str(folder.parent), "GIT_TERMINAL_PROMPT": "0"}
    try:
        result = subprocess.run(
            ["git", *arguments],
            cwd=folder,
            env=without_repository(environment) | own,
            input=os.fsencode(given),
            capture_output=True,
            timeout=timeout,
        )
    except subprocess.TimeoutExpired:
        raise SurroundingsError(f"git got no answer in {timeout} s") from None
    if result.returncode not in ((0, 1) if may_find_nothing else (0,)):
        said = result.stderr.decode(errors="replace").strip()
        raise SurroundingsError(f"git fails in {folder}: {said}")
    return os.fsdecode(result.stdout)


def changed_files(repository: Path, *commits: str) -> list[str]:
    """Between two commits, or since one. A file that was renamed counts under both its names."""
    options = "--name-only", "--no-renames", "--ignore-submodules=none", "-z"
    return git(repository, "diff", *options, *commits, "--").split("\0")[:-1]


def git_settings(folder: Path, pattern: str, place: str = "--local") -> list[tuple[str, str]]:
    """The keys that match, each with its value. `place` is an option of `git config`."""
    listing = git(folder, "config", place, "-z", "--get-regexp", pattern, may_find_nothing=True)
    return [entry.partition("\n")[::2] for entry in listing.split("\0")[:-1]]


def submodule_settings(root: Path) -> dict[str, dict[str, str]]:
    """Those in .gitmodules, such as `url`, by the submodule's path."""
    by_name: dict[str, dict[str, str]] = {}
    if (root / ".gitmodules").is_file():
        for key, value in git_settings(root, "^submodule", "--file=.gitmodules"):
            name, _, setting = key.rpartition(".")
            by_name.setdefault(name, {})[setting] = value
    return {each["path"]: each for each in by_name.values() if "path" in each}


def submodule_urls(root: Path) -> dict[str, str]:
    return {path: each.get("url", "") for path, each in submodule_settings(root).items()}


def commit_of(repository: Path, revision: str) -> str:
    """Empty if the repository lacks it, or is none."""
    if not (repository / ".git").exists():
        return ""
    question = "rev-parse", "--verify", "-q", "--end-of-options", f"{revision}^{{commit}}"
    return git(repository, *question, may_find_nothing=True).strip()
