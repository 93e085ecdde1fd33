"""A job's copy of the checkout, which stays between runs so that builds are incremental."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from gen_ci.execution import leftovers
from gen_ci.execution.folder import Checkout, Recipe, remove_entry
from gen_ci.execution.removal import make_writable, remove
from gen_ci.execution.repository import make_repositories
from gen_ci.execution.source_copy import Changes, Fingerprints, copy_sources, fingerprint
from gen_ci.execution.sources import list_sources
from gen_ci.files import write_atomically
from gen_ci.pipeline.job import WORK_FOLDER, Job
from gen_ci.pipeline.project import Project

JOBS_FOLDER = f"{WORK_FOLDER}/jobs"


@dataclass
class _State:
    """What the folder held when the job last ran."""

    sources: dict[str, Fingerprints] = field(default_factory=dict)
    received: dict[str, str] = field(default_factory=dict)  # the digest of each restored file
    made_by_setup: list[str] = field(default_factory=list)
    patched_by_setup: dict[str, str] = field(default_factory=dict)  # a fingerprint for each source
    setup_notes: dict[str, Any] = field(default_factory=dict)
    setup: str = ""
    work: str = ""


class JobFolder(Checkout):
    def __init__(self, project: Project, job: Job, *, runs_setup: bool, clean: bool) -> None:
        super().__init__(project, job)
        self._runs_setup, self._clean = runs_setup, clean
        home = project.root / JOBS_FOLDER / job.id
        self.path = home / (project.root.name or "root")  # ExecuTorch's includes need its name
        self._state_file = home / ".state.json"
        self._built_stamp = (
            home / ".built"
        )  # exists while the last build is known to have succeeded
        self._state, self._recipe = _State(), Recipe("", "")
        self._changes = Changes(set(), set(), set())
        self._before_setup: set[str] = set()

    def fill(self) -> None:
        super().fill()
        with suppress(OSError, ValueError, TypeError):
            self._state = _State(**json.loads(self._state_file.read_bytes()))
        state, self._sources = self._state, list_sources(self._project, self._job)
        self.setup_notes = state.setup_notes
        if not state.sources or self.path.is_symlink():
            remove(self.path)
        self.path.mkdir(parents=True, exist_ok=True)
        make_writable(self.path)
        stale = state.received.keys() | (state.sources.keys() - self._sources.files.keys())
        for name in sorted(stale, reverse=True):
            path = self.path / name
            is_reached_directly = (
                path.parent.resolve() == path.parent
            )  # not through a script's link
            if is_reached_directly and name.rstrip("/") not in self._sources.folders:
                remove(path)
        spared = {} if self._runs_setup else state.patched_by_setup
        root = self._project.root
        before = {name: ours for name, (_, ours) in state.sources.items()}
        self._changes = copy_sources(self._sources, root, self.path, state.sources, spared)
        written = {name for name, (_, ours) in state.sources.items() if ours != before.get(name)}
        make_repositories(self._sources, root, self.path, written | self._changes.deleted)

    def tidy(self, recipe: Recipe, received: Iterable[str], outputs: Iterable[str]) -> None:
        state = self._state
        self._compare_received(received)
        reuse = leftovers.decide(
            self._job,
            self._changes,
            state.sources,
            same_setup=not (self._clean or state.patched_by_setup) and state.setup == recipe.setup,
            same_work=not self._clean and state.work == recipe.work,
            was_built=self._built_stamp.exists(),
        )
        setup_stays, made_by_setup = reuse.setup or not self._runs_setup, set(state.made_by_setup)
        others = list(self._others())
        given = state.received.keys() | (made_by_setup if setup_stays else set())
        kept = self._sweep(
            (n for n in others if n not in given and n not in made_by_setup), reuse, outputs
        )
        for name in others if not setup_stays else ():
            if name in made_by_setup and name not in given:
                remove_entry(self.path, name)
        self._before_setup = kept | given.intersection(others)
        self.has_leftovers = bool(self._before_setup - state.received.keys())

        self._built_stamp.unlink(missing_ok=True)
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
        def replaced(start: re.Match[str]) -> str:
            is_source = self._starts_with_source(text[start.end() : start.end() + 1024])
            return f"{self._project.root}/" if is_source else start[0]

        # With ccache, a compiler sees its sources by their paths from the build folder.
        return re.sub(rf"{re.escape(str(self.path))}/|(?<![\w./])(?:\.\./){{3,}}", replaced, text)

    def _starts_with_source(self, text: str) -> bool:
        line = text.partition("\n")[0] + "\n"
        ends = (index for index, character in enumerate(line) if character in " :(),;'\"`\u2019\n")
        return any(os.path.normpath(line[:end]) in self._sources.files for end in ends)

    def _compare_received(self, names: Iterable[str]) -> None:
        """Count a restored file among the changes if its content is new, and date it so."""
        stage, before = self._job.stage, self._state.received
        now = self._state.received = dict.fromkeys(names, "")
        for name in now if stage.cmake or stage.run else ():
            if (path := self.path / name).is_symlink():
                now[name] = str(path.readlink())
            elif path.is_file():
                with path.open("rb") as stream:
                    now[name] = hashlib.file_digest(stream, "sha256").hexdigest()
            if name not in before:
                self._changes.added.add(name)
            elif before[name] != now[name]:
                self._changes.edited.add(name)
                os.utime(path, follow_symlinks=False)
        self._changes.deleted.update(before.keys() - now.keys())

    def _save(self) -> None:
        write_atomically(self._state_file, json.dumps(vars(self._state)).encode())

    def _link_build_folder(self) -> None:
        """So that the build folder has the same path from the user's root as from the job's."""
        link, target = (top / self._job.build_folder for top in (self._project.root, self.path))
        remove(link)
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(os.path.relpath(target, link.parent))
