"""The folder in which a job works."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

from gen_ci.folder.homes import project_home
from gen_ci.folder.reads import accessed
from gen_ci.folder.sources import git_list, list_sources, require_submodules
from gen_ci.folder.watch import Watch
from gen_ci.pipeline.job import Job
from gen_ci.pipeline.project import Project


class JobFolder:
    """A fresh checkout that serves one job: the workflow's, or a base commit's.

    On a laptop, a job works in a `JobCopy` of the user's checkout.
    """

    def __init__(self, project: Project, job: Job, path: Path, home: Path | None = None) -> None:
        self._project, self._job, self.path = project, job, path
        # On GitHub it is the same for every job, since an artifact may hold the path of Python.
        self.home = home or project_home(project) / ".job"
        # If `setup` has already run here, this is what it set for the rest of the job.
        self.setup_notes: dict[str, Any] | None = None
        self._watch: Watch | None = None  # from when it is filled until its reads are judged
        self._received: list[str] = []

    @property
    def python(self) -> Path:
        return self.home / ".python"

    @property
    def scratch(self) -> Path:
        """For gen-ci's own files, which a script's `git clean` cannot reach here."""
        return self.home / ".scratch"

    def fill(self) -> None:
        """Put the sources in place, and start to watch which of them the job reads."""
        require_submodules(self.path, self._job)
        sources = list_sources(self._project, self._job)
        if self._job.follows_raw_steps:  # they may have added files
            tracked = set(git_list(self.path, "--recurse-submodules"))
            sources.files = {name: each for name, each in sources.files.items() if name in tracked}
        watch = Watch(self._project, self._job, self.path, sources, is_copy=False)
        if watch.is_needed and watch.can_see:
            try:
                watch.settle_git(sources.files)
                watch.start(accessed(self.path, sources.files))
            except PermissionError:  # the checkout belongs to another user
                watch.can_see = False
        self._watch = watch

    @property
    def is_unchecked(self) -> bool:
        return bool(self._watch and self._watch.is_needed and not self._watch.can_see)

    def wrong_reads(self) -> list[str]:
        """What the job has read and should not have, and how to mend that. It answers once."""
        watch, self._watch = self._watch, None
        if not watch:
            return []
        with closing(watch):
            return watch.faults(self._received)

    def received(self, names: Iterable[str]) -> None:
        """Note the artifacts that were restored here."""
        self._received += names

    def has_received(self, name: str) -> bool:
        return name in self._received

    def setup_ended(self, notes: dict[str, Any], *, lasts: bool) -> None:
        """Note that `setup` has succeeded, and whether its effects outlive the job."""

    def in_users_terms(self, text: str) -> str:
        """Make the paths of source files in a program's output name the user's own."""
        return text

    def explain_missing(self, output: str) -> list[str]:
        """Say why files that a failed program's output misses are not here."""
        return []
