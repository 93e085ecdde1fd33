"""The steps of a job, which are the same for the user's files and for a base commit."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path

from gen_ci.errors import SurroundingsError
from gen_ci.folder.job_folder import JobFolder
from gen_ci.pipeline.job import WORK_FOLDER, Job
from gen_ci.results.model import JobResult
from gen_ci.run.observer import Stoppable
from gen_ci.run.options import Run
from gen_ci.steps import artifacts, ccache
from gen_ci.steps.job_environment import (
    guard_licences,
    guard_programs,
    prepare,
    require_secrets,
    secret_values,
)
from gen_ci.steps.relay import Listener
from gen_ci.steps.restore import all_suppliers, restore
from gen_ci.steps.shell import Shell
from gen_ci.steps.workspace import Workspace
from gen_ci.system.children import Children
from gen_ci.testing.choice import TestFilter


class Work(ExitStack):
    """Each step adds to `result`. Closing it ends the job's programs and frees its toolchain.

    A step that takes long to import is imported only by a job that has it.
    """

    workspace: Workspace  # from `prepare` on

    def __init__(
        self,
        run: Run,
        job: Job,
        result: JobResult,
        listener: Listener,
        file_of: Callable[[Job], Path],
    ) -> None:
        """`file_of` tells where the artifacts of this job, and of those that it needs, are kept."""
        super().__init__()
        self._run, self._job, self._result = run, job, result
        self._listener, self._file_of = listener, file_of

    def prepare(
        self, folder: JobFolder, environment: Mapping[str, str], children: Children
    ) -> Workspace:
        """Restore the artifacts that it needs into its filled folder, and install its tools."""
        project, job = self._run.project, self._job
        for_setup = job.tools.toolchain.secrets if self._runs_setup(folder) else ()
        require_secrets([*for_setup, *job.stage.secrets])
        progress = Stoppable(self._listener, children)
        with timing(self._result, "folder"):
            folder.received(restore(project, job, folder.path, self._file_of, progress))
            (folder.path / WORK_FOLDER).mkdir(exist_ok=True)
        with timing(self._result, "tools"):
            self.workspace = prepare(project, job, folder, environment, children, progress)
        self.callback(self._release_toolchain)
        if any(project.jobs[name].stage.cmake for name in all_suppliers(project, {job.id})):
            from gen_ci.steps.cmake_build import link_tools

            # For `ctest --test-dir cmake-out`. It comes last, since the job may have its own CMake.
            self.workspace.variables["PATH"] += f":{link_tools(self.workspace)}"
        return self.workspace

    def set_up(self) -> None:
        workspace, job, toolchain = self.workspace, self._job, self._job.tools.toolchain
        if self._runs_setup(workspace.folder):
            shell = self.enter_context(Shell(workspace, self._listener))
            with timing(self._result, "setup"):
                place = "toolchains", str(job.tools.name), "setup"
                shell.scripts(toolchain.setup, place, secrets=secret_values(toolchain.secrets))
                shell.scripts(job.stage.setup, job.place("setup"), job.stage.directory)
            # A server that it started ends with the job, and so does a patch to the toolchain.
            patchable = workspace.installation.leases if job.setup else ()
            lasts = not shell.has_background_work and all(each.is_intact for each in patchable)
            workspace.folder.setup_ended(workspace.notes(), lasts=lasts)
        else:
            workspace.recall(workspace.folder.setup_notes or {})
        guard_licences(workspace)  # an activation may have written one
        guard_programs(workspace)

    def build(self) -> None:
        workspace, job, stage, result = self.workspace, self._job, self._job.stage, self._result
        machine, shell = self._run.machine, self.enter_context(Shell(workspace, self._listener))
        workspace.build_stamp.touch()
        try:
            with machine.building(job), self._reading_junit():
                if stage.cmake:
                    from gen_ci.steps.cmake_build import build

                    with timing(result, "cmake"):
                        build(workspace, stage.cmake, shell, machine.processors_for_a_build)
                if stage.run:
                    with timing(result, "run"):
                        shell.scripts(stage.run, job.place("run"), stage.directory)
        finally:
            result.cache_hits, result.cache_misses = ccache.hits_and_misses(workspace)

    def measure(self) -> None:
        job, stage = self._job, self._job.stage
        if stage.compare or (job.memory and stage.builds):
            from gen_ci.run.budget import measure_images

            built_since = self.workspace.build_stamp.stat().st_mtime_ns
            self._result.images = measure_images(self.workspace, self._note_unchecked, built_since)

    def test(self, only: TestFilter, earlier: JobResult | None) -> None:
        if not self._job.tests:
            return
        from gen_ci.testing.suite import run_tests

        children = self.workspace.children
        try:
            with timing(self._result, "tests"):
                run_tests(
                    self.workspace,
                    self._listener.test_ended,
                    self._result,
                    only=only,
                    earlier=earlier,
                    seat=lambda: self._run.machine.seat(self._job),
                    stop=children.stopped,
                )
        finally:
            children.raise_if_stopped()  # a timeout is the true reason for any failed test

    def pack(self, names: list[str]) -> None:
        if not names:
            return
        workspace = self.workspace
        with timing(self._result, "packing"):
            guard_licences(workspace)
            entries = artifacts.collect(workspace, names)
            artifacts.pack(workspace, entries, self._file_of(self._job))

    def _note_unchecked(self, what: str) -> None:
        self._result.note_unchecked(self.workspace.for_people(what))

    def _runs_setup(self, folder: JobFolder) -> bool:
        return self._run.options.setup and folder.setup_notes is None

    def _reading_junit(self) -> AbstractContextManager[object]:
        if not (settings := self._job.stage.junit):
            return nullcontext()
        from gen_ci.testing.junit_files import reading_junit

        return reading_junit(self.workspace, settings, self._result)

    def _release_toolchain(self) -> None:
        if self.workspace.installation.release():
            raise SurroundingsError(
                "its toolchain was changed while another job shared it; "
                "run it again, and each job gets a copy of its own"
            )


@contextmanager
def timing(result: JobResult, part: str) -> Iterator[None]:
    started = time.monotonic()
    try:
        yield
    finally:
        result.times[part] = result.times.get(part, 0) + time.monotonic() - started
