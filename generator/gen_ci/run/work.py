"""A job's build and tests, which run on the checkout and, for a comparison, on a base commit."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress

from gen_ci.errors import InvalidFileError
from gen_ci.results.model import JobResult
from gen_ci.run.machine import Machine
from gen_ci.run.observer import WorkObserver
from gen_ci.steps.shell import Shell
from gen_ci.steps.workspace import Workspace
from gen_ci.testing.choice import TestFilter


class Work:
    """Fills in `result`. Each part is imported only by a job that has it."""

    def __init__(
        self, workspace: Workspace, result: JobResult, machine: Machine, observer: WorkObserver
    ) -> None:
        self._workspace, self._job, self._result = workspace, workspace.job, result
        self._machine, self._observer = machine, observer

    def build(self, shell: Shell) -> None:
        job, stage = self._job, self._job.stage
        with self._machine.building(job), self._reading_junit():
            if stage.cmake:
                from gen_ci.steps.cmake_build import build

                with timing(self._result, "cmake"):
                    build(self._workspace, stage.cmake, shell, self._machine.processors_for_a_build)
            if stage.run:
                with timing(self._result, "run"):
                    shell.scripts(stage.run, job.place("run"), stage.directory)

    def _reading_junit(self) -> AbstractContextManager[object]:
        if not (settings := self._job.stage.junit):
            return nullcontext()
        from gen_ci.testing.junit_files import reading_junit

        return reading_junit(self._workspace, settings, self._result)

    def measure(self) -> None:
        job, stage = self._job, self._job.stage
        if stage.compare or (job.memory and (stage.cmake or stage.run)):
            from gen_ci.run.budget import measure_images

            self._result.images = measure_images(self._workspace, self._observer)

    def test(self, only: TestFilter, earlier: JobResult | None) -> None:
        if self._job.tests:
            from gen_ci.testing.suite import run_tests

            children = self._workspace.children
            try:
                with timing(self._result, "tests"):
                    run_tests(
                        self._workspace,
                        self._observer.test_ended,
                        self._result,
                        only=only,
                        earlier=earlier,
                        seat=lambda: self._machine.seat(self._job),
                        stop=children.stopped,
                    )
            finally:
                children.raise_if_stopped()  # a timeout is the true reason for any failed test


@contextmanager
def timing(result: JobResult, part: str) -> Iterator[None]:
    started = time.monotonic()
    try:
        yield
    finally:
        result.times[part] = result.times.get(part, 0) + time.monotonic() - started


def existing_programs(workspace: Workspace) -> list[str]:
    return _existing(
        workspace, [each for test in workspace.job.tests.values() for each in test.program_globs]
    )


def existing_artifacts(workspace: Workspace) -> list[str]:
    return _existing(workspace, workspace.job.stage.artifacts)


def _existing(workspace: Workspace, patterns: list[str]) -> list[str]:
    """The files of the job's folder that these declared outputs name."""
    found: list[str] = []
    for pattern in dict.fromkeys(patterns):
        with suppress(InvalidFileError):  # a script may yet set a variable that it lacks
            found += map(workspace.locate, workspace.find(workspace.expand(pattern, ())))
    return [name.removeprefix(f"{workspace.root}/") for name in found]
