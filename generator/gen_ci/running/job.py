"""One job, from its folder to its result."""

import hashlib
import json
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import Timer
from typing import TYPE_CHECKING, NamedTuple

from gen_ci.errors import FailureError, GenCiError, InvalidFileError, from_os_error
from gen_ci.execution import artifacts, ccache
from gen_ci.execution.children import Children
from gen_ci.execution.folder import Checkout, Recipe
from gen_ci.execution.job_environment import guard_licences, prepare, require_secrets, secret_values
from gen_ci.execution.job_folder import JobFolder
from gen_ci.execution.kept_folders import kept_folders
from gen_ci.execution.leftovers import build_variables
from gen_ci.execution.removal import remove
from gen_ci.execution.restore import restore
from gen_ci.execution.shell import CommandError, Shell
from gen_ci.execution.text import printable
from gen_ci.execution.watchdog import Watchdog
from gen_ci.execution.workspace import Workspace
from gen_ci.pipeline.job import ARTIFACTS_FOLDER, WORK_FOLDER, Job
from gen_ci.pipeline.project import Project
from gen_ci.results.files import write_reports
from gen_ci.results.model import RESULT_FILE, JobResult
from gen_ci.running.base import Base
from gen_ci.running.machine import Machine
from gen_ci.running.observer import Observer, Stoppable
from gen_ci.running.rerun import last_tested, remember
from gen_ci.running.work import Work, existing_artifacts, existing_programs, timing
from gen_ci.testing.choice import TestFilter

if TYPE_CHECKING:
    from gen_ci.running.baseline import Baseline

BASE_SHARE_OF_TIME = 0.8  # of what is left: a base that hangs must not fail the job


class Run(NamedTuple):
    """What all the jobs of one `gen-ci run` share."""

    project: Project
    setup: bool  # whether to run the `setup` commands
    in_checkout: bool  # the checkout is fresh and serves one job alone, so it needs no copy
    only: TestFilter
    base: Base | None
    machine: Machine
    watchdog: Watchdog


class _Attempt(NamedTuple):
    clean: bool = False
    with_ccache: bool = True


class _TryAgainError(Exception):
    """The job failed in a way that has nothing to do with its sources."""

    def __init__(self, why: str, attempt: _Attempt) -> None:
        super().__init__(why)
        self.attempt = attempt


def discard_results(project: Project, job: Job) -> None:
    """So that those of an earlier run never pass for this one's."""
    discard_artifacts(project, job)
    remove(project.root / job.reports_folder)


def discard_artifacts(project: Project, job: Job) -> None:
    for file in (project.root / ARTIFACTS_FOLDER).glob(f"{job.id}.*"):
        remove(file)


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
        self._publish_reports()
        if result.verdict != "passed":
            discard_artifacts(self._project, job)
        remember(self._project, result)
        return result

    def _publish_reports(self) -> None:
        """The reports folder is uploaded however the job ends, so it goes through the guard."""
        result, workspace = self._result, self._workspace
        folder = self._project.root / self._job.reports_folder
        if workspace:
            guard_licences(workspace)  # a script that failed may have written one
        if not (workspace and (workspace.secrets.telling() or workspace.installation.private)):
            write_reports(result, folder)
            return
        from gen_ci.execution.guard import Guard

        guard = Guard(workspace.secrets, workspace.installation)
        if leaks := guard.clear_reports(folder):
            self._record(FailureError("\n  ".join(filter(None, [result.reason, *leaks]))))
        write_reports(result, folder)
        for name in (RESULT_FILE, "junit.xml"):
            guard.redact(folder / name)

    def _attempt(self, attempt: _Attempt, cleanup: ExitStack) -> None:
        job, result = self._job, self._result
        discard_results(self._project, job)
        result.tests, result.junit, result.images = [], [], []
        workspace, received = self._prepare(attempt, cleanup)
        programs, outputs = existing_programs(workspace), existing_artifacts(workspace)
        with timing(result, "folder"):
            workspace.folder.tidy(_recipe(workspace), received, [*programs, *outputs])
            (workspace.root / WORK_FOLDER).mkdir(exist_ok=True)
        baseline = self._baseline(workspace, received)
        afresh = _TryAgainError(
            "That may be due to the last run's files: starting afresh", attempt._replace(clean=True)
        )

        work = Work(workspace, result, self._run.machine, self._observer)
        try:
            self._set_up(workspace, cleanup.enter_context(Shell(workspace, self._observer)))
            if baseline and not isinstance(baseline, str):
                baseline.setup_ended()
            with Shell(workspace, self._observer) as shell:
                try:
                    work.build(shell)
                finally:
                    result.cache_hits, result.cache_misses = ccache.hits_and_misses(workspace)
                if workspace.folder.lacks_removed(programs):
                    raise afresh
                workspace.folder.build_ended()
                self._check(work)
        except CommandError as error:
            if error.ccache_failed and workspace.uses_ccache:
                why = "ccache does not work here: starting again without it"
                raise _TryAgainError(why, attempt._replace(with_ccache=False)) from None
            if error.met_existing_file and workspace.folder.has_leftovers and not attempt.clean:
                raise afresh from None
            raise
        # A build tool does not remake a by-product, such as the .bin of a POST_BUILD command.
        if workspace.folder.lacks_removed(outputs):
            raise afresh
        if job.stage.artifacts:
            with timing(result, "packing"):
                guard_licences(workspace)
                artifacts.pack(workspace, artifacts.collect(workspace, job.stage.artifacts))
            result.artifacts = job.artifact_file
        if baseline:
            self._compare(baseline)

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
        with timing(self._result, "tools"):
            workspace = self._workspace = prepare(
                project, job, folder, self._children, progress, runs_setup=run.setup
            )
        cleanup.callback(_release_toolchain, workspace, attempt)
        workspace.uses_ccache &= attempt.with_ccache
        cleanup.callback(remove, workspace.scratch)
        cleanup.callback(_collect_reports, workspace)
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

    def _check(self, work: Work) -> None:
        job, result = self._job, self._result
        work.measure()
        if too_large := ", ".join(image.name for image in result.images if image.faults):
            raise FailureError(f"the memory of {job.key.core} does not hold {too_large}")
        work.test(self._run.only._replace(shard=job.shard), last_tested(self._project, job))

    def _baseline(self, workspace: Workspace, received: list[str]) -> "Baseline | str | None":
        """Text says why there is none. None means that the job is not compared."""
        base = self._run.base
        if not base or self._job.id not in self._project.compared_jobs():
            return None
        from gen_ci.running.baseline import Baseline

        try:
            with timing(self._result, "base"):
                return base.why_missing or Baseline(
                    workspace, base.commit, received, self._run.machine
                )
        except GenCiError as error:
            return str(error)

    def _compare(self, baseline: "Baseline | str") -> None:
        result, limits, children = self._result, self._job.stage.compare, self._base_children
        assert self._run.base
        commit = self._run.base.commit
        base: JobResult | str
        if isinstance(baseline, str):
            base = baseline
        else:
            self._observer.note(f"Running it on the base, {commit[:12]}")
            after = self._seconds_left() * BASE_SHARE_OF_TIME
            try:
                with timing(result, "base"), _stopping(children, "it took too long", after):
                    base = baseline.run(result, children)
            except (GenCiError, OSError) as error:
                self._children.raise_if_stopped()
                base = f"the base fails: {self._for_people(str(error))}"
        if limits:
            from gen_ci.comparison.compare import compare

            result.comparison = compare(limits, result, base, commit)
            if result.comparison.faults:
                raise FailureError("\n  ".join(result.comparison.faults))
        elif isinstance(base, str):
            self._observer.note(f"No baseline: {base}")

    def _seconds_left(self) -> float:
        return self._job.stage.timeout * 60 - (time.monotonic() - self._started)

    def _record(self, error: GenCiError) -> None:
        result = self._result
        result.reason, result.exit_code = self._for_people(str(error)), error.exit_code
        result.verdict, result.artifacts = "failed", None
        if isinstance(error, InvalidFileError):
            result.diagnostics += error.findings
        elif isinstance(error, CommandError):
            result.diagnostics += error.diagnostics

    def _for_people(self, text: str) -> str:
        if workspace := self._workspace:
            text = workspace.secrets.mask(workspace.folder.in_users_terms(text))
        return printable(text)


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


def _recipe(workspace: Workspace) -> Recipe:
    def digest(*parts: object) -> str:
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()

    job, stage = workspace.job, workspace.job.stage
    setup = digest(job.tools.toolchain.setup, stage.setup, stage.python, stage.directory)
    variables = build_variables(workspace.variables, workspace.configured)
    return Recipe(setup, digest(setup, stage.run, bool(stage.cmake), variables))


def _collect_reports(workspace: Workspace) -> None:
    """What scripts wrote to the reports folder, which in the workflow is uploaded with it."""
    own = workspace.root / workspace.job.reports_folder
    if own != workspace.reports and own.is_dir():
        shutil.copytree(own, workspace.reports, symlinks=True, dirs_exist_ok=True)
        remove(own)
