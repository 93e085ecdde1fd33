"""One job, from its folder to its result."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import Timer
from typing import TYPE_CHECKING, NamedTuple

from gen_ci.compare.base import Base
from gen_ci.errors import FailureError, GenCiError, InvalidFileError, from_os_error
from gen_ci.folder.job_copy import JobFolder
from gen_ci.folder.job_folder import Checkout
from gen_ci.pipeline.job import WORK_FOLDER, Job
from gen_ci.pipeline.project import Project
from gen_ci.results.files import write_reports
from gen_ci.results.model import JobResult
from gen_ci.run.machine import Machine
from gen_ci.run.observer import Observer, Stoppable
from gen_ci.run.outputs import (
    collect_reports,
    discard_artifacts,
    discard_results,
    publish_reports,
)
from gen_ci.run.rerun import last_tested, remember
from gen_ci.run.work import Work, existing_artifacts, existing_programs, timing
from gen_ci.steps import artifacts, ccache
from gen_ci.steps.job_environment import (
    guard_licences,
    prepare,
    recipe_of,
    require_secrets,
    secret_values,
)
from gen_ci.steps.kept_folders import kept_folders
from gen_ci.steps.restore import restore
from gen_ci.steps.shell import CommandError, Shell
from gen_ci.steps.workspace import Workspace
from gen_ci.system.children import Children
from gen_ci.system.text import printable
from gen_ci.system.tree import remove
from gen_ci.system.watchdog import Watchdog
from gen_ci.testing.choice import FailedTestsError, TestFilter

if TYPE_CHECKING:
    from gen_ci.run.against import Against

BASE_SHARE_OF_TIME = 0.8  # of the job's remaining time: a base that hangs must not fail it


class Run(NamedTuple):
    """What all the jobs of one `gen-ci run` share."""

    project: Project
    setup: bool  # whether to run the `setup` commands
    in_checkout: bool  # the checkout is fresh and serves one job alone, so it needs no copy
    only: TestFilter
    base: Base | None
    machine: Machine
    watchdog: Watchdog
    left_out: frozenset[str] = frozenset()  # on a laptop, the jobs that are not in this run


class _Attempt(NamedTuple):
    clean: bool = False
    with_ccache: bool = True


class _TryAgainError(Exception):
    """The job failed in a way that has nothing to do with its sources."""

    def __init__(self, why: str, attempt: _Attempt) -> None:
        super().__init__(why)
        self.attempt = attempt


class JobRun:
    def __init__(self, run: Run, job: Job, observer: Observer) -> None:
        self._run, self._project, self._job, self._observer = run, run.project, job, observer
        self._result = JobResult(job=job.id, verdict="failed")
        self._workspace: Workspace | None = None
        self._children, self._base_children = Children(run.watchdog), Children(run.watchdog)
        self._started = 0.0

    def stop(self, why: str) -> None:
        """For another thread to call."""
        self._children.stop(why)
        self._base_children.stop(why)

    def run(self) -> JobResult:
        """It leaves `result.json` however it ends."""
        job, result, attempt = self._job, self._result, _Attempt()
        self._observer.job_started(job)
        self._started = time.monotonic()
        too_long = f"it ran past its `timeout` of {job.stage.timeout} min"
        try:
            with _stopping(self, too_long, after=self._seconds_left()):
                while result.verdict != "passed":
                    try:
                        with ExitStack() as cleanup:
                            self._attempt(attempt, cleanup)
                        result.verdict = "passed"
                    except _TryAgainError as error:
                        self._observer.note(str(error))
                        attempt = error.attempt
        except (GenCiError, OSError) as error:
            self._record(from_os_error(error) if isinstance(error, OSError) else error)
        result.seconds = time.monotonic() - self._started
        if self._workspace:
            publish_reports(self._workspace, result)
        else:
            write_reports(result, self._project.root / job.reports_folder)
        if result.verdict != "passed":
            discard_artifacts(self._project, job)
        remember(self._project, result)
        return result

    def _attempt(self, attempt: _Attempt, cleanup: ExitStack) -> None:
        job, result = self._job, self._result
        discard_results(self._project, job)
        result.tests, result.junit, result.images, result.comparison = [], [], [], None
        result.artifacts = None
        workspace, received = self._prepare(attempt, cleanup)
        programs, outputs = existing_programs(workspace), existing_artifacts(workspace)
        with timing(result, "folder"):
            workspace.folder.tidy(recipe_of(workspace), received, [*programs, *outputs])
            (workspace.root / WORK_FOLDER).mkdir(exist_ok=True)
        against = self._against(workspace, received)

        work = Work(workspace, result, self._run.machine, self._observer)
        with _retrying_other_causes(workspace, attempt):
            self._set_up(workspace, cleanup.enter_context(Shell(workspace, self._observer)))
            if against:
                against.setup_ended()
            with Shell(workspace, self._observer) as shell:
                try:
                    work.build(shell)
                finally:
                    result.cache_hits, result.cache_misses = ccache.hits_and_misses(workspace)
                if workspace.folder.lacks_removed(programs):
                    raise _afresh(attempt)
                workspace.folder.build_ended()
                faults = self._check(work)

        if not faults:
            # A build tool does not remake a by-product, such as the .bin of a POST_BUILD command.
            if workspace.folder.lacks_removed(outputs):
                raise _afresh(attempt)
            self._pack(workspace)
        # A job that has failed is still told what it did to size and speed.
        if against and (job.stage.compare or not faults):
            faults += self._compare(against)
        if faults:
            raise FailureError("\n  ".join(faults))

    def _prepare(self, attempt: _Attempt, cleanup: ExitStack) -> tuple[Workspace, list[str]]:
        project, job, run = self._project, self._job, self._run
        require_secrets([*(job.tools.toolchain.secrets if run.setup else ()), *job.stage.secrets])
        folder = (
            Checkout(project, job)
            if run.in_checkout
            else JobFolder(project, job, runs_setup=run.setup, clean=attempt.clean)
        )
        self._result.folder = folder.path.relative_to(project.root).as_posix()
        progress = Stoppable(self._observer, self._children)
        with timing(self._result, "folder"):
            folder.fill()
            received = restore(project, job, folder.path, progress)
        for need in sorted(run.left_out.intersection(job.needs)):
            if (earlier := project.jobs[need]).stage.artifacts:
                progress.note(
                    f"The artifacts of {need} are from an earlier run, and lack any later edit: "
                    f"`{project.run_command(earlier)}` makes them again"
                )
        with timing(self._result, "tools"):
            workspace = self._workspace = prepare(
                project, job, folder, self._children, progress, runs_setup=run.setup
            )
        cleanup.callback(_release_toolchain, workspace, attempt)
        workspace.uses_ccache &= attempt.with_ccache
        cleanup.callback(remove, workspace.scratch)
        cleanup.callback(collect_reports, workspace)
        if run.base and job.stage.compare:  # so that both builds hold the same dates
            workspace.variables.setdefault("SOURCE_DATE_EPOCH", str(int(time.time())))
        if run.in_checkout:
            cleanup.callback(lambda: self._observer.tools_ready(*workspace.for_later_steps()))
            cleanup.enter_context(kept_folders(workspace, self._observer))
        return workspace, received

    def _set_up(self, workspace: Workspace, shell: Shell) -> None:
        job, toolchain = self._job, self._job.tools.toolchain
        if not self._run.setup:
            workspace.recall(workspace.folder.setup_notes)
        elif toolchain.setup or job.stage.setup:
            with timing(self._result, "setup"):
                place = "toolchains", str(job.tools.name), "setup"
                shell.scripts(toolchain.setup, place, secrets=secret_values(toolchain.secrets))
                shell.scripts(job.stage.setup, job.place("setup"), job.stage.directory)
                workspace.folder.setup_ended(workspace.notes())
        guard_licences(workspace)  # an activation may have written one

    def _check(self, work: Work) -> list[str]:
        """Measure and test. Return the faults that leave figures to compare, and raise others."""
        job, result = self._job, self._result
        work.measure()
        if too_large := ", ".join(image.name for image in result.images if image.faults):
            return [f"the memory of {job.key.core} does not hold {too_large}"]
        try:
            work.test(self._run.only._replace(shard=job.shard), last_tested(self._project, job))
        except FailedTestsError as error:
            return [str(error)]
        return []

    def _pack(self, workspace: Workspace) -> None:
        if names := self._job.stage.artifacts:
            with timing(self._result, "packing"):
                guard_licences(workspace)
                artifacts.pack(workspace, artifacts.collect(workspace, names))
            self._result.artifacts = self._job.artifact_file

    def _against(self, workspace: Workspace, received: list[str]) -> "Against | None":
        if not (self._run.base and self._job.id in self._project.compared_jobs()):
            return None
        from gen_ci.run.against import Against

        with timing(self._result, "base"):
            return Against(self._run.base, workspace, received, self._run.machine)

    def _compare(self, against: "Against") -> list[str]:
        children, after = self._base_children, self._seconds_left() * BASE_SHARE_OF_TIME
        with timing(self._result, "base"), _stopping(children, "it took too long", after):
            return against.compare(self._result, children, self._observer)

    def _seconds_left(self) -> float:
        return self._job.stage.timeout * 60 - (time.monotonic() - self._started)

    def _record(self, error: GenCiError) -> None:
        result = self._result
        for_people = self._workspace.for_people if self._workspace else printable
        result.fail(for_people(str(error)), error.exit_code)
        if isinstance(error, InvalidFileError):
            result.diagnostics += error.findings
        elif isinstance(error, CommandError):
            result.diagnostics += error.diagnostics


def _afresh(attempt: _Attempt) -> _TryAgainError:
    why = "That may be due to the last run's files: starting afresh"
    return _TryAgainError(why, attempt._replace(clean=True))


@contextmanager
def _retrying_other_causes(workspace: Workspace, attempt: _Attempt) -> Iterator[None]:
    """Ask for another attempt if ccache, or a file of the last run, made a command fail."""
    try:
        yield
    except CommandError as error:
        if error.ccache_failed and workspace.uses_ccache:
            why = "ccache does not work here: starting again without it"
            raise _TryAgainError(why, attempt._replace(with_ccache=False)) from None
        if error.met_existing_file and workspace.folder.has_leftovers and not attempt.clean:
            raise _afresh(attempt) from None
        raise


@contextmanager
def _stopping(work: JobRun | Children, why: str, after: float) -> Iterator[None]:
    timer = Timer(after, work.stop, [why])
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _release_toolchain(workspace: Workspace, attempt: _Attempt) -> None:
    if workspace.installation.release():
        why = "Its toolchain was changed while another job shared it: starting afresh"
        raise _TryAgainError(why, attempt._replace(clean=True))
