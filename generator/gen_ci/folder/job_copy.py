"""A job's folder on a laptop: a copy of the checkout, as GitHub would have it once committed."""

import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from gen_ci.changes.ignore import ignore_lists, patterns_of
from gen_ci.changes.skips import skipping, skips_rest_on
from gen_ci.folder.homes import project_home
from gen_ci.folder.job_folder import JobFolder
from gen_ci.folder.missing import explain_ignored, require_whole_checkout
from gen_ci.folder.reads import Statuses, accessed, date_afresh, from_this_second, statuses
from gen_ci.folder.repository import make_repositories
from gen_ci.folder.snapshot import (
    Snapshot,
    differences,
    fingerprint,
    fingerprint_at,
    take_snapshot,
    with_pins,
)
from gen_ci.folder.source_copy import copy_sources, remove_all_but, remove_files
from gen_ci.folder.sources import Sources, list_sources, require_submodules
from gen_ci.folder.state import FolderState
from gen_ci.folder.users_paths import with_users_paths
from gen_ci.folder.watch import Watch
from gen_ci.pipeline.job import WORK_FOLDER, Job
from gen_ci.pipeline.project import Project
from gen_ci.system.text import first_few
from gen_ci.system.tree import make_writable, remove

_log = logging.getLogger(__name__)


class JobCopy(JobFolder):
    def __init__(self, project: Project, job: Job, *, incremental: bool, runs_setup: bool) -> None:
        name = project.root.name or "root"  # ExecuTorch's includes need the root's own
        home = project_home(project) / job.id
        super().__init__(project, job, home / name, home)
        self._incremental, self._runs_setup = incremental, runs_setup
        self.link = f"{WORK_FOLDER}/jobs/{job.id}"  # leads from the user's root to its home
        self._state_file, self._indexes = self.home / ".state.json", self.home / ".indexes"
        self._state, self._sources = FolderState(), Sources()

    @property
    def originals(self) -> Snapshot:
        """The user's sources, as the job got them."""
        return with_pins(self._state.originals, self._sources.pins)

    @property
    def _setup(self) -> str:
        """What a finished `setup` rests on. It may check out submodules that the job lacks."""
        job, stage = self._job, self._job.stage
        variables = [(each.name, each.text) for each in (*job.tools.environment, *job.environment)]
        return repr((job.setup, variables, stage.python, stage.directory, self._sources.pins))

    @property
    def _ignore(self) -> list[str]:
        """The patterns that its reads are held against."""
        jobs = map(self._project.jobs.__getitem__, sorted(skips_rest_on(self._project, self._job)))
        lists = (each for job in (self._job, *jobs) for each in ignore_lists(self._project, job))
        return list(patterns_of(lists))

    def fill(self) -> None:
        root = self._project.root
        require_submodules(root, self._job)
        sources = self._sources = list_sources(self._project, self._job)
        require_whole_checkout(self._project, self._job, sources)
        last = self._state = FolderState.read(self._state_file)
        originals = take_snapshot(root, sources.files, last.originals, sources.executables)
        changed = differences(last.originals, originals)
        has_new_attributes = any(name.endswith(".gitattributes") for name in changed)
        why_clean = self._why_clean(has_new_attributes)
        if not why_clean and (why_set_up := self._why_set_up(changed)):
            why_clean = why_set_up if self._runs_setup else None
            last.setup = ""  # so that the next run which may set up does
        if has_new_attributes:  # every source is copied again, which undoes what `setup` did
            changed, last.setup = changed | originals.keys(), ""

        self._state_file.unlink(missing_ok=True)  # it would not describe a half-filled folder
        if why_clean:
            _log.debug("%s: starts clean, since %s", self._job.id, why_clean)
            self._state = FolderState(ignore=self._ignore)
            intact = self._empty(last, changed)
            due = originals.keys() - intact.keys()
        else:
            self.setup_notes = last.setup_notes
            remove_files([*last.received, *(changed - originals.keys())], self.path)
            due = originals.keys() & changed.union(last.received)
        copy_sources(sources, due, root, self.path)
        _log.debug("%s: copied to %s: %s", self._job.id, self.path, first_few(due))
        for name in due:
            if fingerprint_at(f"{root}/{name}") != fingerprint(sources.files[name]):
                originals[name] = "", "edited while it was copied", False

        if why_clean:
            self._date_afresh(intact)
        history = self._job.stage.history
        make_repositories(sources, root, self.path, due | changed, self._indexes, history=history)
        watch = Watch(self._project, self._job, self.path, sources, is_copy=True)
        self._state.copies |= self._start_clean(watch) if why_clean else self._resume(watch, due)
        self._watch = watch
        self._state.originals, self._state.received = originals, []
        self._state.write(self._state_file)
        self._link(self.link, self.home)
        self._link(self._job.build_folder, self.path / self._job.build_folder)

    def _date_afresh(self, intact: Statuses) -> None:
        """The files that the job ignores keep an earlier date, so git need not hash them again."""
        job, names = self._job, self._sources.files.keys()
        ignored = skipping(self._project, job, names)
        due = names - (ignored & (intact.keys() - from_this_second(intact.items())))
        # Any read may matter to `setup`. But no source may predate an artifact, so in a job that
        # gets some, git's reads count as those of `setup`, which at worst makes that run again.
        date_afresh(self.path, due, early=names if job.setup and not job.needs else ignored)

    def _start_clean(self, watch: Watch) -> dict[str, str]:
        """Watch a clean folder. Return the fingerprints of its copies."""
        if watch.lfs_files:
            watch.settle_git(watch.lfs_files)
        copies = dict(statuses(self.path, self._sources.files))
        if watch.can_see and (watch.is_needed or self._job.setup):
            used = {name: status for name, status in copies.items() if status.st_atime_ns}
            watch.start(used)
            copies.update(statuses(self.path, used))
        return {name: fingerprint(status) for name, status in copies.items()}

    def _resume(self, watch: Watch, copied: set[str]) -> dict[str, str]:
        """Watch the folder of an earlier run. Return the fingerprints that gen-ci has changed."""
        untouched: set[str] = set()
        if watch.can_see and watch.is_needed:
            if watch.must_not_read(copied):
                watch.settle_git(copied)
            used = accessed(self.path, self._sources.files)
            untouched = set(self._intact(used.keys(), self._state))
            watch.start(used)
        return {name: fingerprint_at(f"{self.path}/{name}") for name in copied | untouched}

    def wrong_reads(self) -> list[str]:
        if faults := super().wrong_reads():
            # The next run starts clean, or its build tool might not read those files again.
            self._state_file.unlink(missing_ok=True)
        return faults

    def _why_clean(self, has_new_attributes: bool) -> str | None:
        last = self._state
        if not self._incremental:
            return "the run is not incremental"
        if not (last.originals and (self._project.root / self.link / self.path.name).is_dir()):
            return "it has no folder yet"
        if self._job.setup and not self._runs_setup:
            return None  # a clean folder would lack what `setup` made
        if last.ignore != self._ignore:
            return "it has to check a new `ignore`"  # only a clean build reads all that it needs
        return "any file's line ends may have changed" if has_new_attributes else None

    def _why_set_up(self, changed: set[str]) -> str | None:
        """A `setup` is written for a fresh machine: `git clone` and `patch` fail a second time."""
        last = self._state
        if last.setup != self._setup:
            return "its `setup` has to run"
        if read := changed.intersection(last.setup_read):
            return f"its `setup` read {first_few(read)}"
        edited = changed & last.originals.keys()
        if self._job.setup and (patched := edited - self._intact(edited, last).keys()):
            return f"`setup` may have to patch {first_few(patched)} again"
        return None

    def _intact(self, names: Iterable[str], last: FolderState) -> Statuses:
        """Those whose copies are still as they were made."""
        copies = statuses(self.path, names)
        return {n: status for n, status in copies if fingerprint(status) == last.copies.get(n)}

    def _empty(self, last: FolderState, changed: set[str]) -> Statuses:
        """Remove all but the copies of sources. Return those that need not be made again."""
        # A run that was killed before it wrote its state may have left half an index.
        kept = (self.path, self._indexes) if last.originals else (self.path,)
        for entry in self.home.iterdir() if self.home.is_dir() else ():
            if entry not in kept or entry.is_symlink():
                remove(entry)  # such as an SDK that `setup` put in `..`
        self.path.mkdir(parents=True, exist_ok=True)
        make_writable(self.path)
        remove_all_but(self._sources, self.path)
        return self._intact((name for name in self._sources.files if name not in changed), last)

    def _link(self, name: str, target: Path) -> None:
        remove(link := self._project.root / name)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(target)

    def received(self, names: Iterable[str]) -> None:
        if files := [name for name in names if not name.endswith("/")]:
            super().received(files)
            self._state.received += files
            self._state.write(self._state_file)

    def setup_ended(self, notes: dict[str, Any], *, lasts: bool) -> None:
        self._state.setup, self._state.setup_notes = self._setup if lasts else "", notes
        if self._job.setup and self._watch and self._watch.can_see:
            self._state.setup_read = sorted(self._watch.read().difference(self._received))
        self._state.write(self._state_file)

    def in_users_terms(self, text: str) -> str:
        return with_users_paths(text, self.path, self._project.root, self._sources.files)

    def explain_missing(self, output: str) -> list[str]:
        return explain_ignored(output, self._project.root, self.path, self._sources)
