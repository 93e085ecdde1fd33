"""Holds the images that a job built against its core's memory regions."""

import os
from pathlib import Path

from gen_ci.execution.artifacts import collect
from gen_ci.execution.workspace import Workspace
from gen_ci.image.memory import measure
from gen_ci.image.result import image_result
from gen_ci.progress import Progress
from gen_ci.results.images import ImageResult
from gen_ci.testing.simulator import program_of

_ET_EXEC = {b"\x01": b"\x02\x00", b"\x02": b"\x00\x02"}  # by the file's byte order


def measure_images(workspace: Workspace, progress: Progress) -> list[ImageResult]:
    job = workspace.job
    made = [n for n in job.stage.artifacts if workspace.find(n)]
    programs = {
        test.program: workspace.root / program_of(workspace, name)
        for name, test in job.tests.items()
    }
    images: dict[str, str] = {}
    for name, path in (collect(workspace, made) | programs).items():
        # CMakeFiles holds the programs with which CMake probes the compiler.
        if "CMakeFiles" not in name.split("/") and _is_executable(path):
            images.setdefault(os.path.realpath(path), name)
    # What is missing fails the job later, under its own name.
    all_there = made == job.stage.artifacts and all(map(Path.exists, programs.values()))
    if job.stage.cmake and all_there and not images:
        _excuse_or_refuse(workspace, progress)

    return [
        image_result(measure(Path(file), job.memory), name, str(job.key.core))
        for file, name in images.items()
    ]


def _is_executable(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        header = stream.read(18)
    return header[:4] == b"\x7fELF" and header[16:] == _ET_EXEC.get(header[5:6])


def _excuse_or_refuse(workspace: Workspace, progress: Progress) -> None:
    """A build of libraries is fine if a later build links them, since that one is checked."""
    job = workspace.job
    for later in workspace.project.jobs.values():
        if job.id in later.needs and later.stage.cmake and later.key.core == job.key.core:
            progress.note(f"No image to measure yet: {later.id} has to fit the memory")
            return
    message = (
        f"{job.key.core!r} has `memory`, and no artifact or test program of this stage is an "
        "ELF executable to measure: list the image under `artifacts`"
    )
    raise workspace.error(job.place("artifacts"), message)
