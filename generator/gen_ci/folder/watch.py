"""Checks what a job read against what the matrix says that it can do without."""

from collections.abc import Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from gen_ci.changes.skips import skipping, skips_rest_on
from gen_ci.folder import reads
from gen_ci.folder.empty_files import EmptyFiles
from gen_ci.folder.lfs import lfs_files, never_fetched, pointers
from gen_ci.folder.repository import refresh_index
from gen_ci.folder.sources import Sources
from gen_ci.pipeline.job import Job
from gen_ci.pipeline.project import Project
from gen_ci.system.text import first_few

UNCHECKED = (
    "Its skips and Git LFS pointers went unchecked: the file system of its folder does not record "
    "reads, as when it is mounted with `noatime`"
)


class Watch:
    """Make one once the job's sources and repositories are in `folder`."""

    def __init__(
        self, project: Project, job: Job, folder: Path, sources: Sources, *, is_copy: bool
    ) -> None:
        self._project, self._job, self._folder, self._sources = project, job, folder, sources
        self._is_copy = is_copy
        self._attributed = lfs_files(folder, sources)
        self._pointers = pointers(folder, sources, self._attributed)
        self.lfs_files = self._attributed | self._pointers.keys()
        self._empty_submodules = sources.pins.keys() - reads.filled(folder, sources.pins)
        self._empty_files = EmptyFiles(folder, ())
        self.is_needed = bool(self.lfs_files or skips_rest_on(project, job))
        self.can_see = reads.records_reads(folder)

    def settle_git(self, names: Iterable[str]) -> None:
        """Let git answer from its index, so that asking it about these files does not read them."""
        recent = self.must_not_read(reads.from_this_second(reads.statuses(self._folder, names)))
        reads.date_afresh(self._folder, recent, early=recent)
        with ThreadPoolExecutor() as pool:
            list(pool.map(refresh_index, map(self._folder.joinpath, self._sources.repositories)))

    def start(self, accessed: reads.Statuses) -> None:
        """Forget the reads so far. `accessed` holds the sources that have an access time."""
        reads.forget_accesses(self._folder, accessed)
        empty = (name for name, status in self._sources.files.items() if not status.st_size)
        self._empty_files = EmptyFiles(self._folder, empty)

    def close(self) -> None:
        self._empty_files.close()

    def read(self) -> set[str]:
        """The sources that have been read, and the submodules that a script has checked out."""
        opened = self._empty_files.opened()
        submodules = reads.filled(self._folder, self._empty_submodules)
        return reads.were_read(self._folder, self._sources, opened) | submodules

    def faults(self, received: Collection[str]) -> list[str]:
        """`received` are the files that artifacts brought, which may have replaced sources."""
        if not (self.is_needed and self.can_see):
            return []
        project, job, read = self._project, self._job, self.read().difference(received)
        faults = self._lfs_faults(read)
        if stray := skipping(project, job, read):
            from gen_ci.changes.ignore import ignore_lists, remedy

            whom = "it" if job.id in skips_rest_on(project, job) else "the jobs that need it"
            faults.append(f"it read {first_few(stray, 5)}, but a change there would skip {whom}")
            faults += remedy(ignore_lists(project, job), stray)
        return faults

    def must_not_read(self, names: Collection[str]) -> set[str]:
        return skipping(self._project, self._job, names) | self.lfs_files.intersection(names)

    def _lfs_faults(self, read: set[str]) -> list[str]:
        job = self._job
        objects = {name: oid for name, oid in self._pointers.items() if name in read}
        add = f"add `lfs: true` to stages.{job.key.stage}"
        if found := never_fetched(self._folder, objects):
            pull = "run `git lfs pull` in your checkout"
            track = ["give it `filter=lfs` in .gitattributes"] * bool(found - self._attributed)
            remedies = [add] * (not job.stage.lfs) + track + [pull] * self._is_copy
            advice = ", and ".join(remedies) or "the checkout step did not fetch it"
            return [f"it read a Git LFS pointer in place of {first_few(found, 5)}: {advice}"]
        may_fetch = job.stage.lfs or job.setup or job.follows_raw_steps
        if (held := read & self._attributed) and self._is_copy and not may_fetch:
            return [
                f"it read {first_few(held, 5)}, of which GitHub gives it a Git LFS pointer: {add}"
            ]
        return []
