"""Makes an absolute path in an artifact find the same files on a laptop as on GitHub.

There, all jobs work at one path, so the path of a library or of a test's data leads into the folder
of the job that received it. Here, each job has a home of its own. So the home of the job that wrote
the path is put away, and a link to the receiver's takes its place.
"""

import mmap
import tarfile
from pathlib import Path
from typing import Self

from gen_ci.archives.containers import format_of
from gen_ci.folder.homes import project_home
from gen_ci.pipeline.job import Job
from gen_ci.pipeline.project import Project
from gen_ci.steps.artifacts import file_name
from gen_ci.steps.restore import all_suppliers, suppliers


class Homes:
    """Those of a project's jobs, for one run. Afterwards, each is in its place again."""

    def __init__(self, project: Project, base: str | None) -> None:
        self._project, self._base, self._top = project, base, project_home(project)
        self._away = self._top / ".away"
        self._named: dict[str, set[str]] = {}  # by job id: the homes that its artifacts may name
        self._lent: dict[str, str] = {}  # by job id: the job to which its home now leads

    def __enter__(self) -> Self:
        self.__exit__()  # an earlier run may have been killed
        return self

    def __exit__(self, *_: object) -> None:
        for home in self._away.glob("*"):
            (self._top / home.name).unlink(missing_ok=True)
            home.rename(self._top / home.name)

    def are_free_for(self, job: Job) -> bool:
        """A link leads to one folder, so jobs that need the same link take turns."""
        return self._wanted_by(job).isdisjoint(self._lent)

    def lend_to(self, job: Job) -> None:
        for name in all_suppliers(self._project, {job.id}):
            if not (self._away / name).exists():
                self._away.mkdir(exist_ok=True)
                (self._top / name).mkdir(exist_ok=True)
                (self._top / name).rename(self._away / name)
        for name in self._wanted_by(job):
            (self._top / name).symlink_to(job.id)
            self._lent[name] = job.id

    def take_back_from(self, job_id: str) -> None:
        for name in [name for name, borrower in self._lent.items() if borrower == job_id]:
            (self._top / name).unlink()
            del self._lent[name]

    def _wanted_by(self, job: Job) -> set[str]:
        return {name for need in suppliers(self._project, job) for name in self._named_by(need)}

    def _named_by(self, job: Job) -> set[str]:
        if job.id not in self._named:
            homes = {self._top / name for name in {job.id} | all_suppliers(self._project, {job.id})}
            files = {self._project.root / file_name(job, each) for each in (None, self._base)}
            found = (home for file in filter(Path.is_file, files) for home in _named(homes, file))
            self._named[job.id] = {home.name for home in found}
        return self._named[job.id]


def _named(paths: set[Path], file: Path) -> set[Path]:
    """Those that a tar holds. If it holds a compressed file, that may be any of them."""
    try:
        with file.open("rb") as stream, tarfile.open(fileobj=stream, mode="r:") as tar:
            data = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
            found = {path for path in paths if data.find(bytes(path)) >= 0}
            offsets = (member.offset_data for member in tar if member.size)
            starts = (data[offset : offset + tarfile.BLOCKSIZE] for offset in offsets)
            is_plain = found == paths or all(format_of(each) in (None, "ar") for each in starts)
    except tarfile.TarError:  # the job that restores it says so
        return set()
    return found if is_plain else paths
