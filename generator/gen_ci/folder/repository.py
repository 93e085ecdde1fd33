"""Gives a job's folder a git repository of its own, which borrows the objects of the user's.

Scripts can then add, commit or clean, with no effect on the user's checkout. As in the workflow,
they see one commit and no tags, unless the stage has `history`.
"""

import json
import os
import shutil
from collections.abc import Iterable, Iterator, Set
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from hashlib import sha256
from itertools import starmap
from pathlib import Path

from gen_ci.folder.reads import forget_accesses, statuses
from gen_ci.folder.sources import SUBMODULE_MODE, Sources, git_list
from gen_ci.pipeline.job import WORK_FOLDER
from gen_ci.system.git import commit_of, git, git_settings
from gen_ci.system.tree import is_folder, remove

# An incremental run finds these. They take time to make, and hold no settings.
_KEPT = ("index", "objects", "modules", "lfs")
_FOR_SPEED = ("-c", "core.fsmonitor=false", "-c", "core.looseCompression=0")
_AS_ON_GITHUB = ("-c", "core.autocrlf=false", "-c", "core.eol=lf")
_MOST_ARGUMENTS = 200
_COPIED = ("shallow", "info/exclude", "info/attributes")
_OWN_SETTINGS = """\
[core]
trustctime = false
safecrlf = false
splitIndex = false # so that the index is one file, which can be kept
[status]
renames = false # looking for them would read the user's new files, as if the job had
"""
_USERS_SETTINGS = r"^(remote|submodule|user|lfs|filter\.lfs)\.|^core\.(autocrlf|eol)$"


def make_repositories(
    sources: Sources, root: Path, folder: Path, changed: Set[str], indexes: Path, *, history: bool
) -> None:
    """One for the root and one for each submodule, as if the user had added all the sources.

    `changed` names the files that were written or removed since the last time. `indexes` keeps a
    copy of each new index, whose dates spare git the hashing of the other files the next time.
    """

    def make(prefix: str) -> None:
        top, (files, submodules) = folder / prefix, sources.repositories[prefix]
        index, kept = top / ".git/index", indexes / sha256(os.fsencode(prefix)).hexdigest()
        commit = borrow_repository(root / prefix, top, history=history)
        due = {name.removeprefix(prefix) for name in changed if name.startswith(prefix)}
        copied = due & files
        if is_new := not index.exists():
            if kept.exists():
                shutil.copy2(kept, index)
                # git knows dates to the second, so it could take a new copy for the last one.
                _update_index(top, due, "--force-remove", "--stdin")
            git(top, *_FOR_SPEED, "read-tree", *(("--reset", commit) if commit else ("--empty",)))
            stale = git(top, *_FOR_SPEED, "diff-files", "-z", "--name-only", "--ignore-submodules")
            due = files.symmetric_difference(git_list(top)).union(stale.split("\0")[:-1])
        _update_index(top, due.difference(files, submodules), "--force-remove", "--stdin")
        links = (f"{SUBMODULE_MODE} {pinned}\t{name}" for name, pinned in submodules.items())
        _update_index(top, links, "--index-info")
        # Last, since each later write of the index would hash the files of this second again.
        _update_index(top, due & files, "--add", "--remove", "--replace", "--stdin")
        _convert_line_ends(top, copied)
        if is_new:
            shutil.copy2(index, kept)

    indexes.mkdir(exist_ok=True)
    with ThreadPoolExecutor() as pool:
        list(pool.map(make, sources.repositories))


def borrow_repository(
    original: Path, copy: Path, commit: str | None = None, *, history: bool
) -> str | None:
    """Make `copy` a repository at `commit`, or else where `original` is. Return its commit."""
    folder = copy / ".git"
    if not is_folder(folder):
        remove(folder)
        folder.mkdir()
    for entry in folder.iterdir():
        if entry.name not in _KEPT:
            remove(entry)
    for name in ("objects/info", "refs", "info"):
        (folder / name).mkdir(parents=True, exist_ok=True)

    files = {"HEAD": "ref: refs/heads/main\n", "config": _OWN_SETTINGS}
    head = _describe(original, folder, files, history) if (original / ".git").exists() else None
    if commit:
        files["HEAD"] = f"{commit}\n"
        if not history:
            files["packed-refs"] = ""
    if not history and (commit or head):
        files["shallow"] = f"{commit or head}\n"
    for name, text in files.items():
        (folder / name).write_bytes(os.fsencode(text))
    with (folder / "info/exclude").open("a") as ignored:
        ignored.write(f"\n{WORK_FOLDER}\n")
    return commit or head


def refresh_index(top: Path) -> None:
    """Afterwards git reads no unchanged file, even once its access time has been reset."""
    if not (top / ".git").exists():
        return
    git(top, "config", "core.trustctime", "false")  # setting an access time changes the ctime
    refresh = "update-index", "-q", "--ignore-submodules", "--unmerged", "--refresh"
    git(top, *_FOR_SPEED, *refresh, "--force-write-index")


@contextmanager
def without_parents(checkout: Path) -> Iterator[None]:
    """The workflow fetches a commit's parents for gen-ci alone: no laptop's job would have them."""
    shallow = checkout / ".git/shallow"
    if not shallow.is_file():
        yield
        return
    before = shallow.read_text()
    shallow.write_text(ours := f"{before}{commit_of(checkout, 'HEAD')}\n")
    try:
        yield
    finally:
        if shallow.is_file() and shallow.read_text() == ours:  # or a script has fetched more
            shallow.write_text(before)


def _convert_line_ends(top: Path, names: set[str]) -> None:
    """A file may have been saved with other line ends than a fresh checkout gives it."""
    few = [f":(literal){name}" for name in names] if len(names) <= _MOST_ARGUMENTS else []
    wrong, may_be_committed_so = set(), []
    for line in git_list(top, "--eol", "--", *few) if names else ():
        facts, name = line.split("\t", 1)
        stored, saved, attributes = facts.split(maxsplit=2)
        wanted = "w/crlf" if "eol=crlf" in attributes else "w/lf"
        is_text = stored == "i/lf" and "-text" not in attributes
        if is_text and saved in ("w/lf", "w/crlf", "w/mixed") and saved != wanted:
            wrong.add(name)
            may_be_committed_so += [name] if wanted == "w/lf" else []
    wrong -= _as_committed(top, may_be_committed_so)
    if before := dict(statuses(top, wrong)):
        for name in before:
            (top / name).unlink()  # git would see no reason to write it
        git(top, *_AS_ON_GITHUB, "checkout-index", "-z", "--stdin", given="\0".join(before))
        forget_accesses(top, before)  # which also gives them their dates back
        _update_index(top, before, "--stdin")


def _as_committed(top: Path, names: list[str]) -> set[str]:
    """A checkout never takes a carriage return out of a file, whatever its attributes say."""
    if not (names and commit_of(top, "HEAD")):
        return set()
    entries = git(top, "ls-tree", "-r", "-z", "HEAD").split("\0")
    committed = {entry.split(" ", 2)[-1] for entry in entries}  # a hash, a tab and a name
    given = "".join(f"{json.dumps(name, ensure_ascii=False)}\n" for name in names)
    hashes = git(top, "hash-object", "--no-filters", "--stdin-paths", given=given).split()
    return {n for n, digest in zip(names, hashes, strict=True) if f"{digest}\t{n}" in committed}


def _update_index(top: Path, lines: Iterable[str], *options: str) -> None:
    if given := "".join(f"{line}\0" for line in lines):
        git(top, *_FOR_SPEED, "update-index", "-z", *options, given=given)


def _describe(original: Path, folder: Path, files: dict[str, str], history: bool) -> str | None:
    """Fill in the files that make `folder` a likeness of `original`. Return its commit."""
    question = "rev-parse", "--git-common-dir", "--show-object-format", "--verify", "-q", "HEAD"
    home, hashing, *commit = git(original, *question, may_find_nothing=True).splitlines()
    files["objects/info/alternates"] = f"{original / home}/objects\n"
    for name in _COPIED:
        if (original / home / name).is_file():
            shutil.copyfile(original / home / name, folder / name)

    # Each line starts with `*` for the current branch, and with a space for any other.
    refs = git(original, "for-each-ref", "--format=%(HEAD)%(objectname) %(refname)").splitlines()
    files["packed-refs"] = "".join(f"{line[1:]}\n" for line in refs if history or line[0] == "*")
    if commit:
        branch = next((line.split()[1] for line in refs if line[0] == "*"), None)
        files["HEAD"] = f"ref: {branch}\n" if branch else f"{commit[0]}\n"

    if hashing != "sha1":
        files["config"] += (
            f"[core]\nrepositoryformatversion=1\n[extensions]\nobjectformat={hashing}\n"
        )
    files["config"] += "".join(starmap(_setting, git_settings(original, _USERS_SETTINGS)))
    return commit[0] if commit else None


def _setting(key: str, value: str) -> str:
    section, _, rest = key.partition(".")
    subsection, _, name = rest.rpartition(".")
    quoted = [json.dumps(text, ensure_ascii=False) for text in (subsection, value or "true")]
    return f"[{section}{f' {quoted[0]}' if subsection else ''}]\n{name} = {quoted[1]}\n"
