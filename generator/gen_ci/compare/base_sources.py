"""Writes out the files in which a base commit differs from what a job's folder holds."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from gen_ci.errors import SurroundingsError
from gen_ci.system.git import git

_SUBMODULE, _ABSENT = "160000", "000000"  # git's modes
_RAW_DIFF = "diff", "--cached", "--raw", "-z", "--no-renames", "--no-abbrev"


class Difference(NamedTuple):
    """Names start at the project's root."""

    in_base: set[str]  # files that differ in the base, or that only the base has
    only_in_head: set[str]


def write_base(
    root: Path, commit: str, target: Path, same: Iterable[str], *, may_fetch: bool
) -> Difference:
    """Put the base's side of each difference in `target`. The paths in `same` stay as they are."""
    difference = Difference(set(), set())
    spared, pending = tuple(f"{path}/" for path in same), [("", commit)]
    while pending:
        prefix, commit = pending.pop()
        top, wanted = root / prefix, []
        if prefix and not _has(top, commit, may_fetch):
            raise SurroundingsError(f"the submodule {prefix[:-1]} lacks its commit {commit[:12]}")
        fields = git(top, *_RAW_DIFF, "--ignore-submodules=none", commit, "--").split("\0")[:-1]
        for change, name in zip(fields[::2], fields[1::2], strict=True):
            base_mode, head_mode, base_id, *_ = change.removeprefix(":").split()
            if f"{prefix}{name}/".startswith(spared):
                continue
            if base_mode == _SUBMODULE and (top / name / ".git").exists():
                pending.append((f"{prefix}{name}/", base_id))
            elif base_mode == _SUBMODULE and head_mode != _SUBMODULE:
                raise SurroundingsError(f"it needs the submodule {prefix}{name}, which is gone")
            elif base_mode not in (_SUBMODULE, _ABSENT):
                wanted.append(name)
            elif base_mode == _ABSENT and head_mode != _SUBMODULE:
                difference.only_in_head.add(prefix + name)
        difference.in_base.update(prefix + name for name in wanted)
        _check_out(top, commit, wanted, target / prefix, target.with_suffix(".index"))
    return difference


def _has(top: Path, commit: str, may_fetch: bool) -> bool:
    if git(top, "rev-parse", "--verify", "-q", f"{commit}^{{commit}}", may_find_nothing=True):
        return True
    if may_fetch:  # the workflow checks out only one commit of a submodule
        git(top, "fetch", "--quiet", "--depth=1", "origin", commit)
    return may_fetch


def _check_out(top: Path, commit: str, names: list[str], target: Path, index: Path) -> None:
    """Through an index of its own, so that the repository's stays as it is."""
    if names:
        git(top, "read-tree", commit, index=index)
        options = "--force", f"--prefix={target}{os.sep}", "-z", "--stdin"
        git(top, "checkout-index", *options, given="\0".join(names), index=index)
        index.unlink()
