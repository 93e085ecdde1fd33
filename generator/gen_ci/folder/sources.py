"""Which files of the user's checkout a job would have on GitHub, once they were committed."""

import os
import stat
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from gen_ci.errors import SurroundingsError
from gen_ci.pipeline.job import WORK_FOLDER, Job
from gen_ci.pipeline.project import Project
from gen_ci.system.git import commit_of, git, submodule_settings
from gen_ci.system.tree import opened

SUBMODULE_MODE = "160000"
_LIST = ("-t", "--cached", "--others", "--exclude-standard", f"--exclude={WORK_FOLDER}")


class Repository(NamedTuple):
    """Its names start at its own top."""

    files: set[str]
    submodules: dict[str, str]  # the commit of each


@dataclass
class Sources:
    """All names start at the project's root."""

    files: dict[str, os.stat_result] = field(default_factory=dict)  # links too
    executables: set[str] = field(default_factory=set)
    folders: set[str] = field(default_factory=set)
    # By folder: "" for the root's, or "submodule/".
    repositories: dict[str, Repository] = field(default_factory=dict)
    pins: dict[str, str] = field(default_factory=dict)  # the commits of submodules that it lacks
    sparse: list[str] = field(default_factory=list)  # what a sparse checkout leaves out
    absent: list[str] = field(default_factory=list)  # submodules that only GitHub has checked out


def require_submodules(root: Path, job: Job) -> None:
    """In the workflow, git passes over a mistyped path without a word."""
    wanted = job.stage.submodules
    for name in wanted if isinstance(wanted, tuple) else ():
        if not (root / name / ".git").exists():
            raise SurroundingsError(
                f"it needs the submodule {name}, which is not checked out: check its path "
                f"under `submodules`, or run `git submodule update --init {name}`"
            )


def list_sources(project: Project, job: Job) -> Sources:
    sources = Sources()
    _add_repository(sources, project, job, "")
    sources.folders |= folders_above(sources.files)
    return sources


def folders_above(names: Iterable[str]) -> set[str]:
    folders: set[str] = set()
    for name in names:
        while (name := name.rpartition("/")[0]) and name not in folders:
            folders.add(name)
    return folders


def _add_repository(sources: Sources, project: Project, job: Job, prefix: str) -> None:
    top = project.root / prefix
    own = sources.repositories[prefix] = Repository(set(), {})
    # The tag S marks a file that git does not expect on the disk.
    tags = {line[2:]: line[0] for line in git_list(top, *_LIST)}
    existing = dict(_existing(top, tags))
    sources.sparse += (prefix + n for n, tag in tags.items() if tag == "S" and n not in existing)
    submodules = []
    for name, status in existing.items():
        if not stat.S_ISDIR(status.st_mode):
            sources.files[prefix + name] = status
            own.files.add(name)
            continue
        # git lists a folder only if it is a submodule, or, with a slash, a clone not yet added.
        folder, is_clone = prefix + name.rstrip("/"), name.endswith("/")
        sources.folders |= {folder, *folders_above([folder])}
        is_had = is_clone or folder == project.matrix.tool or wants_submodule(job, folder, prefix)
        if is_had and (top / name / ".git").exists():
            _add_repository(sources, project, job, f"{folder}/")
        elif wants_submodule(job, folder, prefix) and _is_updated(top, name):
            sources.absent.append(folder)
        if not is_clone:
            submodules.append(name)
    sources.executables.update(prefix + name for name in _executables(top, existing))
    for name, commit in pins_of(top, *submodules).items() if submodules else ():
        own.submodules[name] = commit_of(top / name, "HEAD") or commit
        if f"{prefix}{name}/" not in sources.repositories:  # the job gets an empty folder
            sources.pins[prefix + name] = own.submodules[name]


def _is_updated(top: Path, submodule: str) -> bool:
    return submodule_settings(top).get(submodule, {}).get("update") != "none"


def _executables(top: Path, files: dict[str, os.stat_result]) -> Iterator[str]:
    """On a disk that has no modes, such as one of Windows, git keeps those of its index."""
    question = "config", "--type=bool", "--default=true", "core.filemode"
    if (top / ".git").exists() and git(top, *question).strip() == "false":
        return (line.split("\t", 1)[1] for line in git_list(top, "--stage") if line[:6] == "100755")
    return (name for name, status in files.items() if status.st_mode & stat.S_IXUSR)


def pins_of(top: Path, *names: str) -> dict[str, str]:
    """The commit that the index has for each submodule, or for each of these."""
    listed = git_list(top, "--stage", "--", *(f":(literal){name}" for name in names))
    entries = (line.split("\t", 1) for line in listed if line.startswith(SUBMODULE_MODE))
    return {name: facts.split()[1] for facts, name in entries}


def _existing(top: Path, names: Iterable[str]) -> Iterator[tuple[str, os.stat_result]]:
    """What git lists in one repository, as far as it is there."""
    links: tuple[str, ...] = ()
    with opened(top) as descriptor:
        for name in sorted(names):
            if links and name.startswith(links):
                continue  # git still lists the files of a folder that a link has replaced
            try:
                status = os.lstat(name, dir_fd=descriptor)
            except (FileNotFoundError, NotADirectoryError):
                continue  # deleted, and not yet committed
            if stat.S_ISLNK(status.st_mode):
                links = (f"{name}/",)
            elif not (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)):
                continue  # such as a pipe, which git cannot commit
            yield name, status


def git_list(top: Path, *options: str) -> list[str]:
    """What `git ls-files` gives for a folder, which need not be a repository."""
    question = "ls-files", "-z", *options
    if (top / ".git").exists():
        return git(top, *question).split("\0")[:-1]
    with tempfile.TemporaryDirectory() as empty:  # so that git still reads the .gitignore files
        git(Path(empty), "init", "--bare", "--template=")
        return git(top, f"--git-dir={empty}", "--work-tree=.", *question).split("\0")[:-1]


def wants_submodule(job: Job, submodule: str, parent: str) -> bool:
    """`parent` is the folder of the repository that holds it: "" for the root's."""
    wanted = job.stage.submodules
    if isinstance(wanted, tuple):
        return submodule in wanted
    return wanted == "recursive" or (bool(wanted) and not parent)
