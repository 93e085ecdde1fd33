"""Gives jobs the running gen-ci: as a commit that they can fetch, or in the repository."""

import os
import shlex
import time
from collections.abc import Callable
from pathlib import Path

from gen_ci.errors import InputError
from gen_ci.matrix.model import git_source
from gen_ci.pipeline.job import WORK_FOLDER
from gen_ci.system.git import git
from gen_ci.vendoring import copy
from gen_ci.vendoring.provenance import Provenance, provenance, remote_url
from gen_ci.vendoring.reach import can_fetch, submodule_url, without_login

COPY_FOLDER = "third-party/gen-ci"
# That this machine reaches any other host does not show that GitHub's runners do.
REACHABLE_HOST = "https://github.com/"

Say = Callable[[str], None]


def provide(root: Path, current: str | None, say: Say) -> str:
    """Return the value for `tool`. It stays the kind that `current` is, if jobs can use that."""
    running = provenance()
    source = git_source(current) if current else None
    folder = None if source else current or _folder_in_repository(root, running)
    if not folder:
        if url := _fetchable_url(running, source.url if source else None):
            return f"git+{url}@{running.commit}"
        is_taken = _is_loose_clone(root, COPY_FOLDER)
        folder = f"{COPY_FOLDER}-copy" if is_taken else COPY_FOLDER
    if url := submodule_url(root, folder):
        if url.startswith(("/", "file:")):
            problem = (
                f"jobs cannot fetch the submodule {folder} from {url}: give it a public address "
                f"with `git submodule set-url`, or {_replace_by_copy(folder)}"
            )
            if not current:
                raise InputError(problem)
            say(problem)  # the matrix already names it, so its runners may have that folder
        _move_submodule(root, folder, running, say)
    else:
        _write_copy(root, folder, say)
    return f"./{folder}"


def _folder_in_repository(root: Path, running: Provenance) -> str | None:
    """The running gen-ci's source, if pushing the repository brings it along."""
    if not (running.folder and running.folder.is_relative_to(root)):
        return None
    folder = running.folder.relative_to(root).as_posix()
    if running.clone:
        return None if _is_loose_clone(root, folder) else folder
    in_git = (root / ".git").exists()
    return None if in_git and git(root, "check-ignore", folder, may_find_nothing=True) else folder


def _is_loose_clone(root: Path, name: str) -> bool:
    """git pushes none of the files of a clone that is no submodule."""
    return name != "." and (root / name / ".git").exists() and not submodule_url(root, name)


def _fetchable_url(running: Provenance, current_url: str | None) -> str | None:
    urls = [without_login(current_url)] if current_url else []
    if (own := without_login(running.url or "")).startswith(REACHABLE_HOST):
        urls.append(own)
    commit = running.commit
    return next((url for url in dict.fromkeys(urls) if commit and can_fetch(url, commit)), None)


def _write_copy(root: Path, name: str, say: Say) -> None:
    folder = root / name
    is_outside = not folder.resolve().is_relative_to(root)
    is_clone = _is_loose_clone(root, name)
    if not (is_outside or is_clone or copy.differences(folder)):
        return
    if is_outside or is_clone:
        kind = "a link that leaves the repository" if is_outside else "a clone, and no submodule"
        raise InputError(
            f"{name} is {kind}, so jobs would not get its files: "
            "make it a submodule, or move it away, and gen-ci writes a copy there"
        )
    if name == ".":
        raise InputError("`tool` is this repository itself: run the gen-ci that it holds")
    is_ours = copy.holds_gen_ci(folder) or (folder / "scripts/install-in-job").exists()
    if not is_ours and folder.exists() and any(folder.iterdir()):
        raise InputError(f"{name} holds something other than gen-ci: move it away")
    attic = root / WORK_FOLDER / f"replaced-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}"
    copy.write(folder, attic)
    say(f"wrote a copy of this gen-ci to {name}, for jobs to install; commit it too")
    if attic.exists():
        say(f"the files that it replaced are in {attic.relative_to(root)}")


def _move_submodule(root: Path, name: str, running: Provenance, say: Say) -> None:
    folder = root / name
    instead = _replace_by_copy(name)
    if not (folder / ".git").exists():
        git(root, "submodule", "update", "--init", "--", name)
    differs = bool(copy.differences(folder))
    commit = running.commit if differs else git(folder, "rev-parse", "HEAD").strip()
    if not commit:
        raise InputError(
            f"{name} is a submodule, and the running gen-ci is at no known commit: "
            f"install gen-ci from a git URL, or {instead}"
        )
    url = without_login(remote_url(folder))
    if not can_fetch(url, commit):
        raise InputError(
            f"jobs have no credentials, and without them {url} does not give {commit[:12]}: "
            f"push that commit, or if the repository is private, {instead}"
        )
    if differs:
        git(folder, "fetch", "--quiet", "origin", commit)
        git(folder, "checkout", "--quiet", "--detach", commit)
        if left := copy.differences(folder):
            raise InputError(f"{name}/{left[0]} has changes that jobs would not get: undo them")
        say(f"moved the submodule {name} to {commit[:12]}; commit that too")


def _replace_by_copy(submodule: str) -> str:
    return (
        f"run `git rm -f {shlex.quote(submodule)}` and this command again, which then writes a copy"
    )
