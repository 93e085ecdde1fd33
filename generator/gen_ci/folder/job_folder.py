"""The folder in which a job works."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from gen_ci.folder.homes import job_home
from gen_ci.folder.sources import require_submodules
from gen_ci.pipeline.job import Job
from gen_ci.pipeline.project import Project


class JobFolder:
    """A fresh checkout that serves one job: the workflow's, or a base commit's.

    On a laptop, a job works in a `JobCopy` of the user's checkout.
    """

    def __init__(self, project: Project, job: Job, path: Path, home: Path | None = None) -> None:
        self._project, self._job, self.path = project, job, path
        self.home = home or job_home(project, job)
        # If `setup` has already run here, this is what it set for the rest of the job.
        self.setup_notes: dict[str, Any] | None = None

    @property
    def python(self) -> Path:
        return self.home / ".python"

    @property
    def scratch(self) -> Path:
        """For gen-ci's own files, which a script's `git clean` cannot reach here."""
        return self.home / ".scratch"

    def fill(self) -> None:
        """Put the sources in place."""
        require_submodules(self.path, self._job)

    def received(self, names: Iterable[str]) -> None:
        """Note the artifacts that were restored here."""

    def setup_ended(self, notes: dict[str, Any], *, lasts: bool) -> None:
        """Note that `setup` has succeeded, and whether its effects outlive the job."""

    def in_users_terms(self, text: str) -> str:
        """Make the paths of source files in a program's output name the user's own."""
        return text

    def explain_missing(self, output: str) -> list[str]:
        """Say why files that a failed program's output misses are not here."""
        return []
