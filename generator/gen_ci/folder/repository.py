"""Gives a job's folder a git repository of its own, which borrows the objects of the user's.

Scripts can then add, commit or clean, with no effect on the user's checkout. As in the workflow,
they see one commit and no tags, unless the stage has `history`.
"""

import json
import os
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path

from gen_ci.folder.snapshot import fingerprint_at
from gen_ci.folder.sources import Sources
from gen_ci.pipeline.job import WORK_FOLDER
from gen_ci.system.git import commit_of, git
from gen_ci.system.tree import remove

_INDEX_STAMP = "index.made-for"
# An incremental run finds these. They take time to make, and hold no settings.
_KEPT = ("index", _INDEX_STAMP, "objects", "modules", "lfs")
_COPIED = ("shallow", "info/exclude", "info/attributes")
_SETTINGS = r"^(remote|submodule|user|lfs)\.|^core\.(autocrlf|eol|filemode)$"


def make_repositories(
    sources: Sources, root: Path, folder: Path, written: set[str], *, history: bool
) -> None:
    """One for the root and one for each submodule. `written` names the files that have changed."""

    def make(prefix: str) -> None:
        names = sources.repositories[prefix]
        inner = tuple(
            each for each in sources.repositories if each.startswith(prefix) and each != prefix
        )
        own = (name for name in written if name.startswith(prefix) and not name.startswith(inner))
        changed = [name.removeprefix(prefix) for name in own]
        if inner and written:  # a submodule may be at another commit
            changed += [name for name in names if f"{prefix}{name}/" in inner]
        pins = {
            name.removeprefix(prefix): commit
            for name, commit in sources.pins.items()
            if name.startswith(prefix) and not name.startswith(inner)
        }
        commit = borrow_repository(root / prefix, folder / prefix, history=history)
        _fill_index(folder / prefix, commit, names, changed, pins)

    def nesting(prefix: str) -> int:
        return sum(map(prefix.startswith, sources.repositories))

    with ThreadPoolExecutor() as pool:  # innermost first: an index holds its submodules' commits
        for _, prefixes in groupby(sorted(sources.repositories, key=nesting)[::-1], nesting):
            list(pool.map(make, prefixes))


def borrow_repository(
    original: Path, copy: Path, commit: str | None = None, *, history: bool
) -> str | None:
    """Make `copy` a repository at `commit`, or else where `original` is. Return its commit."""
    folder = copy / ".git"
    if folder.is_symlink() or not folder.is_dir():
        remove(folder)
        folder.mkdir()
    for entry in folder.iterdir():
        if entry.name not in _KEPT:
            remove(entry)
    for name in ("objects/info", "refs", "info"):
        (folder / name).mkdir(parents=True, exist_ok=True)

    files = {"HEAD": "ref: refs/heads/main\n", "config": "[core]\ntrustctime = false\n"}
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
    git(top, "-c", "core.fsmonitor=false", *refresh, "--force-write-index")
    if (stamp := top / ".git" / _INDEX_STAMP).exists():
        commit = stamp.read_text().partition(" ")[0]
        stamp.write_text(f"{commit} {fingerprint_at(str(top / '.git/index'))}")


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


def _fill_index(
    copy: Path, commit: str | None, names: list[str], changed: list[str], pins: dict[str, str]
) -> None:
    """Its index holds `names` and `pins`, as if the user had added them all."""
    folder = copy / ".git"
    stamp, index = folder / _INDEX_STAMP, str(folder / "index")
    options = "-c", "core.fsmonitor=false", "-c", "core.looseCompression=0"
    if not (stamp.exists() and stamp.read_text() == f"{commit} {fingerprint_at(index)}"):
        git(copy, *options, "read-tree", commit or "--empty")
        changed = [*set(git(copy, "ls-files", "-z").split("\0")[:-1]).union(names)]
    present = set(names) if changed else set()
    added = [name for name in changed if name in present]
    gone = [name for name in changed if name not in present and name not in pins]
    for action, chosen in (("--force-remove", gone), ("--add", added)):
        if chosen:
            update = "update-index", action, "--remove", "--replace", "-z", "--stdin"
            git(copy, *options, *update, given="".join(f"{name}\0" for name in chosen))
    if pins:
        entries = "".join(f"160000 {pinned}\t{name}\0" for name, pinned in pins.items())
        git(copy, *options, "update-index", "-z", "--index-info", given=entries)
    stamp.write_text(f"{commit} {fingerprint_at(index)}")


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
    listing = git(
        original, "config", "--local", "-z", "--get-regexp", _SETTINGS, may_find_nothing=True
    )
    files["config"] += "".join(map(_setting, listing.split("\0")[:-1]))
    return commit[0] if commit else None


def _setting(entry: str) -> str:
    key, _, value = entry.partition("\n")
    section, _, rest = key.partition(".")
    subsection, _, name = rest.rpartition(".")
    quoted = [json.dumps(text, ensure_ascii=False) for text in (subsection, value or "true")]
    return f"[{section}{f' {quoted[0]}' if subsection else ''}]\n{name} = {quoted[1]}\n"
