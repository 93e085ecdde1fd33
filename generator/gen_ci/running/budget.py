"""Finds the images that a job built, and holds them against its core's memory regions."""

import os
import sys
from pathlib import Path

from gen_ci.execution.artifacts import collect
from gen_ci.execution.workspace import Workspace
from gen_ci.image.elf import machine_of
from gen_ci.image.measure import measure
from gen_ci.image.raw import may_be_firmware, original_of
from gen_ci.pipeline.job import Job
from gen_ci.progress import Progress
from gen_ci.results.images import ImageResult
from gen_ci.testing.simulator import program_of


def measure_images(workspace: Workspace, progress: Progress) -> list[ImageResult]:
    """Every image among the job's artifacts and test programs, with or without `memory`."""
    job = workspace.job
    made = [name for name in job.stage.artifacts if workspace.find(name)]
    programs = {
        test.program: workspace.root / program_of(workspace, name)
        for name, test in job.tests.items()
    }
    files = _own(collect(workspace, made) | programs)
    images = _images(files)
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
    # A cross build may also make tools for this machine, which never get near the core.
    host = machine_of(Path(sys.executable))
    foreign = {name: path for name, path in linked.items() if machine_of(path) != host}
    images: dict[Path, str] = {}
    for name, path in (foreign or linked).items():
        images.setdefault(Path(os.path.realpath(path)), name)
    return images


def _excuse_or_refuse(workspace: Workspace, files: dict[str, Path], progress: Progress) -> None:
    """A job without an image passes only if it has no firmware, or another job measures that."""
    job, jobs = workspace.job, workspace.project.jobs
    same_core = [each for each in jobs.values() if each.key.core == job.key.core]
    for later in same_core:
        if job.id in later.needs and later.stage.cmake:
            progress.note(f"No image to measure yet: {later.id} has to fit the memory")
            return
    if job.stage.cmake:
        problem = "no artifact or test program of this stage is an ELF executable to measure"
    else:
        raw = [name for name, path in files.items() if may_be_firmware(path)]
        earlier = [each for each in same_core if each.id in job.needs]
        if not (job.stage.run and raw) or any(_handed_on_an_image(workspace, e) for e in earlier):
            progress.note(f"{job.id} names no image of its own, so its memory is not measured")
            return
        problem = f"{raw[0]} does not tell what it takes of each region"
    message = (
        f"{job.key.core!r} has `memory`, and {problem}: list the image under `artifacts`, "
        "as the ELF file that the linker wrote"
    )
    raise workspace.error(job.place("artifacts"), message)


def _handed_on_an_image(workspace: Workspace, earlier: Job) -> bool:
    """Then this job only converts or signs what that one measured."""
    received = [name for name in earlier.stage.artifacts if workspace.find(name)]
    return bool(_images(_own(collect(workspace, received))))
