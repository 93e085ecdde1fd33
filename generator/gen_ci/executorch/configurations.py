"""The ways in which the matrix configures a core's build."""

import json
from pathlib import Path
from typing import Any

from gen_ci.executorch.cmake import Configuration
from gen_ci.executorch.files import read_text, unreadable
from gen_ci.pipeline.job import Job
from gen_ci.pipeline.project import Project
from gen_ci.pipeline.tools import Tools


def configurations(project: Project, core: str) -> list[Configuration]:
    """One for each variant of the core's first CMake stage."""
    builds = [job for job in project.jobs.values() if job.key.core == core and job.stage.cmake]
    if not builds:
        options = Tools.of(project.matrix, core).cmake
        return [Configuration(project.root, {option.name: option.text for option in options})]
    return [_of(project, job) for job in builds if job.key.stage == builds[0].key.stage]


def configuration_of(project: Project, job: Job) -> Configuration:
    """That of the nearest build among the job and those that it needs."""
    nearest = [job]
    for each in nearest:
        if each.stage.cmake and each.key.core == job.key.core:
            return _of(project, each)
        nearest += [project.jobs[need] for need in each.needs if need in project.jobs]
    return configurations(project, str(job.key.core))[0]


def _of(project: Project, job: Job) -> Configuration:
    cmake = job.stage.cmake
    source = project.root / (cmake.source if cmake and "$ENV{" not in cmake.source else ".")
    options = _preset_options(source, cmake.preset) if cmake and cmake.preset else {}
    return Configuration(source, options | {each.name: each.text for each in job.cmake_options})


def _preset_options(source: Path, name: str) -> dict[str, str]:
    """A preset's cache variables, with those that it inherits within the same file.

    CMake cannot be asked: the audit lacks the toolchain's variables, which may enable the preset.
    """
    file = source / "CMakePresets.json"
    try:
        presets = {each["name"]: each for each in json.loads(read_text(file))["configurePresets"]}
        values = _inherited(presets, name)
        return {
            variable: str(value["value"] if isinstance(value, dict) else value).replace(
                "${sourceDir}", str(source)
            )
            for variable, value in values.items()
            if value is not None
        }
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise unreadable(file, "it is not a valid file of presets") from None


def _inherited(presets: dict[str, Any], name: str) -> dict[str, Any]:
    preset = presets.get(name, {})
    parents = preset.get("inherits", [])
    values: dict[str, Any] = {}
    for parent in [parents] if isinstance(parents, str) else reversed(parents):
        values |= _inherited(presets, parent)
    return {**values, **preset.get("cacheVariables", {})}
