"""A job's copy of the checkout, which stays between runs so that builds are incremental."""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from gen_ci.folder import leftovers
from gen_ci.folder.job_folder import Checkout, Recipe, remove_entry
from gen_ci.folder.repository import make_repositories
from gen_ci.folder.source_copy import Changes, copy_sources, fingerprint
from gen_ci.folder.sources import list_sources
from gen_ci.folder.state import FolderState
from gen_ci.folder.users_paths import with_users_paths
from gen_ci.pipeline.job import WORK_FOLDER, Job
from gen_ci.pipeline.project import Project
from gen_ci.system.files import sha256_of
from gen_ci.system.text import Some
from gen_ci.system.tree import make_writable, remove

_log = logging.getLogger(__name__)

JOBS_FOLDER = f"{WORK_FOLDER}/jobs"


class JobFolder(Checkout):
    def __init__(self, project: Project, job: Job, *, runs_setup: bool, clean: bool) -> None:
        super().__init__(project, job)
        self._runs_setup, self._clean = runs_setup, clean
        home = project.root / JOBS_FOLDER / job.id
        self.path = home / (project.root.name or "root")  # ExecuTorch's includes need its name
        self._state_file = home / ".state.json"
        # It exists only while nothing has touched the folder since a build that succeeded.
        self._built_stamp = home / ".built"
        self._was_built = self._built_stamp.exists()
        self._state, self._recipe = FolderState.read(self._state_file), Recipe("", "")
        self.setup_notes = self._state.setup_notes
        self._changes = Changes(set(), set(), set())
        self._before_setup: set[str] = set()

    def fill(self) -> None:
        super().fill()
        state, root = self._state, self._project.root
        self._sources = list_sources(self._project, self._job)
        self._built_stamp.unlink(missing_ok=True)
        if not state.sources or self.path.is_symlink():
            remove(self.path)
        self.path.mkdir(parents=True, exist_ok=True)
        make_writable(self.path)
        self._remove_stale()
        spared = {} if self._runs_setup else state.patched_by_setup
        self._changes, copied = copy_sources(self._sources, root, self.path, state.sources, spared)
        make_repositories(self._sources, root, self.path, copied | self._changes.deleted)
        _log.debug("%s: copied to %s: %s", self._job.id, self.path, Some(copied))

    def _remove_stale(self) -> None:
        """Remove the sources that the user has deleted, and the artifacts of the last run."""
        state, sources = self._state, self._sources
        stale = state.received.keys() | (state.sources.keys() - sources.files.keys())
        for name in sorted(stale, reverse=True):
            path = self.path / name
            # A script may have replaced a folder with a link that leads to the user's files.
            if path.parent.resolve() == path.parent and name.rstrip("/") not in sources.folders:
                remove(path)

    def tidy(self, recipe: Recipe, received: Iterable[str], outputs: Iterable[str]) -> None:
        state = self._state
        self._compare_received(received)
        message = "%s: since its last run, edited %s; added %s; deleted %s"
        _log.debug(message, self._job.id, *map(Some, self._changes))
        reuse = leftovers.decide(
            self._job,
            self._changes,
            state.sources,
            same_setup=not (self._clean or state.patched_by_setup) and state.setup == recipe.setup,
            same_work=not self._clean and state.work == recipe.work,
            was_built=self._was_built,
        )
        setup_stays, made_by_setup = reuse.setup or not self._runs_setup, set(state.made_by_setup)
        others = list(self._others())
        given = state.received.keys() | (made_by_setup if setup_stays else set())
        built = (name for name in others if name not in given and name not in made_by_setup)
        kept = self._sweep(built, reuse, outputs)
        for name in others:
            if name in made_by_setup and name not in given:
                remove_entry(self.path, name)
        self._before_setup = kept | given.intersection(others)
        self.has_leftovers = bool(self._before_setup - state.received.keys())

        self._recipe, state.work = recipe, recipe.work
        if self._runs_setup:  # until it has ended, nothing that it made can be trusted
            state.setup, state.patched_by_setup = "", {}
            state.made_by_setup = state.made_by_setup if setup_stays else []
        self._save()
        self._link_build_folder()

    def setup_ended(self, notes: dict[str, Any]) -> None:
        state = self._state
        made = {name for name in self._others() if name not in self._before_setup}
        state.made_by_setup = sorted(made.union(state.made_by_setup))
        state.patched_by_setup = {
            name: now
            for name, (_, copied) in state.sources.items()
            if name not in state.received and (now := fingerprint(f"{self.path}/{name}")) != copied
        }
        state.setup, state.setup_notes = self._recipe.setup, notes
        self._save()

    def build_ended(self) -> None:
        self._built_stamp.touch()

    def before_build(self) -> None:
        self._given = {*self._state.received, *self._state.made_by_setup}

    @contextmanager
    def lent_to_base(self, changes: Changes) -> Iterator[None]:
        self._built_stamp.unlink(missing_ok=True)
        self._state_file.unlink()  # if gen-ci is killed meanwhile, the next run starts afresh
        try:
            with super().lent_to_base(changes):
                yield
        finally:
            received = self._state.received  # the next run must take these for changed
            received.update(dict.fromkeys(changes.names & received.keys(), ""))
            self._save()

    def in_users_terms(self, text: str) -> str:
        return with_users_paths(text, self.path, self._project.root, self._sources.files)

    def _compare_received(self, names: Iterable[str]) -> None:
        """Count a restored file among the changes if its content is new, and then date it now."""
        stage, before = self._job.stage, self._state.received
        now = self._state.received = dict.fromkeys(names, "")
        for name in now if stage.cmake or stage.run else ():
            if (path := self.path / name).is_symlink():
                now[name] = str(path.readlink())
            elif path.is_file():
                now[name] = sha256_of(path).hex()
            if name not in before:
                self._changes.added.add(name)
            elif before[name] != now[name]:
                self._changes.edited.add(name)
                os.utime(path, follow_symlinks=False)
        self._changes.deleted.update(before.keys() - now.keys())

    def _save(self) -> None:
        self._state.write(self._state_file)

    def _link_build_folder(self) -> None:
        """So that the build folder has the same path from the user's root as from the job's."""
        link, target = (top / self._job.build_folder for top in (self._project.root, self.path))
        remove(link)
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(os.path.relpath(target, link.parent))
