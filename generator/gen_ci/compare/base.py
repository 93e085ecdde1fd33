"""Which commit a run is compared with, and how it differs from a job's files."""

import os
import tempfile
from pathlib import Path

from gen_ci.errors import InputError, SurroundingsError
from gen_ci.pipeline.job import Job
from gen_ci.pipeline.project import Project, load
from gen_ci.system.environment import in_actions
from gen_ci.system.git import commit_of, git

TRAILER = "Accept-Growth"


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


def is_pull_request() -> bool:
    return in_actions() and os.environ.get("GITHUB_EVENT_NAME") == "pull_request"


def merged_into(root: Path) -> str | None:
    """The first parent of the merge commit that GitHub tests, if the checkout has it."""
    return (commit_of(root, "HEAD^2") and commit_of(root, "HEAD^1")) or None


def accepted_growth(root: Path, base: str, *, is_merge: bool) -> str | None:
    """Only the newest commit counts, so that one acceptance does not cover every later push.

    With `is_merge`, HEAD is the merge commit that GitHub made for a pull request.
    """
    commit = commit_of(root, "HEAD^2" if is_merge else "HEAD")
    if commit in ("", base):  # the base's own growth is no part of the change
        return None
    field = f"--format=%(trailers:key={TRAILER},valueonly,unfold)"
    reasons = git(root, "log", "-1", "--no-show-signature", field, commit, "--").splitlines()
    return "; ".join(filter(None, map(str.strip, reasons))) or None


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
