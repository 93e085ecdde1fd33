"""The paths that the matrix names. A change to one runs its job, whatever `ignore` says.

This only ever adds runs. It spares users a `!` pattern for each path that they have already typed,
and it is all that is known about raw steps, whose reads no job sees.
"""

from collections.abc import Iterable, Iterator

from gen_ci.changes.patterns import patterns_in
from gen_ci.matrix.raw import Step, WorkflowJob
from gen_ci.matrix.stages import Stage
from gen_ci.matrix.tests import PLACEHOLDER, Test
from gen_ci.matrix.values import Model
from gen_ci.pipeline.job import Job
from gen_ci.pipeline.project import Project
from gen_ci.system.git import READ_BY_GIT

_STAGE_KEYS = "setup", "run", "env", "cmake", "artifacts", "container", "submodules"
_RAW_KEYS_WITHOUT_PATHS = "name", "id", "needs", "runs-on", "permissions", "concurrency", "steps"
_FOLDER_KEYS = "source", "directory", "working-directory"


def named_by_the_pipeline(project: Project) -> set[str]:
    """Its own definition, what its templates name, and git's files, whose reads no job sees."""
    matrix = project.matrix
    paths = project.matrix_file, matrix.workflow_file, matrix.tool, matrix.templates
    templates = (project.root / matrix.templates).rglob("*.j2") if matrix.templates else ()
    texts = (file.read_text("utf-8", errors="replace") for file in templates)
    return {*filter(None, paths), *_patterns(*texts), *(f"**/{name}" for name in READ_BY_GIT)}


def named_by_stage(stage: Stage) -> set[str]:
    return _patterns(
        {key: value for key, value in stage if key in _STAGE_KEYS},
        {"directory": stage.directory},
        *_raw_settings([*stage.before, *stage.after]),
        stage.cmake and stage.cmake.preset and f"{stage.cmake.source}/CMakePresets.json",
    )


def named_by_job(job: Job) -> set[str]:
    """What its core, toolchain, variant and tests add to its stage's."""
    toolchain = job.tools.toolchain
    installed = toolchain.installed and toolchain.installed.default
    settings = *job.tools.environment, *job.environment, *job.cmake_options
    return _patterns(
        [setting.text for setting in settings],
        [job.simulator, toolchain.setup, toolchain.container, installed, *job.tests.values()],
    )


def named_by_raw_job(job: WorkflowJob) -> set[str]:
    return _patterns(*_raw_settings([job, *job.steps]))


def _patterns(*settings: object) -> set[str]:
    """Each stands for the paths that match it, with all that is below them."""
    texts = set(_texts(settings))
    folders = frozenset(text for key, text in texts if key in _FOLDER_KEYS)
    return {pattern for _, text in texts for pattern in patterns_in(text, folders)}


def _raw_settings(entries: Iterable[Step | WorkflowJob]) -> Iterator[object]:
    for entry in entries:
        keys = entry.as_mapping()
        yield {key: value for key, value in keys.items() if key not in _RAW_KEYS_WITHOUT_PATHS}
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
