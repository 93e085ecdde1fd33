"""The paths that a job's settings name."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Self

from gen_ci.matrix.cores import Core
from gen_ci.matrix.raw import Step, WorkflowJob
from gen_ci.matrix.stages import Stage
from gen_ci.matrix.tests import PLACEHOLDER, Test
from gen_ci.matrix.values import Model
from gen_ci.pipeline.patterns import patterns_in
from gen_ci.pipeline.tools import Tools

SUBMODULES_FILE = ".gitmodules"
PRESETS_FILE = "CMakePresets.json"

# Every other key is searched, so that a new key cannot be forgotten here.
_STAGE_KEYS_WITHOUT_PATHS = (
    *("needs", "cores", "exceptions", "ignore", "runner", "concurrency", "permissions", "secrets"),
    *("python", "cache"),
    "variants",  # each job has the paths of its own values
)
_RAW_KEYS_WITHOUT_PATHS = ("name", "id", "needs", "runs-on", "permissions", "concurrency")


class Inputs:
    """The paths in some settings. Jobs that share the settings share one of these.

    The settings are searched on first use, which only the plan of a pull request makes.
    """

    def __init__(self, settings: Iterable[object]) -> None:
        self._settings = settings

    @classmethod
    def of_stage(cls, stage: Stage) -> Self:
        """Includes the tests that run on all of the stage's cores."""
        return cls(_stage_settings(stage))

    @classmethod
    def of_core(cls, core: Core | None, tools: Tools) -> Self:
        return cls(_core_settings(core, tools))

    @classmethod
    def of_core_tests(cls, tests: Iterable[Test]) -> Self:
        """The tests that `of_stage` leaves out, because they list their cores."""
        return cls(test for test in tests if test.cores is not None)

    @classmethod
    def of_raw_job(cls, job: WorkflowJob) -> Self:
        return cls(_raw_settings([job]))

    @cached_property
    def patterns(self) -> frozenset[str]:
        """Each stands for the paths that match it, with all that is below them."""
        texts = set(_texts(list(self._settings)))
        folders = [
            text for key, text in texts if key in ("source", "directory", "working-directory")
        ]
        return frozenset(pattern for _, text in texts for pattern in patterns_in(text, folders))


def _stage_settings(stage: Stage) -> Iterator[object]:
    for key, value in stage:
        if key == "tests":
            yield [test for test in stage.tests.values() if test.cores is None]
        elif key in ("before", "after"):
            yield from _raw_settings(value)
        elif key == "directory":
            yield {key: value} if value != "." else None
        elif key not in _STAGE_KEYS_WITHOUT_PATHS:
            yield value
    if stage.cmake and stage.cmake.preset:
        yield f"{stage.cmake.source}/{PRESETS_FILE}"
    if stage.submodules:
        yield SUBMODULES_FILE


def _core_settings(core: Core | None, tools: Tools) -> Iterator[object]:
    toolchain = tools.toolchain
    if core:
        yield core.env, core.cmake, core.simulator
    yield toolchain.env, toolchain.setup, toolchain.container
    if toolchain.installed and (folder := toolchain.installed.default):
        yield folder, [f"{folder}/{below}" for below in toolchain.path]


def _raw_settings(entries: Iterable[Step | WorkflowJob]) -> Iterator[object]:
    """Of raw steps, or of raw jobs and their steps."""
    for entry in entries:
        if isinstance(entry, WorkflowJob):
            yield from _raw_settings(entry.steps)
        left_out = ("steps", *_RAW_KEYS_WITHOUT_PATHS)
        yield {key: value for key, value in entry.as_mapping().items() if key not in left_out}
        if entry.uses == "./":  # an action whose folder is the root
            yield "action.yml", "action.yaml"


def _texts(value: object, key: str = "") -> Iterator[tuple[str, str]]:
    """Each text in a value of the matrix, with the key that holds it."""
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, Test):
        expected = value.expect.values and value.expect.values.file
        for _, text in _texts([value.each, value.program, value.args, expected]):
            yield key, PLACEHOLDER.sub("*", text) if value.each else text
    elif isinstance(value, Model | dict):
        for name, item in dict(value).items():
            yield from _texts(item, name)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _texts(item, key)
