"""Resolves tags with git, and records them in the matrix without touching its other bytes."""

import os
import re
from functools import partial
from pathlib import Path
from typing import Any

from gen_ci.errors import SurroundingsError
from gen_ci.matrix.edit import edit_matrix
from gen_ci.pipeline.project import Project
from gen_ci.system.git import git
from gen_ci.workflow.emit import scalar
from gen_ci.workflow.pins import actions as pins
from gen_ci.workflow.pins.actions import Reference

GIT_TIMEOUT_SECONDS = 60


def pin(project: Project) -> dict[str, str]:
    """Add a commit for each tag that has none, and return what was added."""
    uses = dict(pins.raw_uses(project))
    found: dict[str, str] = {}
    problems = []
    for problem in pins.resolve(project)[1]:
        if not (reference := Reference.parse(uses[problem.path])):
            problems.append(problem)
        elif commit := found.get(reference.key) or _commit_of(project.root, reference):
            found[reference.key] = commit
        else:
            message = f"{reference.repository} has no tag or branch {reference.tag!r}"
            problems.append(problem._replace(message=message))
    if problems:
        raise project.document.error(*problems)
    if found:
        _record(project, found)
    return found


def _commit_of(root: Path, reference: Reference) -> str | None:
    url = f"{os.environ.get('GITHUB_SERVER_URL', 'https://github.com')}/{reference.repository}"
    tag = f"refs/tags/{reference.tag}"
    names = f"{tag}^{{}}", tag, f"refs/heads/{reference.tag}"  # ^{} is an annotated tag's commit
    try:
        listing = git(root, "ls-remote", "--", url, *names, timeout=GIT_TIMEOUT_SECONDS)
    except SurroundingsError as error:
        raise SurroundingsError(f"cannot list the tags of {url}: {error}") from None
    commits = {name: commit for commit, name in map(str.split, listing.splitlines())}
    return next((commits[name] for name in names if name in commits), None)


def _record(project: Project, found: dict[str, str]) -> None:
    path = project.root / project.matrix_file
    entries = [f"{scalar(key)}: {scalar(commit)}" for key, commit in sorted(found.items())]
    lines = "".join(f"\n  {entry}" for entry in entries)
    changes = {"pins": project.matrix.pins | found}
    by_hand = f"add these under `pins:` yourself:{lines}"
    edit_matrix(path, partial(_with_entries, entries), changes, by_hand)


def _with_entries(entries: list[str], text: str, top: Any) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    block = next((value for key, value in top.value if key.value == "pins"), None)
    if block is None:
        indent = " " * top.value[0][0].start_mark.column
        lines = ["", f"{indent}pins:", *(f"{indent}  {entry}" for entry in entries)]
        end = top.end_mark.index
        above = text[:end] if text[:end].endswith("\n") else text[:end] + newline
        return above + "".join(line + newline for line in lines) + text[end:]
    if block.flow_style:
        at = text.index("{", block.start_mark.index) + 1
        return text[:at] + ", ".join(entries) + (", " if block.value else "") + text[at:]
    key, value = block.value[-1]
    at = value.end_mark.index + len(re.split("[\r\n]", text[value.end_mark.index :], maxsplit=1)[0])
    added = "".join(f"{newline}{' ' * key.start_mark.column}{entry}" for entry in entries)
    return text[:at] + added + text[at:]
