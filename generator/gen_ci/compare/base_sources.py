"""Checks a base commit out as the workflow would, and leaves the user's repository as it is."""

import shutil
from pathlib import Path

from gen_ci.errors import SurroundingsError
from gen_ci.folder.repository import borrow_repository
from gen_ci.folder.sources import git_list, pins_of, wants_submodule
from gen_ci.pipeline.job import WORK_FOLDER, Job
from gen_ci.system.git import commit_of, git


def check_out(job: Job, commit: str, original: Path, folder: Path, prefix: str = "") -> None:
    """With the submodules that the job names. `original` is the checkout that has the objects."""
    top = folder / prefix
    borrow_repository(original / prefix, top, commit)
    git(top, "read-tree", "-u", "--reset", commit)
    for name, pinned in pins_of(top).items():
        if not wants_submodule(job, prefix + name, prefix):
            continue
        if commit_of(original / prefix / name, pinned):
            check_out(job, pinned, original, folder, f"{prefix}{name}/")
        else:
            _fetch_submodule(top, name, recursive=job.stage.submodules == "recursive")


def _fetch_submodule(top: Path, name: str, *, recursive: bool) -> None:
    options = "--init", "--checkout", "--depth=1", *["--recursive"] * recursive
    try:
        git(top, "submodule", "sync", "--", name)  # the change may have given it another address
        git(top, "-c", "protocol.file.allow=always", "submodule", "update", *options, "--", name)
    except SurroundingsError as error:
        raise SurroundingsError(f"cannot fetch the base's submodule {name}: {error}") from None


def copy_untracked(checkout: Path, target: Path) -> None:
    """What the workflow's own steps have added to its checkout, such as an SDK."""
    for name in git_list(checkout, "--others", "--directory", f"--exclude=/{WORK_FOLDER}"):
        source, copy = checkout / name, target / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        if name.endswith("/"):
            shutil.copytree(source, copy, symlinks=True)
        else:
            shutil.copy2(source, copy, follow_symlinks=False)
