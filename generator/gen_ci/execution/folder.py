"""The folder in which a job works: on a laptop a copy of the checkout, in Actions the checkout."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from gen_ci.execution import leftovers
from gen_ci.execution.removal import make_writable, remove
from gen_ci.execution.repository import make_repositories
from gen_ci.execution.source_copy import Changes, Fingerprints, copy_sources, fingerprint
from gen_ci.execution.sources import Sources, list_sources, require_submodules
from gen_ci.files import write_atomically
from gen_ci.pipeline.job import WORK_FOLDER, Job
from gen_ci.pipeline.project import Project

JOBS_FOLDER = f"{WORK_FOLDER}/jobs"


class Recipe(NamedTuple):
    """Digests of the settings with which a job runs."""

    setup: str
    work: str


class Checkout:
    """A fresh checkout that serves one job, and so needs no care."""

    has_leftovers = False

    def __init__(self, project: Project, job: Job) -> None:
        self._project, self._job = project, job
        self.path = project.root

    def fill(self) -> None:
        """Put the sources in place."""
        require_submodules(self._project, self._job)

    def tidy(self, recipe: Recipe, received: Iterable[str], outputs: Iterable[str]) -> None:
        """Remove what an earlier run left, as far as it could change the verdict."""

    def setup_ended(self) -> None:
        """Note what `setup` has made."""

    def build_ended(self) -> None:
        """Note that CMake and the scripts have succeeded."""

    def lacks_removed(self, outputs: Iterable[str]) -> bool:
        """Whether a build that resumed has failed to make one of these outputs again."""
        return False

    def in_users_terms(self, text: str) -> str:
        """Make the paths of source files in a program's output name the user's own."""
        return text


@dataclass
class _State:
    """What the folder held when the job last ran."""

    sources: dict[str, Fingerprints] = field(default_factory=dict)
    received: dict[str, str] = field(default_factory=dict)  # the digest of each restored file
    made_by_setup: list[str] = field(default_factory=list)
    patched_by_setup: dict[str, str] = field(default_factory=dict)  # a fingerprint for each source
    setup: str = ""
    work: str = ""


class JobFolder(Checkout):
    """A copy of the checkout that stays between runs, so that builds are incremental."""

    def __init__(self, project: Project, job: Job, *, runs_setup: bool, clean: bool) -> None:
        super().__init__(project, job)
        self._runs_setup, self._clean = runs_setup, clean
        home = project.root / JOBS_FOLDER / job.id
        self.path = home / (project.root.name or "root")  # ExecuTorch's includes need its name
        self._state_file = home / ".state.json"
        self._built = home / ".built"  # exists while the last build is known to have succeeded
        self._state, self._recipe = _State(), Recipe("", "")
        self._sources = Sources()
        self._changes = Changes(set(), set(), set())
        self._before_setup: set[str] = set()
        self._removed_outputs: set[str] = set()

    def fill(self) -> None:
        super().fill()
        with suppress(OSError, ValueError, TypeError):
            self._state = _State(**json.loads(self._state_file.read_bytes()))
        state, self._sources = self._state, list_sources(self._project, self._job)
        if not state.sources or self.path.is_symlink():
            remove(self.path)
        self.path.mkdir(parents=True, exist_ok=True)
        make_writable(self.path)
        stale = state.received.keys() | (state.sources.keys() - self._sources.files.keys())
        for name in self._others(also=stale) if stale else ():
            if name in stale:
                remove(self.path / name)
        spared = {} if self._runs_setup else state.patched_by_setup
        root = self._project.root
        before = dict(state.sources)
        self._changes = copy_sources(self._sources, root, self.path, state.sources, spared)
        written = {name for name, prints in state.sources.items() if prints != before.get(name)}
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
            was_built=self._built.exists(),
        )
        setup_stays, made_by_setup = reuse.setup or not self._runs_setup, set(state.made_by_setup)
        declared = set() if reuse.outputs else set(outputs)
        for name in self._others():
            holders = declared.intersection(_path_and_parents(name)) if declared else ()
            if name in state.received:
                stays = True
            elif name in made_by_setup:
                stays = setup_stays
            else:
                stays = reuse.keeps(name, is_declared=bool(holders))
                self._removed_outputs.update(holders)
            if stays:
                self._before_setup.add(name)
            elif name.endswith("/"):
                with suppress(OSError):  # it holds something that stays
                    (self.path / name).rmdir()
            else:
                remove(self.path / name)
        self.has_leftovers = bool(self._before_setup - state.received.keys())

        self._built.unlink(missing_ok=True)
        self._recipe, state.work = recipe, recipe.work
        if self._runs_setup:  # until it has ended, nothing that it made can be trusted
            state.setup, state.patched_by_setup = "", {}
            state.made_by_setup = state.made_by_setup if setup_stays else []
        self._save()
        self._link_build_folder()

    def setup_ended(self) -> None:
        state = self._state
        made = {name for name in self._others() if name not in self._before_setup}
        state.made_by_setup = sorted(made.union(state.made_by_setup))
        state.patched_by_setup = {
            name: now
            for name, (_, copied) in state.sources.items()
            if name not in state.received and (now := fingerprint(f"{self.path}/{name}")) != copied
        }
        state.setup = self._recipe.setup
        self._save()

    def build_ended(self) -> None:
        self._built.touch()

    def lacks_removed(self, outputs: Iterable[str]) -> bool:
        removed = (name for name in outputs if name in self._removed_outputs)
        return self.has_leftovers and not all((self.path / name).exists() for name in removed)

    def in_users_terms(self, text: str) -> str:
        first, *rest = text.split(f"{self.path}/")
        return first + "".join(
            f"{self._project.root if self._starts_with_source(part) else self.path}/{part}"
            for part in rest
        )

    def _starts_with_source(self, text: str) -> bool:
        line = text[:1024].partition("\n")[0] + "\n"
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

    def _others(self, prefix: str = "", also: Iterable[str] = ()) -> Iterator[str]:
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
                yield from self._others(f"{name}/", also)
                if name not in sources.folders:
                    yield f"{name}/"
            elif name not in sources.files or name in also:
                yield name

    def _save(self) -> None:
        write_atomically(self._state_file, json.dumps(vars(self._state)).encode())

    def _link_build_folder(self) -> None:
        """So that the build folder has the same path from the user's root as from the job's."""
        link, target = (top / self._job.build_folder for top in (self._project.root, self.path))
        remove(link)
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(os.path.relpath(target, link.parent))


def _path_and_parents(name: str) -> Iterator[str]:
    while name:
        yield name.rstrip("/")
        name = name.rstrip("/").rpartition("/")[0]
    yield "."
