"""Finds the images that a job built, and holds them against its core's memory regions."""

import os
from pathlib import Path

from gen_ci.image.elf import is_host_program, machine_of
from gen_ci.image.measure import measure
from gen_ci.image.raw import may_be_firmware, original_of
from gen_ci.pipeline.job import Job
from gen_ci.progress import Progress
from gen_ci.results.images import ImageResult
from gen_ci.steps.artifacts import collect
from gen_ci.steps.workspace import Workspace
from gen_ci.testing.launch import programs_of


def measure_images(workspace: Workspace, progress: Progress) -> list[ImageResult]:
    """Every image among the job's artifacts and test programs, with or without `memory`."""
    job = workspace.job
    made = [name for name in job.stage.artifacts if workspace.find(name)]
    programs = programs_of(workspace)
    files = _own(collect(workspace, made) | programs)
    images = _images(files)
    if job.memory:
        images = _without_host_tools(workspace, images)
    # What is missing fails the job later, under its own name.
    all_there = made == job.stage.artifacts and all(map(Path.exists, programs.values()))
    if job.memory and all_there and not images:
        _excuse_or_refuse(workspace, files, progress)
    core, is_compared = job.key.core or "", job.stage.compare is not None
    return [
        measure(file, name, core, job.memory, with_symbols=is_compared)
        for file, name in images.items()
    ]


def _own(entries: dict[str, Path]) -> dict[str, Path]:
    """CMakeFiles holds the programs with which CMake probes the compiler."""
    return {
        name: path
        for name, path in entries.items()
        if "CMakeFiles" not in name.split("/") and path.is_file()
    }


def _images(files: dict[str, Path]) -> dict[Path, str]:
    """Each ELF file once, with its name. A raw image stands for the ELF file beside it."""
    linked = {name: path for name, path in files.items() if machine_of(path) is not None}
    for name, path in files.items():
        if name not in linked and (original := original_of(path)):
            linked.setdefault(Path(name).with_name(original.name).as_posix(), original)
    images: dict[Path, str] = {}
    for name, path in linked.items():
        images.setdefault(Path(os.path.realpath(path)), name)
    return images


def _without_host_tools(workspace: Workspace, images: dict[Path, str]) -> dict[Path, str]:
    """A cross build may make or use tools for this machine, which never get near the core."""
    firmware = {file: name for file, name in images.items() if not is_host_program(file)}
    if firmware or _later_build(workspace):
        return firmware
    # With nothing else to measure, a program that the job built is taken for its image.
    root = workspace.root.resolve()
    return {file: name for file, name in images.items() if file.is_relative_to(root)}


def _later_build(workspace: Workspace) -> Job | None:
    """A CMake job for the same core that needs this one. Its image has to fit."""
    job = workspace.job
    later = (each for each in workspace.project.jobs.values() if job.id in each.needs)
    return next(
        (each for each in later if each.stage.cmake and each.key.core == job.key.core), None
    )


def _excuse_or_refuse(workspace: Workspace, files: dict[str, Path], progress: Progress) -> None:
    """A job without an image passes only if it has no firmware, or another job measures that."""
    job = workspace.job
    if later := _later_build(workspace):
        progress.note(f"No image to measure yet: {later.id} has to fit the memory")
        return
    if job.stage.cmake:
        problem = "no artifact or test program of this stage is an ELF executable to measure"
    else:
        raw = [name for name, path in files.items() if may_be_firmware(path)]
        if not (job.stage.run and raw) or _received_an_image(workspace):
            progress.note(f"{job.id} names no image of its own, so its memory is not measured")
            return
        problem = f"{raw[0]} does not tell what it takes of each region"
    message = (
        f"{job.key.core!r} has `memory`, and {problem}: list the image under `artifacts`, "
        "as the ELF file that the linker wrote"
    )
    raise workspace.error(job.place("artifacts"), message)


def _received_an_image(workspace: Workspace) -> bool:
    """Then this job only converts or signs what an earlier job of its core has measured."""
    job = workspace.job
    received = [
        name
        for earlier in workspace.project.jobs.values()
        if earlier.id in job.needs and earlier.key.core == job.key.core
        for name in earlier.stage.artifacts
        if workspace.find(name)
    ]
    return bool(_images(_own(collect(workspace, received))))
