"""Where jobs work: outside the user's tree, so that neither finds the other's files."""

import fcntl
import hashlib
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gen_ci.errors import SurroundingsError
from gen_ci.pipeline.job import WORK_FOLDER
from gen_ci.pipeline.project import Project
from gen_ci.system.environment import in_actions, runner_temp
from gen_ci.system.tree import is_folder, make_writable, remove
from gen_ci.toolchain import cache

_TEMPORARY = ".gen-ci-"  # starts the name of a folder that lasts no longer than its run


def project_home(project: Project) -> Path:
    """It holds each job's home: its Python, gen-ci's files for it, and on a laptop its folder."""
    top = Path(runner_temp() or cache.root()).resolve()
    if top.is_relative_to(project.root) or (top.exists() and not os.access(top, os.W_OK)):
        top = Path.home().resolve() / ".cache/gen-ci"
    name = hashlib.sha256(os.fsencode(project.root)).hexdigest()[:12]
    return top / ("gen-ci-jobs" if in_actions() else "jobs") / name


def temporary_folder(within: Path) -> Path:
    return Path(tempfile.mkdtemp(prefix=_TEMPORARY, dir=within))


@contextmanager
def set_aside(folder: Path, chooses: Callable[[str], bool]) -> Iterator[Path]:
    """Move the chosen entries away for a while, and give where they are.

    Afterwards they take the place of whatever chosen entries have come meanwhile.
    """
    aside = temporary_folder(folder)
    kept, dropped = aside / "kept", aside / "dropped"

    def move(source: Path, target: Path) -> None:
        target.mkdir(exist_ok=True)
        for entry in source.iterdir():
            if chooses(entry.name) and not entry.name.startswith(_TEMPORARY):
                if is_folder(entry):
                    make_writable(entry)
                entry.rename(target / entry.name)

    try:
        move(folder, kept)
        try:
            yield kept
        finally:
            move(folder, dropped)  # which is quicker than removing them
    finally:
        move(kept, folder)
        remove(aside)


@contextmanager
def sole_run(project: Project) -> Iterator[None]:
    """Two runs in one project would build in each other's folders."""
    outputs, home = project.root / WORK_FOLDER, project_home(project)
    outputs.mkdir(exist_ok=True)
    home.parents[1].mkdir(mode=0o700, parents=True, exist_ok=True)
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    for folder in (outputs, home.parent):
        (folder / ".gitignore").write_text("*\n")
    with _locked(outputs, project.root), _locked(home, project.root):
        (home / ".outputs").unlink(missing_ok=True)
        (home / ".outputs").symlink_to(outputs)
        _remove_abandoned(home)
        yield


def _remove_abandoned(home: Path) -> None:
    """What a killed run left, and the homes of projects whose `gen-ci-out` was deleted."""
    for folder in home.glob(f"{_TEMPORARY}*"):
        remove(folder)
    for other in home.parent.iterdir():
        with suppress(OSError, SurroundingsError):
            if (link := other / ".outputs").is_symlink() and not link.exists():
                with _locked(other, link):
                    remove(other)


@contextmanager
def _locked(folder: Path, root: Path) -> Iterator[None]:
    with (folder / ".lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise SurroundingsError(f"another `gen-ci run` is at work in {root}") from None
        lock.truncate(0)
        lock.write(str(os.getpid()))  # for `gen-ci job end`
        lock.flush()
        yield
