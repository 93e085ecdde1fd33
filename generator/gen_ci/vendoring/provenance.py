"""Where the running gen-ci was installed from, as its installer recorded it."""

import json
from contextlib import suppress
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from gen_ci.errors import SurroundingsError
from gen_ci.system.git import git
from gen_ci.vendoring import copy


class Provenance(NamedTuple):
    """A wheel knows none of this."""

    folder: Path | None = None  # its source, if that still holds what is running
    url: str | None = None
    commit: str | None = None  # None for a clone with changes that are not committed

    @property
    def clone(self) -> Path | None:
        return self.folder if self.folder and (self.folder / ".git").exists() else None


def provenance() -> Provenance:
    record = json.loads(distribution("gen-ci").read_text("direct_url.json") or "{}")
    if "vcs_info" in record:
        return Provenance(None, record["url"], record["vcs_info"]["commit_id"])
    if "dir_info" not in record:
        return Provenance()
    found = Provenance(Path(unquote(urlsplit(record["url"]).path)).resolve())
    if found.folder and copy.differences(found.folder):
        return Provenance()
    if found.clone and matches_commit(found.clone, "HEAD"):
        commit = git(found.clone, "rev-parse", "HEAD").strip()
        return found._replace(url=remote_url(found.clone), commit=commit)
    return found


def matches_commit(clone: Path, commit: str) -> bool:
    """Whether the files that make up gen-ci are, in this clone, as in that commit."""
    with suppress(SurroundingsError):  # the clone does not have the commit
        changed = git(clone, "diff", "--name-only", commit, "--", *copy.parts())
        added = git(clone, "ls-files", "--others", "--exclude-standard", "--", *copy.parts())
        return not (changed or added)
    return False


def remote_url(clone: Path) -> str:
    return git(clone, "config", "remote.origin.url", may_find_nothing=True).strip()
