"""One job, from its folder to its result. Each part is imported only by a job that has it."""

import hashlib
import json
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from gen_ci.errors import FailureError, GenCiError, InvalidFileError, from_os_error
from gen_ci.execution import artifacts
from gen_ci.execution.folder import Checkout, JobFolder, Recipe
from gen_ci.execution.job_environment import (
    guard_licences,
    prepare,
    require_secrets,
    secret_values,
)
from gen_ci.execution.leftovers import build_variables
from gen_ci.execution.removal import remove
from gen_ci.execution.restore import restore
from gen_ci.execution.shell import CommandError, Shell
from gen_ci.execution.text import printable
from gen_ci.execution.watchdog import Watchdog
from gen_ci.execution.workspace import Workspace
from gen_ci.pipeline.job import WORK_FOLDER, Job
from gen_ci.pipeline.project import Project
from gen_ci.results.files import write_reports
from gen_ci.results.model import JobResult
from gen_ci.running.observer import Observer


class Options(NamedTuple):
    setup: bool  # whether to run the `setup` commands
    in_checkout: bool  # the checkout is fresh and serves this job alone, so it needs no copy


class _LeftoversError(Exception):
    """The job failed in a way that the files of its last run can explain."""


def discard_results(project: Project, job: Job) -> None:
    """So that those of an earlier run never pass for this one's."""
    remove(project.root / job.artifact_file)
    remove(project.root / job.reports_folder)


class JobRun:
    def __init__(
        self, project: Project, job: Job, options: Options, watchdog: Watchdog, observer: Observer
    ) -> None:
        self._project, self._job, self._options = project, job, options
        self._watchdog, self._observer = watchdog, observer
        self._result = JobResult(job=job.id, verdict="failed")
        self._workspace: Workspace | None = None

    def run(self) -> JobResult:
        """It leaves `result.json` however it ends, on Ctrl-C too."""
        result, started = self._result, time.monotonic()
        self._observer.job_started(self._job)
        try:
            try:
                self._attempt(clean=False)
            except _LeftoversError:
                self._observer.note("That may be due to the last run's files: starting afresh")
                self._attempt(clean=True)
            result.verdict = "passed"
        except (GenCiError, OSError) as error:
            self._record(from_os_error(error) if isinstance(error, OSError) else error)
        except KeyboardInterrupt:
            self._record(FailureError("it was interrupted"))
            raise
        finally:
            result.seconds = time.monotonic() - started
            write_reports(result, self._project.root / self._job.reports_folder)
        return result

    def _attempt(self, *, clean: bool) -> None:
        job, result = self._job, self._result
        discard_results(self._project, job)
        result.tests, result.images = [], []
        workspace = self._prepare(clean)
        try:
            with Shell(workspace, self._observer) as shell:
                self._build(workspace, shell)
                self._check(workspace)
        except CommandError as error:
            if error.met_existing_file and workspace.folder.has_leftovers and not clean:
                raise _LeftoversError from None
            raise
        finally:
            _collect_reports(workspace)
        if job.stage.artifacts:
            with self._timing("packing"):
                self._require_again(workspace, self._outputs)
                artifacts.pack(workspace, artifacts.collect(workspace, job.stage.artifacts))
            result.artifacts = job.artifact_file

    def _prepare(self, clean: bool) -> Workspace:
        project, job, observer = self._project, self._job, self._observer
        runs_setup = self._options.setup
        require_secrets([*(job.tools.toolchain.secrets if runs_setup else ()), *job.stage.secrets])
        folder = (
            Checkout(project, job)
            if self._options.in_checkout
            else JobFolder(project, job, runs_setup=runs_setup, clean=clean)
        )
        self._result.folder = folder.path.relative_to(project.root).as_posix()
        with self._timing("folder"):
            folder.fill()
            received = restore(project, job, folder.path, observer)
        with self._timing("tools"):
            workspace = self._workspace = prepare(
                project, job, folder, self._watchdog, observer, runs_setup=runs_setup
            )
        with self._timing("folder"):
            self._programs = _existing(workspace, [test.program for test in job.tests.values()])
            self._outputs = _existing(workspace, job.stage.artifacts)
            folder.tidy(_recipe(workspace), received, [*self._programs, *self._outputs])
            (folder.path / WORK_FOLDER).mkdir(exist_ok=True)
        if self._options.in_checkout:
            tools = workspace.installation
            observer.tools_ready({n: workspace.variables[n] for n in tools.variables}, tools.path)
        return workspace

    def _build(self, workspace: Workspace, shell: Shell) -> None:
        stage, toolchain = self._job.stage, self._job.tools.toolchain
        if self._options.setup and (toolchain.setup or stage.setup):
            with self._timing("setup"):
                shell.scripts(toolchain.setup, secret_values(toolchain.secrets))
                shell.scripts(stage.setup)
                guard_licences(workspace)  # an activation may have written one
                workspace.folder.setup_ended()
        if stage.cmake:
            from gen_ci.execution.cmake_build import build

            with self._timing("cmake"):
                build(workspace, stage.cmake, shell)
        if stage.run:
            with self._timing("run"):
                shell.scripts(stage.run)
        self._require_again(workspace, self._programs)
        workspace.folder.build_ended()

    def _check(self, workspace: Workspace) -> None:
        job, result = self._job, self._result
        if job.memory and (job.stage.cmake or job.stage.run):
            from gen_ci.running.budget import measure_images

            result.images = measure_images(workspace, self._observer)
            if too_large := ", ".join(image.name for image in result.images if image.faults):
                raise FailureError(f"the memory of {job.key.core} does not hold {too_large}")
        if job.tests:
            from gen_ci.testing.suite import run_tests

            with self._timing("tests"):
                result.tests = run_tests(workspace, self._observer.test_ended)
            if failures := sum(test.verdict == "failed" for test in result.tests):
                raise FailureError(
                    f"{failures} of {len(result.tests)} tests failed; "
                    f"their logs are in {job.reports_folder}"
                )

    def _require_again(self, workspace: Workspace, outputs: list[str]) -> None:
        """A build tool does not remake a by-product, such as the .bin of a POST_BUILD command."""
        if workspace.folder.lacks_removed(outputs):
            raise _LeftoversError

    def _record(self, error: GenCiError) -> None:
        result, reason = self._result, str(error)
        if workspace := self._workspace:
            reason = workspace.secrets.mask(workspace.folder.in_users_terms(reason))
        result.reason, result.exit_code = printable(reason), error.exit_code
        if isinstance(error, InvalidFileError):
            result.diagnostics += error.findings

    @contextmanager
    def _timing(self, part: str) -> Iterator[None]:
        times, started = self._result.times, time.monotonic()
        try:
            yield
        finally:
            times[part] = times.get(part, 0) + time.monotonic() - started


def _existing(workspace: Workspace, patterns: list[str]) -> list[str]:
    """The files of the job's folder that these declared outputs name."""
    found: list[str] = []
    for pattern in dict.fromkeys(patterns):
        with suppress(InvalidFileError):  # its variable may come later; if not, its use says so
            found += map(workspace.locate, workspace.find(workspace.expand(pattern, ())))
    return [name.removeprefix(f"{workspace.root}/") for name in found]


def _recipe(workspace: Workspace) -> Recipe:
    def digest(*parts: object) -> str:
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()

    job = workspace.job
    setup = digest(job.tools.toolchain.setup, job.stage.setup, job.stage.python)
    variables = build_variables(workspace.variables, workspace.configured)
    return Recipe(setup, digest(setup, job.stage.run, bool(job.stage.cmake), variables))


def _collect_reports(workspace: Workspace) -> None:
    """What scripts wrote to the reports folder, which in the workflow is uploaded with it."""
    own = workspace.root / workspace.job.reports_folder
    if own != workspace.reports and own.is_dir():
        shutil.copytree(own, workspace.reports, symlinks=True, dirs_exist_ok=True)
        remove(own)
