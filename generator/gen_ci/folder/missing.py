"""Explains why the user's checkout and a job's folder do not hold the same files."""

import os
import re
from pathlib import Path

from gen_ci.changes.skips import is_affected
from gen_ci.errors import SurroundingsError
from gen_ci.folder.sources import Sources, git_list
from gen_ci.pipeline.job import WORK_FOLDER, Job
from gen_ci.pipeline.project import Project
from gen_ci.system.text import first_few

_MISSES_A_FILE = re.compile(
    "no such file|not found|not exist|is missing|there is no|no file is|no rule to make|"
    "no module named|(?:cannot|can't|could not|couldn't|unable to) (?:find|open|read)",
    re.IGNORECASE,
)


def require_whole_checkout(project: Project, job: Job, sources: Sources) -> None:
    """Without some of GitHub's files, a job could pass here and fail there."""
    if sources.absent:
        raise SurroundingsError(
            f"on GitHub it has the submodule {first_few(sources.absent)}, which you have not "
            "checked out: run `git submodule update --init --recursive`, or list only those that "
            "it needs under `submodules`"
        )
    if is_affected(project, job, sources.sparse):
        raise SurroundingsError(
            f"your checkout is sparse, and lacks {first_few(sources.sparse)}, which the job has on "
            "GitHub: run `git sparse-checkout disable`, or list them under the stage's `ignore`"
        )


def explain_ignored(output: str, root: Path, folder: Path, sources: Sources) -> list[str]:
    """Name the files that `output` misses, and that the user has only where git ignores them."""
    lines = [line for line in output.splitlines() if line.strip()]
    complaints = [
        line + (f" {following}" if line.endswith(":") else "")  # as CMake words it
        for line, following in zip(lines, [*lines[1:], ""], strict=False)
        if _MISSES_A_FILE.search(line)
    ]
    text = "\n".join(complaints).replace(f"{folder}/", "").replace(f"{root}/", "")
    if not (words := {re.sub(r"^(\.*/)+|[./]+$", "", w) for w in re.findall(r"[\w./+-]+", text)}):
        return []
    endings = tuple(f"/{word}{suffix}" for word in words for suffix in ("", ".py"))
    starts = tuple(f"{word}/" for word in words)
    ignored = [
        prefix + name
        for prefix in sources.repositories
        for name in git_list(root / prefix, "--others", "--ignored", "--exclude-standard")
    ]
    missing = [
        name
        for name in ignored
        if (f"/{name}".endswith(endings) or name.startswith(starts))
        and not (name.startswith(f"{WORK_FOLDER}/") or os.path.lexists(folder / name))
    ]
    if not missing:
        return []
    return [
        f"git ignores your {first_few(missing)}, so the job does not have it, as on GitHub: "
        "commit it, or make it in `setup`"
    ]
