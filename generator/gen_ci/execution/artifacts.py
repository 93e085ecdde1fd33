"""Finds what a job hands on, checks that it may be published, and packs it."""

import filecmp
import os
import posixpath
import stat
import tarfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from gen_ci.errors import FailureError
from gen_ci.execution.workspace import Workspace
from gen_ci.matrix.stages import BUILD_FOLDER
from gen_ci.pipeline.job import ARTIFACTS_FOLDER, WORK_FOLDER

SMALLEST_COPY = 64  # bytes; anyone's empty file or version number equals one of the toolchain's
_LEFT_OUT = (".git", WORK_FOLDER, ARTIFACTS_FOLDER)  # of a folder that holds them


def collect(workspace: Workspace, names: list[str]) -> dict[str, Path]:
    """Every file, folder and link, by the name under which it is handed on."""
    entries: dict[str, Path] = {}
    for pattern in names:
        if not (found := workspace.find(pattern)):
            place = workspace.locate(pattern)
            raise FailureError(f"the artifact {pattern} is missing: the job did not make {place}")
        for name in found:
            entries.update(_walk(name, workspace.root / workspace.locate(name)))
    return entries


def _walk(name: str, path: Path) -> Iterator[tuple[str, Path]]:
    pending = [(name, path)]
    while pending:
        name, path = pending.pop()
        if name != ".":
            yield name, path
        if stat.S_ISDIR(path.lstat().st_mode):
            for child in sorted(path.iterdir(), reverse=True):
                if (below := posixpath.normpath(f"{name}/{child.name}")) not in _LEFT_OUT:
                    pending.append((below, child))


def pack(workspace: Workspace, entries: dict[str, Path]) -> None:
    _refuse_private(workspace, entries)
    target = workspace.project.root / workspace.job.artifact_file
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_suffix(".draft")
    try:
        with tarfile.open(draft, "w") as archive:
            for name, path in entries.items():
                _add(workspace, archive, name, path)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _add(workspace: Workspace, archive: tarfile.TarFile, name: str, path: Path) -> None:
    member = archive.gettarinfo(path, name)
    if member is None or member.isdev():
        raise FailureError(f"the artifact {name} is not a file, a folder or a link")
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    if member.issym():
        member.linkname = _portable_link(workspace, name, path)
    if member.isfile():
        with path.open("rb") as content:
            archive.addfile(member, content)
    else:
        archive.addfile(member)


def _portable_link(workspace: Workspace, name: str, link: Path) -> str:
    """The next job has another root, and has this job's build folder as `cmake-out`."""
    text = str(link.readlink())
    target = Path(os.path.normpath(link.parent / text))
    if not target.is_relative_to(workspace.root):
        return text
    build = workspace.root / workspace.job.build_folder
    if workspace.job.stage.cmake and target.is_relative_to(build):
        target = workspace.root / BUILD_FOLDER / target.relative_to(build)
    return os.path.relpath(target, (workspace.root / name).parent)


def _refuse_private(workspace: Workspace, entries: dict[str, Path]) -> None:
    private = [path.resolve() for path in workspace.installation.private]
    by_size = _files_by_size(private)

    def carried(name: str, path: Path) -> str | None:
        real = Path(os.path.realpath(path))
        if any(real.is_relative_to(each) for each in private):
            return f"{real}, which belongs to the toolchain or its licence"
        status = path.lstat()
        if stat.S_ISLNK(status.st_mode):
            name += f"\n{path.readlink()}"
        if found := workspace.secrets.found_in(os.fsencode(name)):
            return found
        if not stat.S_ISREG(status.st_mode):
            return None
        for original in by_size.get(status.st_size, ()):
            if filecmp.cmp(path, original, shallow=False):
                return f"a copy of {original}, which belongs to the toolchain or its licence"
        return workspace.secrets.found_in_file(path)

    for name, path in entries.items():
        if what := carried(name, path):
            raise FailureError(
                f"the artifact {workspace.secrets.mask(name)} would carry {what}; "
                "anyone who can read the repository can download artifacts"
            )


def _files_by_size(places: list[Path]) -> dict[int, list[str]]:
    files = [str(place) for place in places]
    for place in places:
        files += (f"{folder}/{name}" for folder, _, names in os.walk(place) for name in names)
    by_size = defaultdict(list)
    for file in files:
        status = os.lstat(file)
        if stat.S_ISREG(status.st_mode) and status.st_size >= SMALLEST_COPY:
            by_size[status.st_size].append(file)
    return by_size
