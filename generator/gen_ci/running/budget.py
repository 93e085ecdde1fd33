"""Holds the images that a job built against its core's memory regions."""

import os
from pathlib import Path

from gen_ci.errors import FailureError
from gen_ci.execution.artifacts import collect
from gen_ci.execution.workspace import Workspace
from gen_ci.image.memory import measure
from gen_ci.running.observer import Observer
from gen_ci.testing.simulator import program_of

_ET_EXEC = {b"\x01": b"\x02\x00", b"\x02": b"\x00\x02"}  # by the file's byte order


def check(workspace: Workspace, observer: Observer) -> None:
    job = workspace.job
    made = [n for n in job.stage.artifacts if (workspace.root / workspace.locate(n)).exists()]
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
        _excuse_or_refuse(workspace, observer)

    too_large = []
    for file, name in images.items():
        usage = measure(Path(file), job.memory)
        observer.image_measured(job, name, usage)
        if not usage.fits:
            too_large.append(name)
    if too_large:
        raise FailureError(f"the memory of {job.key.core} does not hold {', '.join(too_large)}")


def _is_executable(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        header = stream.read(18)
    return header[:4] == b"\x7fELF" and header[16:] == _ET_EXEC.get(header[5:6])


def _excuse_or_refuse(workspace: Workspace, observer: Observer) -> None:
    """A build of libraries is fine if a later build links them, since that one is checked."""
    job = workspace.job
    for later in workspace.project.jobs.values():
        if job.id in later.needs and later.stage.cmake and later.key.core == job.key.core:
            observer.note(f"No image to measure yet: {later.id} has to fit the memory")
            return
    message = (
        f"{job.key.core!r} has `memory`, and no artifact or test program of this stage is an "
        "ELF executable to measure: list the image under `artifacts`"
    )
    raise workspace.refusal(message, *workspace.stage_keys, "artifacts")
