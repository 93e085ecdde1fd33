"""Finds the images that a job built, and holds them against its core's memory regions."""

import os
import stat
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path

from gen_ci.errors import InputError
from gen_ci.image import raw
from gen_ci.image.elf import is_host_program, is_object, machine_of
from gen_ci.image.library import EmptyLibraryError, is_library, measure_unlinked
from gen_ci.image.linker_map import regions_in_map
from gen_ci.image.measure import measure
from gen_ci.matrix.cores import Region
from gen_ci.pipeline.job import Job
from gen_ci.results.images import ImageResult
from gen_ci.steps.artifacts import collect
from gen_ci.steps.workspace import Workspace
from gen_ci.system.text import first_few
from gen_ci.system.tree import walk
from gen_ci.testing.launch import programs_of

Note = Callable[[str], None]
"""Takes a line on what was not measured."""


def measure_images(workspace: Workspace, note: Note, built_since: int) -> list[ImageResult]:
    """Every image among the job's artifacts and test programs, with or without `memory`.

    `built_since` is the file system's time when the build began, in nanoseconds.
    """
    job = workspace.job
    made = [name for name in job.stage.artifacts if workspace.find(name)]
    programs = programs_of(workspace)
    files = _own({**collect(workspace, made), **programs})
    images = _images(files)
    if job.memory:
        images = _without_host_tools(workspace, images)
    # What is missing fails the job later, under its own name.
    all_there = made == job.stage.artifacts and all(map(Path.exists, programs.values()))
    if job.memory and all_there and not images:
        images = _find_unnamed_or_refuse(workspace, files, note, built_since)
    core, is_compared = job.key.core or "", job.stage.compare is not None
    results = [
        measure(file, name, core, _regions(workspace, file), with_symbols=is_compared)
        for file, name in images.items()
    ]
    if job.memory and job.stage.builds:
        results += _oversized_raw_images(workspace, files, images)
    if is_compared:
        named = {Path(os.path.normpath(each)) for name in made for each in workspace.find(name)}
        # A folder's objects are no product: they end up in its programs and libraries.
        unlinked = {
            name: path
            for name, path in files.items()
            if is_library(path) or (Path(name) in named and is_object(path))
        }
        results += _measure_unlinked(job, unlinked, note, has_program=bool(images))
    for image in results:  # JSON cannot hold a name that is not UTF-8
        image.name = os.fsencode(image.name).decode(errors="backslashreplace")
    return results


def _measure_unlinked(
    job: Job, files: dict[str, Path], note: Note, *, has_program: bool
) -> list[ImageResult]:
    results, errors = [], []
    for name, path in files.items():
        try:
            results.append(measure_unlinked(path, name, job.key.core or ""))
        except InputError as error:
            # With no program to link it, nothing else would show that it has grown.
            is_unheld = job.stage.compare and job.stage.compare.size and not has_program
            if is_unheld and not isinstance(error, EmptyLibraryError):
                raise
            errors.append(str(error))
    if errors:
        note(f"Not compared: {first_few(errors)}")
    return results


def _own(entries: Mapping[str, Path | str]) -> dict[str, Path]:
    """CMakeFiles holds the programs with which CMake probes the compiler."""
    return {
        name: Path(path)
        for name, path in entries.items()
        if "CMakeFiles" not in name.split("/") and Path(path).is_file()
    }


def _images(files: dict[str, Path]) -> dict[Path, str]:
    """Each ELF file once, with its name. A raw image stands for the ELF file beside it."""
    linked = {name: path for name, path in files.items() if machine_of(path) is not None}
    for name, path in files.items():
        if name not in linked and (original := raw.original_of(path)):
            linked.setdefault(Path(name).with_name(original.name).as_posix(), original)
    images: dict[Path, str] = {}
    for name, path in linked.items():
        images.setdefault(Path(os.path.realpath(path)), name)
    return images


def _regions(workspace: Workspace, image: Path) -> Mapping[str, Region]:
    """Of several maps, an image has the one with its name."""
    job = workspace.job
    if not isinstance(job.memory, str):
        return job.memory
    place = "cores", str(job.key.core), "memory"
    maps = workspace.find(workspace.expand(job.memory, place))
    if len(maps) > 1:
        maps = [name for name in maps if Path(name).stem in (image.name, image.stem)]
    if len(maps) == 1:
        return regions_in_map(workspace.root / workspace.locate(maps[0]), maps[0])
    if not job.stage.builds:
        return {}  # the job that built the image has held it against its map
    raise workspace.error(
        place,
        f"{job.id} has no map {job.memory} for {image.name}: link with -Wl,-Map=FILE, "
        "or list the map under the `artifacts` of the stage that does",
    )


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


def _find_unnamed_or_refuse(
    workspace: Workspace, files: dict[str, Path], note: Note, built_since: int
) -> dict[Path, str]:
    """For a job that names no image. It passes only if whatever firmware it made is measured."""
    job = workspace.job
    firmware = [name for name, path in files.items() if raw.may_be_firmware(path)]
    if later := _later_build(workspace):
        note(f"No image to measure yet: {later.id} has to fit the memory")
        return {}
    if job.stage.cmake:
        problem = "no artifact or test program of this stage is an ELF executable to measure"
    elif job.stage.run and firmware and not _received_images(workspace):
        problem = f"{firmware[0]} does not tell what it takes of each region"
    else:
        if not (linked := _linked_since(workspace.root, built_since) if job.stage.run else {}):
            note(f"{job.id} has linked no image, so there is none to measure")
        return linked
    message = (
        f"{job.key.core!r} has `memory`, and {problem}: list the image under `artifacts`, "
        "as the ELF file that the linker wrote"
    )
    raise workspace.error(job.place("artifacts"), message)


def _linked_since(root: Path, time: int) -> dict[Path, str]:
    new = {
        os.path.relpath(path, root): Path(path)
        for path, status in walk(str(root), leave_out=lambda path: path.endswith("/.git"))
        if stat.S_ISREG(status.st_mode) and status.st_mtime_ns >= time
    }
    return {file: name for file, name in _images(_own(new)).items() if not is_host_program(file)}


def _received_images(workspace: Workspace) -> dict[Path, str]:
    """Those that an earlier job of its core has measured, and that this one may convert or sign."""
    job = workspace.job
    received = [
        name
        for earlier in workspace.project.jobs.values()
        if earlier.id in job.needs and earlier.key.core == job.key.core
        for name in earlier.stage.artifacts
        if workspace.find(name)
    ]
    return _images(_own(collect(workspace, received)))


def _oversized_raw_images(
    workspace: Workspace, files: dict[str, Path], images: dict[Path, str]
) -> list[ImageResult]:
    """A header, a signature or padding can make one too large, though its ELF file fits."""
    core, results = workspace.job.key.core or "", []
    originals = [*images, *_received_images(workspace)]
    stems, traces = tuple(f"{file.stem}." for file in originals), cache(raw.traces_of)
    for name, path in files.items() if originals else ():
        is_named_so = not images or raw.has_raw_suffix(path) or path.name.startswith(stems)
        if not ((is_named_so or raw.is_packed(path)) and raw.may_be_firmware(path)):
            continue
        for member, content in raw.payloads(path):
            if beside := raw.original_of(path):
                sources = [beside]
            else:
                sources = [file for file in originals if any(t in content for t in traces(file))]
            # Beside an image, any other file may be data for a test. Alone, it is the firmware.
            if sources := sources or ([] if images else originals):
                size = len(content)
                room = max(raw.room_for(size, file, _regions(workspace, file)) for file in sources)
                if size > room:
                    fault = (
                        f"{member or 'it'} holds {size:,} bytes, "
                        f"and the memory of {core} stores only {room:,}"
                    )
                    results.append(ImageResult(name=name, core=core, regions=[], faults=[fault]))
                    break
    return results
