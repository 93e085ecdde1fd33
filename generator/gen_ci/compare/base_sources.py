"""Checks a base commit out as the workflow would, and leaves the user's repository as it is."""

import base64
import os
import shutil
from pathlib import Path
from urllib.parse import urlsplit

from gen_ci.errors import SurroundingsError
from gen_ci.folder.repository import borrow_repository
from gen_ci.folder.sources import git_list, pins_of, wants_submodule
from gen_ci.pipeline.job import WORK_FOLDER, Job
from gen_ci.system.environment import GIT_TOKEN, in_actions, setting
from gen_ci.system.git import commit_of, git


def check_out(job: Job, commit: str, original: Path, folder: Path, prefix: str = "") -> None:
    """With the submodules that the job names. `original` is the checkout that has the objects."""
    top = folder / prefix
    borrow_repository(original / prefix, top, commit, history=job.stage.history)
    # With `lfs`, one download with the job's token comes next, in place of one for each file.
    skip = {"GIT_LFS_SKIP_SMUDGE": "1"} if job.stage.lfs and not prefix else {}
    git(top, "read-tree", "-u", "--reset", commit, environment=os.environ | skip)
    if job.stage.lfs and not prefix:
        _fetch_lfs_files(top)
    for name, pinned in pins_of(top).items():
        if not wants_submodule(job, prefix + name, prefix):
            continue
        if commit_of(original / prefix / name, pinned):
            check_out(job, pinned, original, folder, f"{prefix}{name}/")
        else:
            _fetch_submodule(job, folder, prefix, name)


def _fetch_lfs_files(top: Path) -> None:
    """Git LFS downloads only those that the repository whose objects `top` borrows lacks."""
    server = setting("GITHUB_SERVER_URL") if in_actions() else None
    try:
        git(top, "lfs", "install", "--local", "--skip-repo")
        git(top, "lfs", "pull", environment=_logged_in(server))
    except SurroundingsError as error:
        remedy = f"\n  if they are private, give the stage the secret {GIT_TOKEN}" if server else ""
        raise SurroundingsError(f"cannot fetch the base's Git LFS files: {error}{remedy}") from None


def _fetch_submodule(job: Job, folder: Path, prefix: str, name: str) -> None:
    top, inner, only = folder / prefix, f"{prefix}{name}/", ("--", f":(literal){name}")
    server = setting("GITHUB_SERVER_URL") if in_actions() else None
    try:
        git(top, "submodule", "init", *only)
        git(top, "submodule", "sync", *only)  # the change may have given it another address
        if server:
            _replace_ssh(top, server)
        update = "submodule", "update", "--checkout", "--depth=1", *only
        git(top, "-c", "protocol.file.allow=always", *update, environment=_logged_in(server))
    except SurroundingsError as error:
        remedy = f"\n  if it is private, give the stage the secret {GIT_TOKEN}" if server else ""
        raise SurroundingsError(
            f"cannot fetch the base's submodule {prefix}{name}: {error}{remedy}"
        ) from None
    for nested in pins_of(folder / inner):
        if wants_submodule(job, inner + nested, inner):
            _fetch_submodule(job, folder, inner, nested)


def _replace_ssh(top: Path, server: str) -> None:
    """A job has no SSH key, so actions/checkout does this for the head, during its own step."""
    ssh = f"git@{urlsplit(server).hostname}:"
    listing = git(top, "config", "--local", "-z", "--get-regexp", r"^submodule\..*\.url$")
    for key, _, url in (entry.partition("\n") for entry in listing.split("\0")):
        if url.startswith(ssh):
            git(top, "config", key, f"{server}/{url.removeprefix(ssh)}")


def _logged_in(server: str | None) -> dict[str, str]:
    """An environment in which git sends the job's token to that server alone, and saves none."""
    if not (server and (token := setting(GIT_TOKEN))):
        return dict(os.environ)
    login = base64.b64encode(f"x-access-token:{token}".encode()).decode()
    count = int(setting("GIT_CONFIG_COUNT") or 0)
    return os.environ | {
        "GIT_CONFIG_COUNT": str(count + 1),
        f"GIT_CONFIG_KEY_{count}": f"http.{server}/.extraHeader",
        f"GIT_CONFIG_VALUE_{count}": f"Authorization: basic {login}",
    }


def copy_untracked(checkout: Path, target: Path) -> None:
    """What the workflow's own steps have added to its checkout, such as an SDK."""
    for name in git_list(checkout, "--others", "--directory", f"--exclude=/{WORK_FOLDER}"):
        source, copy = checkout / name, target / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        if name.endswith("/"):
            shutil.copytree(source, copy, symlinks=True)
        else:
            shutil.copy2(source, copy, follow_symlinks=False)
