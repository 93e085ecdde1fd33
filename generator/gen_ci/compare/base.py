"""Which commit a run is compared with, and how it differs from a job's files."""

import os
import tempfile
from pathlib import Path

from gen_ci.errors import InputError, SurroundingsError
from gen_ci.pipeline.job import Job
from gen_ci.pipeline.project import Project, load
from gen_ci.system.environment import in_actions
from gen_ci.system.git import commit_of, git


def merge_base(project: Project, revision: str) -> str:
    """Where the user's work left `revision`, so that no later commit there counts as theirs."""
    if not (commit := commit_of(project.root, revision)):
        raise InputError(f"--against: there is no commit {revision!r} in {project.root}")
    if base := git(project.root, "merge-base", commit, "HEAD", may_find_nothing=True).strip():
        return base
    raise SurroundingsError(
        f"--against: {revision!r} and HEAD have no commit in common; "
        "if the clone is shallow, run `git fetch --unshallow`"
    )


def pull_requests_base(project: Project) -> str | None:
    """The first parent of the merge commit that GitHub tests. None for any other event."""
    if not (in_actions() and os.environ.get("GITHUB_EVENT_NAME") == "pull_request"):
        return None
    if commit_of(project.root, "HEAD^2") and (commit := commit_of(project.root, "HEAD^1")):
        return commit
    raise SurroundingsError(
        "cannot find the base: the checkout must be the pull request's merge commit, "
        "with its parents (`fetch-depth: 2`, and no `ref`)"
    )


def changed_since(commit: str, folder: Path) -> list[str]:
    options = "--name-only", "--no-renames", "--ignore-submodules=none", "-z"
    return git(folder, "diff", *options, commit, "--").split("\0")[:-1]


def project_at(commit: str, head: Project) -> Project | None:
    """The project as that commit's own matrix describes it, if it has one."""
    question = f"{commit}:{head.matrix_file}\n"
    answer = git(head.root, "cat-file", "--batch", "--follow-symlinks", given=question)
    header, _, content = answer.partition("\n")
    if header.split()[1:2] != ["blob"]:
        return None
    with tempfile.TemporaryDirectory() as root:
        (file := Path(root, head.matrix_file)).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(os.fsencode(content[:-1]))
        return load(file, head.hooks)._replace(root=head.root)


def fixed_by_the_workflow(head: Job, base: Job) -> list[str]:
    """The keys of which a job of the workflow has only the head's, and that may have differed."""

    def settings(job: Job) -> dict[str, object]:
        expressions = {name: text for name, text, _ in job.environment if "${{" in text}
        keys = {"runner": job.runner, "container": job.container, "before": job.stage.before}
        return keys | {"env": expressions, "history": job.stage.history}

    ours, theirs = settings(head), settings(base)
    # The same raw steps may make other files from another commit.
    return [
        key for key, value in ours.items() if value != theirs[key] or (key == "before" and value)
    ]
