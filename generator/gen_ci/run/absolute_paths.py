"""Makes an absolute path in an artifact find the same files on a laptop as on GitHub.

There, all jobs work at one path, so the path of a library or of a test's data leads into the folder
of the job that received it. Here, each job has a home of its own. So while a job runs, the homes of
its suppliers are put away, and links to its own take their place.
"""

import mmap
import re
import tarfile
from collections.abc import Collection
from functools import cache, partial
from pathlib import Path
from typing import Self

from gen_ci.archives.containers import format_of
from gen_ci.folder.homes import project_home
from gen_ci.image.records import HEX_START, UF2_START
from gen_ci.pipeline.project import Project
from gen_ci.steps.artifacts import file_name
from gen_ci.steps.restore import all_suppliers, suppliers
from gen_ci.system.tree import remove

_END_OF_ID = rb"(?![\w-])"


class Homes:
    """Those of a project's jobs, for one run. Afterwards, each is in its place again."""

    def __init__(self, project: Project, base: str | None) -> None:
        self._project, self._top = project, project_home(project)
        self._away = self._top / ".away"
        self._links: dict[str, str | None] = {}  # by the id of each supplier that is put away
        self._suppliers = cache(lambda job_id: all_suppliers(project, {job_id}))
        self._named_by = cache(partial(_homes_named_by, project, base))

    def __enter__(self) -> Self:
        self._away.mkdir(exist_ok=True)
        self.lead_to([])  # an earlier run may have been killed
        return self

    def __exit__(self, *_: object) -> None:
        self.lead_to([])

    def can_run_beside(self, job_id: str, running: Collection[str]) -> bool:
        """A link leads to one folder, so a job that may follow it does not share it."""
        return not any(
            shared & self._named_by(need.id)
            for other in running
            if (shared := self._suppliers(job_id) & self._suppliers(other))
            for each in (job_id, other)
            for need in suppliers(self._project, self._project.jobs[each])
        )

    def lead_to(self, running: list[str]) -> None:
        """Link the home of each supplier of these jobs to the one that it supplies.

        One that supplies several gets no link, so that a path never leads to a wrong job's files.
        """
        links: dict[str, str | None] = {}
        for job_id in running:
            for name in self._suppliers(job_id):
                links[name] = None if name in links else job_id
        for home in list(self._away.iterdir()):
            if home.name not in links:
                remove(self._top / home.name)
                home.rename(self._top / home.name)
        for name, job in links.items() - self._links.items():
            home = self._top / name
            if name not in self._links:
                home.mkdir(exist_ok=True)
                home.rename(self._away / name)
            remove(home)
            if job:
                home.symlink_to(job)
        self._links = links


def _homes_named_by(project: Project, base: str | None, job_id: str) -> set[str]:
    """The jobs, of this one and its suppliers, whose paths its artifacts may hold."""
    top = project_home(project).name  # a digest, which no format has to escape
    ids = {f"{top}/{each}".encode(): each for each in {job_id} | all_suppliers(project, {job_id})}
    files = {project.root / file_name(project.jobs[job_id], each) for each in (None, base)}
    return {ids[text] for file in filter(Path.is_file, files) for text in _held(set(ids), file)}


def _held(texts: set[bytes], file: Path) -> set[bytes]:
    """Those that a tar holds. A file in it that is encoded may hold any of them."""
    try:
        with file.open("rb") as stream, tarfile.open(fileobj=stream, mode="r:") as tar:
            data = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
            found = {text for text in texts if re.search(re.escape(text) + _END_OF_ID, data)}
            offsets = (member.offset_data for member in tar if member.size)
            starts = (data[offset : offset + tarfile.BLOCKSIZE] for offset in offsets)
            is_plain = found == texts or not any(map(_is_encoded, starts))
    except tarfile.TarError:  # the job that restores it says so
        return set()
    return found if is_plain else texts


def _is_encoded(start: bytes) -> bool:
    is_firmware = start.startswith(UF2_START) or HEX_START.search(start)
    return bool(is_firmware) or format_of(start) not in (None, "ar")
