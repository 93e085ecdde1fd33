"""Runs a job once more, clean, on a base commit, to get the figures to compare with.

The base has its own matrix, submodules and `setup`. It works at the head's paths while the head's
files are set aside, so that no path shows as a change and ccache serves both. The head goes first,
so that its verdict never rests on anything that the base did.
"""

import filecmp
import glob
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

from gen_ci.changes.skips import is_affected
from gen_ci.compare.base import accepted_growth, fixed_by_the_workflow, project_at
from gen_ci.compare.base_sources import BaseCheckout, copy_untracked
from gen_ci.compare.limits import compare
from gen_ci.errors import FailureError, GenCiError, InputError, InvalidFileError, SurroundingsError
from gen_ci.folder.homes import set_aside, temporary_folder
from gen_ci.folder.job_folder import JobFolder
from gen_ci.pipeline.job import Job
from gen_ci.pipeline.project import Project
from gen_ci.progress import Progress
from gen_ci.results.comparison import Comparison, NotComparable
from gen_ci.results.model import JobResult
from gen_ci.run.observer import LogFile
from gen_ci.run.options import Run
from gen_ci.run.work import Work
from gen_ci.steps.artifacts import file_name
from gen_ci.steps.job_environment import inherited_variables
from gen_ci.steps.restore import suppliers
from gen_ci.steps.workspace import Workspace
from gen_ci.system.children import Children, StoppedError
from gen_ci.system.environment import in_actions, setting
from gen_ci.system.git import changed_files
from gen_ci.system.tree import remove
from gen_ci.testing.choice import TestFilter
from gen_ci.toolchain.provide import unconfigured

LOG = "base.log"


class _NoBaselineError(Exception):
    """The base gives no figures, for a reason that the change cannot mend."""


class BaseJob(ExitStack):
    """Make one before the head's scripts run, since they change its folder."""

    def __init__(
        self, run: Run, job: Job, commit: str, folder: JobFolder, environment: Mapping[str, str]
    ) -> None:
        super().__init__()
        self._run, self._job, self._commit, self._folder = run, job, commit, folder
        self._changed = changed_files(folder.path, commit)
        self._accepted_growth = accepted_growth(
            run.project.root, commit, is_merge=run.options.against is None
        )
        self._environment = inherited_variables(run.project, environment)
        for name, _, _ in job.environment if in_actions() else ():
            self._environment.pop(name, None)  # the workflow has set it from the head's matrix
        folder.home.mkdir(parents=True, exist_ok=True)
        self._own = temporary_folder(folder.home.parent)
        self.callback(remove, self._own)
        self._found = {place: set(os.listdir(place)) for place in _places_of_a_runner(run)}  # noqa: PTH208
        if run.in_checkout and job.follows_raw_steps:
            # Only GitHub can run raw steps, so the base gets a copy of what they made.
            copy_untracked(folder.path, self._own / "checkout")
            shutil.copytree(folder.home, self._own / "home", symlinks=True)

    def compare_with(
        self, head: JobResult, workspace: Workspace, children: Children, progress: Progress
    ) -> list[str]:
        """Record the comparison in `head`, and return the limits that the change broke.

        The base's programs belong to `children`, which can be stopped without failing the job.
        """
        root, job, base = self._run.project.root, self._job, None
        found = Comparison(base=self._commit, same_inputs=self._has_same_inputs())
        if not found.same_inputs:
            progress.note(f"Running it on the base, {self._commit[:12]}")
            try:
                with LogFile(workspace.reports / LOG) as log:
                    base = self._run_base(head, found, children, log)
            except _NoBaselineError as error:
                found.no_baseline = workspace.for_people(str(error))
            workspace.children.raise_if_stopped()
        elif head.artifacts:
            os.link(root / job.artifact_file, root / file_name(job, self._commit))

        if limits := job.stage.compare:
            head.comparison, found.accepted_growth = found, self._accepted_growth
            compare(limits, head, base, found)
        elif found.no_baseline:  # it ran on the base only for the jobs that need it
            head.note_unchecked(f"No baseline for the jobs that need it: {found.no_baseline}")
        return found.faults

    def _has_same_inputs(self) -> bool:
        project = self._run.project
        for need in suppliers(project, self._job):
            ours, theirs = (project.root / file_name(need, each) for each in (None, self._commit))
            if not (theirs.is_file() and filecmp.cmp(ours, theirs, shallow=False)):
                return False
        return not is_affected(project, self._job, self._changed)

    def _run_base(
        self, head: JobResult, found: Comparison, children: Children, log: LogFile
    ) -> JobResult:
        matrix_file = self._run.project.matrix_file
        try:
            project = project_at(self._commit, self._run.project)
        except InvalidFileError as error:
            first = error.findings[0]._replace(file=matrix_file)
            raise _NoBaselineError(f"this gen-ci refuses the base's matrix: {first}") from None
        if not project:
            raise _NoBaselineError(f"it is a new job, since the base has no {matrix_file}")
        if not (job := project.jobs.get(self._job.id)):
            raise _NoBaselineError("it is a new job")
        for key in fixed_by_the_workflow(self._job, job) if in_actions() else ():
            reason = "the base ran with this commit's"
            found.not_comparable.append(NotComparable(name=f"`{key}`", reason=reason))
        ours = self._job.stage
        stage = job.stage.model_copy(update={"compare": ours.compare, "profile": ours.profile})
        return self._run_job(project, job._replace(stage=stage), head, children, log)

    def _run_job(
        self, project: Project, job: Job, head: JobResult | None, children: Children, log: LogFile
    ) -> JobResult:
        """With no `head`, the job runs only for its artifacts."""
        for need in suppliers(project, job):
            if not self._file_of(need, project.root).is_file():
                if need.id in self._job.needs:
                    raise _NoBaselineError(f"{need.id} has no artifacts of the base")
                self._run_job(project, need, None, children, log)  # the change may have renamed it

        if reason := unconfigured(project, job.tools):  # the workflow passes the head's settings
            raise _NoBaselineError(f"the base cannot run: {reason}")
        if lacking := [name for name in job.stage.secrets if not setting(name)]:
            raise _NoBaselineError(f"the base needs the secret {lacking[0]}")

        result = JobResult(job=job.id, verdict="passed")
        folder = JobFolder(project, job, self._folder.path, self._folder.home)
        with self._in_place_of_the_head() as root:
            BaseCheckout(job, root, folder.path, children).check_out(self._commit)
            run = self._run._replace(project=project)
            with Work(run, job, result, log, lambda each: self._file_of(each, root)) as work:
                with self._failing_nothing(job, is_fetching=True):
                    workspace = work.prepare(folder, self._environment, children)
                workspace.is_base, workspace.reports = True, folder.scratch / "reports"
                with self._failing_nothing(job):
                    work.set_up()
                    work.build()
                    if head and job.stage.compare:
                        _take_figures(work, head, log)
                    work.pack([name for name in job.stage.artifacts if workspace.find(name)])
        return result

    @contextmanager
    def _failing_nothing(self, job: Job, *, is_fetching: bool = False) -> Iterator[None]:
        """A base that does not build is excused. One that was never rightly tried is not."""
        try:
            yield
        except GenCiError as error:
            if is_fetching and isinstance(error, SurroundingsError | StoppedError):
                raise SurroundingsError(f"cannot fetch the base's tools: {error}") from None
            if job.setup and not self._run.options.setup:
                raise InputError(
                    f"the base needs its `setup`, so drop --no-setup: {error}"
                ) from None
            raise _NoBaselineError(f"the base fails: {error}") from None

    def _file_of(self, job: Job, root: Path) -> Path:
        """The artifacts of the head's own jobs travel with the head's."""
        is_heads = job.id in (self._job.id, *self._job.needs)
        return (root if is_heads else self._own) / file_name(job, self._commit)

    @contextmanager
    def _in_place_of_the_head(self) -> Iterator[Path]:
        """This gives where the project's root is meanwhile."""
        folder, root = self._folder, self._run.project.root
        with ExitStack() as stack:
            stack.enter_context(set_aside(folder.home, lambda _: True))
            if self._run.in_checkout:
                root = stack.enter_context(set_aside(root.parent, root.name.__eq__)) / root.name
            for place, found in self._found.items():
                stack.enter_context(set_aside(place, partial(_is_added, found)))
            folder.path.mkdir(exist_ok=True)
            for name, place in (("checkout", folder.path), ("home", folder.home)):
                if (self._own / name).is_dir():
                    shutil.copytree(self._own / name, place, symlinks=True, dirs_exist_ok=True)
            yield root


def _places_of_a_runner(run: Run) -> set[Path]:
    """Where else the head's scripts may leave files, and nobody but this job does."""
    if not run.in_checkout:
        return set()
    checkout, home = setting("GITHUB_WORKSPACE"), setting("HOME")
    has_own_home = setting("RUNNER_ENVIRONMENT") == "github-hosted" or home == "/github/home"
    places = checkout and f"{checkout}/..", setting("RUNNER_TEMP"), has_own_home and home
    return {Path(place).resolve() for place in places if place}


def _is_added(found: set[str], name: str) -> bool:
    """Caches stay, since both sides are to use them."""
    return name not in found and not name.startswith(("gen-ci", ".cache"))


def _take_figures(work: Work, head: JobResult, log: LogFile) -> None:
    """A base whose image does not fit, or some of whose tests fail, still gives figures."""
    try:
        work.measure()
    except GenCiError as error:
        log.note(str(error))
    if head.tests or not (head.left_out or any(image.faults for image in head.images)):
        names = [glob.escape(test.name) for test in head.tests] if head.left_out else []
        with suppress(FailureError):
            work.test(TestFilter(names), head)
        work.workspace.children.raise_if_stopped()
