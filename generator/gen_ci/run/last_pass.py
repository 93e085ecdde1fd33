"""What a job on a laptop last passed on, which tells whether that pass still stands."""

import hashlib
import json
import logging
import os
import stat
from pathlib import Path
from typing import NamedTuple

from gen_ci.changes.skips import is_affected
from gen_ci.errors import GenCiError
from gen_ci.folder.homes import project_home
from gen_ci.folder.job_folder import JobFolder
from gen_ci.folder.snapshot import Snapshot, differences, fingerprint, take_snapshot, with_pins
from gen_ci.folder.sources import list_sources
from gen_ci.pipeline.job import WORK_FOLDER, Job
from gen_ci.pipeline.project import Project
from gen_ci.progress import Progress
from gen_ci.resources import PACKAGE, RUNNER
from gen_ci.run.options import Options
from gen_ci.steps.job_environment import install_toolchain
from gen_ci.steps.restore import suppliers
from gen_ci.steps.workspace import Workspace
from gen_ci.system.files import write_atomically
from gen_ci.system.text import first_few
from gen_ci.system.tree import walk
from gen_ci.toolchain.provide import unconfigured

_log = logging.getLogger(__name__)

_SET_BY_THE_SHELL = ("_", "OLDPWD", "PWD", "SHLVL")


class _Pass(NamedTuple):
    sources: Snapshot
    artifacts: Snapshot  # those that it received, and its own
    matrix: str
    home: str  # which its artifacts may name
    variables: str
    toolchain: str  # its identity
    programs: str  # gen-ci itself, and those on PATH
    was_incremental: bool
    allowed_setup: bool


def record_pass(workspace: Workspace, sources: Snapshot, options: Options) -> None:
    project, job = workspace.project, workspace.job
    record = _Pass(
        sources,
        _artifacts(project, job, {}),
        matrix=_digest(project.matrix),
        home=str(project_home(project)),
        variables=_variables(),
        toolchain=workspace.installation.identity,
        programs=_programs(),
        was_incremental=options.incremental,
        allowed_setup=options.setup,
    )
    write_atomically(_file(project, job), json.dumps(record).encode())


def forget_pass(project: Project, job: Job) -> None:
    _file(project, job).unlink(missing_ok=True)


def is_current(
    project: Project, job: Job, folder: JobFolder, progress: Progress, options: Options
) -> bool:
    try:
        last = _Pass(*json.loads(_file(project, job).read_bytes()))
        why = _why_outdated(project, job, last, options)
        # Last, since it may take a download. A machine that lacks the toolchain has no other one.
        if not (why or unconfigured(project, job.tools)):
            installation = install_toolchain(project, job, folder, progress)
            installation.release()
            why = "its toolchain has changed" if installation.identity != last.toolchain else None
    except (OSError, ValueError, TypeError, GenCiError):  # a run reports whatever matters of these
        why = "no earlier pass is known"
    _log.debug("%s: %s", job.id, f"runs, since {why}" if why else "its last pass still stands")
    return not why


def _why_outdated(project: Project, job: Job, last: _Pass, options: Options) -> str | None:
    if job.stage.history:
        return "it sees commits and tags, which change while the files do not"
    if last.was_incremental and not options.incremental:
        return "it last ran incrementally"
    if job.setup and options.setup and not last.allowed_setup:
        return "it last ran with --no-setup"
    if last.matrix != _digest(project.matrix):
        return "the matrix has changed"
    if last.home != str(project_home(project)):
        return "the project or gen-ci's cache has moved"
    if last.programs != _programs():
        return "gen-ci or a folder on PATH has changed"
    # Otherwise the user has chosen the variables of each stage, as in `BOARD=2 gen-ci run build`.
    if options.incremental and last.variables != _variables():
        return "a variable has changed"
    if changed := differences(last.artifacts, _artifacts(project, job, last.artifacts)):
        return f"{first_few(changed)} changed"
    listed = list_sources(project, job)
    files = take_snapshot(project.root, listed.files, last.sources, listed.executables)
    sources = with_pins(files, listed.pins)
    if is_affected(project, job, changed := differences(last.sources, sources)):
        return f"{first_few(changed)} changed"
    return None


def _artifacts(project: Project, job: Job, earlier: Snapshot) -> Snapshot:
    names = (each.artifact_file for each in (*suppliers(project, job), job) if each.stage.artifacts)
    return take_snapshot(project.root, {n: (project.root / n).stat() for n in names}, earlier)


def _variables() -> str:
    return _digest(sorted(item for item in os.environ.items() if item[0] not in _SET_BY_THE_SHELL))


def _programs() -> str:
    """gen-ci's files stand for its version, which an edited copy shares with the original.

    Installing or upgrading another program, as apt does a compiler, changes the date of its folder.
    """
    own = [
        (path, fingerprint(status))
        for top in (PACKAGE, RUNNER)
        for path, status in walk(str(top), leave_out=lambda path: path.endswith("/__pycache__"))
        if not stat.S_ISDIR(status.st_mode)
    ]
    folders = map(Path, filter(os.path.isdir, os.get_exec_path()))
    return _digest([own, [folder.stat().st_mtime_ns for folder in folders if folder.is_absolute()]])


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()


def _file(project: Project, job: Job) -> Path:
    return project.root / WORK_FOLDER / "last-run" / f"{job.id}.pass.json"
