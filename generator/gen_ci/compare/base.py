"""Which commit a run is compared with."""

import os
from typing import NamedTuple

from gen_ci.errors import SurroundingsError
from gen_ci.pipeline.project import Project
from gen_ci.system.environment import in_actions
from gen_ci.system.git import git


class Base(NamedTuple):
    commit: str  # or, if it is missing, the name by which it was asked for
    why_missing: str | None = None


def find_base(project: Project, revision: str | None) -> Base | None:
    """`revision` is the user's choice. A pull request's base is its merge commit's first parent."""
    if revision is not None:
        commit = _commit(project, revision)
        return Base(commit or revision, None if commit else f"there is no commit {revision!r}")
    if not (in_actions() and os.environ.get("GITHUB_EVENT_NAME") == "pull_request"):
        return None
    if _commit(project, "HEAD^2") and (commit := _commit(project, "HEAD^1")):
        return Base(commit)
    return Base("the base", "the checkout is not a merge commit with its parents")


def _commit(project: Project, revision: str) -> str:
    question = "rev-parse", "--verify", "-q", "--end-of-options", f"{revision}^{{commit}}"
    try:
        return git(project.root, *question).strip()
    except SurroundingsError:
        return ""
