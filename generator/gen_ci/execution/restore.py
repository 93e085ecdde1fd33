"""Puts the artifacts of the jobs that a job needs in place.

On a laptop all jobs share one folder with each other, and with the user's own work.
"""

import json
import os
import shutil
import stat
import tarfile
from contextlib import suppress
from pathlib import Path

from gen_ci.errors import SurroundingsError
from gen_ci.execution.unpack import unpack
from gen_ci.files import write_atomically
from gen_ci.pipeline.job import WORK_FOLDER, Job
from gen_ci.pipeline.project import Project
from gen_ci.progress import Progress

FROM_FOLDER = f"{WORK_FOLDER}/from"
REPLACED_FOLDER = f"{WORK_FOLDER}/replaced"
LEDGER = f"{WORK_FOLDER}/restored.json"


def restore(project: Project, job: Job, progress: Progress) -> None:
    _withdraw(project.root)
    created: set[str] = set()
    try:
        for need in project.jobs.values():  # in this order, so that a later job's file wins
            if need.id in job.needs and need.stage.artifacts:
                _restore_one(project, job, need, created, progress)
    finally:
        if created:
            marks = {name: _mark(project.root / name) for name in created}
            write_atomically(project.root / LEDGER, json.dumps(marks).encode())


def _restore_one(
    project: Project, job: Job, need: Job, created: set[str], progress: Progress
) -> None:
    root, file = project.root, project.root / need.artifact_file
    if not file.is_file():
        raise SurroundingsError(
            f"it needs the artifacts of {need.id}, and there is no {need.artifact_file}: "
            f"`{project.run_command(need)}` makes it"
        )
    apart = need.key.core and not job.key.core  # each core's files have the same names
    folder = f"{FROM_FOLDER}/{need.id}" if apart else ""
    progress.note(f"Restoring the artifacts of {need.id}{folder and ' in '}{folder}")
    packed, saved = file.stat().st_mtime_ns, []

    def before_writing(path: Path) -> None:
        name = str(path.relative_to(root))
        if not os.path.lexists(path):
            created.add(name)
        elif name not in created and (changed := path.lstat().st_mtime_ns) > packed:
            saved.append(copy := root / REPLACED_FOLDER / f"{name}.{changed}")
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(path, copy)

    try:
        unpack(file, root / folder, before_writing)
    except (tarfile.TarError, ValueError) as error:
        raise SurroundingsError(f"cannot restore {need.artifact_file}: {error}") from None
    finally:
        if saved:
            progress.note(f"  Newer files were in the way, and are now in {REPLACED_FOLDER}")


def _withdraw(root: Path) -> None:
    """Remove the files that the last restore created, unless they have changed since.

    Otherwise one core's program could pass for another's.
    """
    if (ledger := root / LEDGER).exists():
        for name, mark in json.loads(ledger.read_bytes()).items():
            if mark and _mark(root / name) == mark:
                folder = (root / name).parent
                if not os.access(folder, os.W_OK):
                    folder.chmod(folder.stat().st_mode | stat.S_IWUSR)
                (root / name).unlink()
                with suppress(OSError):
                    os.removedirs(folder)  # as far up as they are empty
        ledger.unlink()


def _mark(path: Path) -> list[int] | None:
    if not os.path.lexists(path):
        return None
    status = path.lstat()
    return [status.st_ino, status.st_size, status.st_mtime_ns]
