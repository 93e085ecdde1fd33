"""The folder in which a job works: in Actions the checkout, and on a laptop a `JobFolder`."""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from gen_ci.folder import leftovers
from gen_ci.folder.leftovers import Reuse
from gen_ci.folder.source_copy import Changes
from gen_ci.folder.sources import Sources, require_submodules
from gen_ci.pipeline.job import WORK_FOLDER, Job
from gen_ci.pipeline.project import Project
from gen_ci.system.environment import in_actions, setting
from gen_ci.system.text import Some
from gen_ci.system.tree import make_writable, remove

_log = logging.getLogger(__name__)

# In Actions, gen-ci's own folders lie within the job's.
_OWN_FOLDERS = ("artifacts", "reports", "cache", "downloads", "tools", "python", "scratch")


class Recipe(NamedTuple):
    """Digests of the settings with which a job runs."""

    setup: str
    work: str


def private_folder(project: Project, purpose: str, job: Job) -> Path:
    """A folder outside the job's own, where a script's `git clean` cannot reach it."""
    temporary = in_actions() and setting("RUNNER_TEMP")
    return Path(
        temporary or project.root / WORK_FOLDER,
        f"gen-ci-{purpose}" if temporary else purpose,
        job.id,
    )


class Checkout:
    """A fresh checkout that serves one job, and so holds nothing of an earlier run."""

    has_leftovers = False
    only_code_was_edited = False  # since its last build, and no file was added or removed

    def __init__(self, project: Project, job: Job) -> None:
        self._project, self._job = project, job
        self.path = project.root
        self.setup_notes: dict[str, Any] = {}  # what `setup` had exported when it last ran
        self._sources = Sources(repositories={"": []})
        self._given: set[str] = set()  # what is neither a listed source nor made by the build
        self._removed_outputs: set[str] = set()

    def fill(self) -> None:
        """Put the sources in place."""
        require_submodules(self._project, self._job)

    def tidy(self, recipe: Recipe, received: Iterable[str], outputs: Iterable[str]) -> None:
        """Remove what an earlier run left, as far as it could change the verdict."""

    def setup_ended(self, notes: dict[str, Any]) -> None:
        """Note what `setup` has made."""

    def before_build(self) -> None:
        """Call this if a base commit will be built here afterwards."""
        self._given = set(self._others())

    def build_ended(self) -> None:
        """Note that CMake and the scripts have succeeded."""

    @contextmanager
    def lent_to_base(self, changes: Changes) -> Iterator[None]:
        """Spans the time in which the folder holds a base commit's files."""
        self._given |= changes.added
        yield

    def built_files(self, within: Iterable[str]) -> list[str]:
        outputs = set(within)
        built = (name for name in self._built() if not name.endswith("/"))
        return [name for name in built if not outputs.isdisjoint(_path_and_parents(name))]

    def forget_build(self, changes: Changes | None, outputs: Iterable[str]) -> None:
        """Remove what the build made, as far as `changes` call for it. None calls for all."""
        reuse = leftovers.decide(
            self._job,
            changes or Changes(set(), set(), set()),
            [*self._sources.files, *self._given],
            same_setup=True,
            same_work=changes is not None,
            was_built=changes is not None,
        )
        self.has_leftovers = bool(self._sweep(self._built(), reuse, outputs))

    def lacks_removed(self, outputs: Iterable[str]) -> bool:
        """Whether a build that resumed has failed to make one of these outputs again."""
        removed = (name for name in outputs if name in self._removed_outputs)
        return self.has_leftovers and not all((self.path / name).exists() for name in removed)

    def in_users_terms(self, text: str) -> str:
        """Make the paths of source files in a program's output name the user's own."""
        return text

    def _built(self) -> Iterator[str]:
        own = tuple(f"{WORK_FOLDER}/{name}/" for name in _OWN_FOLDERS)
        return (
            name for name in self._others() if not (name in self._given or name.startswith(own))
        )

    def _sweep(self, names: Iterable[str], reuse: Reuse, outputs: Iterable[str]) -> set[str]:
        """Remove those of `names` that cannot be reused, and return the others."""
        self.only_code_was_edited = reuse.configuration
        declared, kept = set() if reuse.outputs else set(outputs), set()
        names = list(names)
        for name in names:
            holders = declared.intersection(_path_and_parents(name)) if declared else ()
            self._removed_outputs.update(holders)
            if reuse.keeps(name, is_declared=bool(holders)):
                kept.add(name)
            else:
                remove_entry(self.path, name)
        if _log.isEnabledFor(logging.DEBUG):
            message = "%s: of earlier work, kept %s; removed %s"
            _log.debug(message, self._job.id, Some(kept), Some(set(names) - kept))
        return kept

    def _others(self, prefix: str = "") -> Iterator[str]:
        """All but the sources. A folder's name ends with a slash, and comes after its content."""
        sources = self._sources
        with os.scandir(f"{self.path}/{prefix}") as listing:
            entries = list(listing)
        for entry in entries:
            name = prefix + entry.name
            if entry.name == ".git" and prefix in sources.repositories:
                continue
            if entry.is_dir(follow_symlinks=False):
                if name not in sources.folders:
                    make_writable(Path(entry))
                yield from self._others(f"{name}/")
                if name not in sources.folders:
                    yield f"{name}/"
            elif name not in sources.files:
                yield name


def _path_and_parents(name: str) -> Iterator[str]:
    while name:
        yield name.rstrip("/")
        name = name.rstrip("/").rpartition("/")[0]
    yield "."


def remove_entry(folder: Path, name: str) -> None:
    """A folder goes only if it is empty by now."""
    if name.endswith("/"):
        with suppress(OSError):
            (folder / name).rmdir()
    else:
        remove(folder / name)
