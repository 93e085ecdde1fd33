"""Unpacks the artifacts of the jobs that a job needs.

Not with `extractall`: its filters change modes and refuse absolute links, and those of older
Pythons can be led outside the target.
"""

import json
import os
import shutil
import stat
import tarfile
from contextlib import suppress
from pathlib import Path, PurePosixPath

from gen_ci.errors import SurroundingsError
from gen_ci.files import write_atomically
from gen_ci.matrix.job import WORK_FOLDER, Job
from gen_ci.matrix.project import Project
from gen_ci.toolchain.progress import Progress

FROM_FOLDER = f"{WORK_FOLDER}/from"
LEDGER = f"{WORK_FOLDER}/restored.json"


def restore(project: Project, job: Job, progress: Progress) -> None:
    _withdraw(project.root)
    created: list[Path] = []
    try:
        for need in project.jobs.values():  # in this order, so that a later job's file wins
            if need.id in job.needs and need.stage.artifacts:
                created += _restore_one(project, job, need, progress)
    finally:
        if created:
            marks = {str(path.relative_to(project.root)): _mark(path) for path in created}
            write_atomically(project.root / LEDGER, json.dumps(marks).encode())


def _withdraw(root: Path) -> None:
    """Remove the files that the last restore created, unless they have changed since.

    On a laptop all jobs share one folder, where one core's program must not pass for another's.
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


def _restore_one(project: Project, job: Job, need: Job, progress: Progress) -> list[Path]:
    if not (project.root / need.artifact_file).is_file():
        raise SurroundingsError(
            f"it needs the artifacts of {need.id}, and there is no {need.artifact_file}: "
            f"`{project.run_command(need)}` makes it"
        )
    apart = need.core_name and not job.core_name  # each core's files have the same names
    folder = f"{FROM_FOLDER}/{need.id}" if apart else ""
    progress.note(f"Restoring the artifacts of {need.id}{folder and ' in '}{folder}")
    try:
        return unpack(project.root / need.artifact_file, project.root / folder)
    except (tarfile.TarError, ValueError) as error:
        raise SurroundingsError(f"cannot restore {need.artifact_file}: {error}") from None


def unpack(file: Path, top: Path) -> list[Path]:
    """Return the files and links that were not there before."""
    created, folders = [], {}
    with tarfile.open(file, "r:") as archive:
        members = archive.getmembers()
        if file.stat().st_size < archive.offset + 2 * tarfile.BLOCKSIZE:
            raise ValueError("it is cut off")
        for member in members:
            path = _place(top, member.name)
            if member.isdir() and not path.is_symlink():
                path.mkdir(parents=True, exist_ok=True)
                path.chmod(member.mode & 0o777 | stat.S_IRWXU)  # until its files are in it
                folders[path] = member.mode & 0o777
            elif not member.isdir():
                if not os.path.lexists(path):
                    created.append(path)
                _write(archive, member, top, path)
    for path, mode in reversed(folders.items()):
        path.chmod(mode)
    return created


def _place(top: Path, name: str) -> Path:
    parts = PurePosixPath(name).parts
    if not parts or parts[0] in ("/", "//", ".git") or ".." in parts:
        raise ValueError(f"{name!r} is no place for an artifact")
    parent = Path(os.path.realpath((top / name).parent))
    if not parent.is_relative_to(os.path.realpath(top)):
        raise ValueError(f"a link leads {name!r} out of the project, to {parent}")
    return top / name


def _write(archive: tarfile.TarFile, member: tarfile.TarInfo, top: Path, path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        raise ValueError(f"{member.name!r} would replace a folder")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)  # or the write would go through a link
    if member.issym():
        path.symlink_to(member.linkname)
    elif member.islnk():
        os.link(_place(top, member.linkname), path, follow_symlinks=False)
    elif content := archive.extractfile(member):
        with path.open("xb") as stream:
            shutil.copyfileobj(content, stream)
        path.chmod(member.mode & 0o777)
        os.utime(path, (member.mtime, member.mtime))
    else:
        raise ValueError(f"{member.name!r} is not a file, a folder or a link")
