"""One job, from its clean folder to its result."""

import logging
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from threading import Timer

from gen_ci.compare.base import is_pull_request
from gen_ci.compare.changed_lines import changed_lines
from gen_ci.errors import (
    FailureError,
    GenCiError,
    InvalidFileError,
    SurroundingsError,
    from_os_error,
)
from gen_ci.folder.job_copy import JobCopy
from gen_ci.folder.job_folder import JobFolder
from gen_ci.folder.repository import without_parents
from gen_ci.folder.watch import UNCHECKED
from gen_ci.pipeline.job import Job
from gen_ci.results.files import write_reports
from gen_ci.results.model import JobResult
from gen_ci.run.base_job import BaseJob
from gen_ci.run.last_pass import forget_pass, is_current, record_pass
from gen_ci.run.observer import Observer, Stoppable
from gen_ci.run.options import Run
from gen_ci.run.outputs import collect_reports, discard_artifacts, discard_reports, publish_reports
from gen_ci.run.rerun import last_tested, remember
from gen_ci.run.work import Work, timing
from gen_ci.steps.kept_folders import kept_folders
from gen_ci.steps.shell import CommandError
from gen_ci.steps.workspace import Workspace
from gen_ci.system.children import Children
from gen_ci.system.text import printable
from gen_ci.system.tree import remove
from gen_ci.testing.choice import FailedTestsError

_log = logging.getLogger(__name__)

BASE_SHARE_OF_TIME = 0.8  # of the job's remaining time: a base that hangs must not fail it


class JobRun:
    def __init__(self, run: Run, job: Job, observer: Observer) -> None:
        self._run, self._project, self._job, self._observer = run, run.project, job, observer
        self._result = JobResult(job=job.id, verdict="failed")
        self._folder = JobFolder(run.project, job, run.project.root)
        if not run.in_checkout:
            incremental, setup = run.options.incremental, run.options.setup
            self._folder = JobCopy(run.project, job, incremental=incremental, runs_setup=setup)
        self._workspace: Workspace | None = None
        self._children, self._base_children = Children(run.watchdog), Children(run.watchdog)
        self._started, self._is_interrupted = 0.0, False

    def stop(self, why: str) -> None:
        """For another thread to call."""
        self._children.stop(why)
        self._base_children.stop(why)

    def interrupt(self) -> None:
        self._is_interrupted = True
        self.stop("it was interrupted")

    def has_passed_already(self) -> bool:
        """Whether its last pass still stands."""
        progress = Stoppable(self._observer, self._children)
        return is_current(self._project, self._job, self._folder, progress, self._run.options)

    def run(self) -> JobResult:
        """It leaves `result.json` however it ends."""
        job, result = self._job, self._result
        self._observer.job_started()
        self._started = time.monotonic()
        too_long = f"it ran past its `timeout` of {job.stage.timeout} min"
        with self._recording_errors():
            discard_reports(self._project, job)
            with _stopping(self, too_long, after=self._seconds_left()), ExitStack() as cleanup:
                self._steps(cleanup)
            result.verdict = "passed"
        result.seconds = time.monotonic() - self._started
        with self._recording_errors():
            self._publish()
        self._note_for_later_runs()
        return result

    def _steps(self, cleanup: ExitStack) -> None:
        project, job, result, folder = self._project, self._job, self._result, self._folder
        with timing(result, "folder"):
            # Once the folder is filled, git's reads of the changed files would count as the job's.
            changed = {}
            if commit := self._run.base:
                with_untracked = self._run.options.against is not None
                changed = changed_lines(project.root, commit, with_untracked=with_untracked)
            folder.fill()
        if folder.is_unchecked:
            result.note_unchecked(UNCHECKED)
        result.folder = f"{folder.link}/{folder.path.name}" if isinstance(folder, JobCopy) else "."
        environment, base = dict(os.environ), None
        if job.id in project.compared_jobs() and (commit or is_pull_request()):
            if not commit:
                raise SurroundingsError(
                    "cannot find the base: the checkout must be the pull request's merge commit, "
                    "with its parents (`fetch-depth: 2`, and no `ref`)"
                )
            # So that both builds hold the same dates.
            environment.setdefault("SOURCE_DATE_EPOCH", str(int(time.time())))
            base = cleanup.enter_context(BaseJob(self._run, job, commit, folder, environment))

        with Work(
            self._run, job, result, self._observer, lambda each: project.root / each.artifact_file
        ) as work:
            workspace = self._workspace = work.prepare(folder, environment, self._children)
            workspace.changed_lines, workspace.warnings = changed, result.warnings
            cleanup.callback(remove, workspace.scratch)
            cleanup.callback(collect_reports, workspace)
            if self._run.in_checkout:
                cleanup.callback(lambda: self._observer.tools_ready(*workspace.for_later_steps()))
                cleanup.enter_context(kept_folders(workspace, self._observer))
                # Raw steps may have fetched commits of their own.
                if not (job.stage.history or job.follows_raw_steps):
                    work.enter_context(without_parents(folder.path))
            work.set_up()
            work.build()
            if not (faults := self._check(work)):
                work.pack(job.stage.artifacts)
                result.artifacts = job.artifact_file if job.stage.artifacts else None
        faults += folder.wrong_reads()

        if result.profile and changed:
            result.profile.note_changed(changed)
        # A job that has failed is still told what it did to size and speed.
        if base and (job.stage.compare or not faults):
            children, after = self._base_children, self._seconds_left() * BASE_SHARE_OF_TIME
            with timing(result, "base"), _stopping(children, "it took too long", after):
                faults += base.compare_with(result, workspace, children, self._observer)
        if faults:
            raise FailureError("\n  ".join(faults))

    def _check(self, work: Work) -> list[str]:
        """Measure and test. Return the faults that leave figures to compare, and raise others."""
        job, result = self._job, self._result
        work.measure()
        if too_large := ", ".join(image.name for image in result.images if image.faults):
            return [f"the memory of {job.key.core} does not hold {too_large}"]
        try:
            only = self._run.options.only._replace(shard=job.shard)
            work.test(only, last_tested(self._project, job))
        except FailedTestsError as error:
            return [str(error)]
        return []

    def _publish(self) -> None:
        reports = self._project.root / self._job.reports_folder
        if not self._workspace:
            return write_reports(self._result, reports)
        try:
            publish_reports(self._workspace, self._result)
        except Exception as error:
            remove(reports)  # the guard has not passed them
            self._record(error)
            write_reports(self._result, reports)

    def _note_for_later_runs(self) -> None:
        """An interrupted job has shown nothing, so its last artifacts stay."""
        project, job, result, options = self._project, self._job, self._result, self._run.options
        remember(project, result)
        if result.verdict != "passed" and self._is_interrupted:
            return
        forget_pass(project, job)
        if result.verdict != "passed":
            discard_artifacts(project, job)
        elif isinstance(self._folder, JobCopy) and not (options.only.is_rerun and result.left_out):
            assert self._workspace  # since it has passed
            record_pass(self._workspace, self._folder.originals, options)

    def _seconds_left(self) -> float:
        return self._job.stage.timeout * 60 - (time.monotonic() - self._started)

    @contextmanager
    def _recording_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._record(error)

    def _record(self, error: Exception) -> None:
        if isinstance(error, OSError):
            error = from_os_error(error)
        elif not isinstance(error, GenCiError):
            _log.debug("%s: an unexpected error", self._job.id, exc_info=error)
            error = SurroundingsError(f"gen-ci has a fault, which -v locates: {error!r}")
        result, said = self._result, [str(error), *(test.excerpt for test in self._result.tests)]
        if isinstance(error, InvalidFileError):
            result.diagnostics += error.findings
        elif isinstance(error, CommandError):
            result.diagnostics += error.diagnostics
            said.append(error.output)
        lines = [str(error)]
        with suppress(GenCiError, OSError):
            lines += self._folder.wrong_reads()
            lines += self._folder.explain_missing("\n".join(said))
        for_people = self._workspace.for_people if self._workspace else printable
        result.fail(for_people("\n  ".join(lines)), error.exit_code)


@contextmanager
def _stopping(work: JobRun | Children, why: str, after: float) -> Iterator[None]:
    timer = Timer(after, work.stop, [why])
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
