"""Which cores a pull request can affect. In any doubt, all of them."""

import subprocess
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from gen_ci.pipeline.project import Project

SHARED_FAMILY = "generic"  # every family falls back on its kernels


def changed_files(root: Path, head: str) -> tuple[str, ...] | None:
    """What the merge commit that is checked out changes, if it merges `head`."""

    def git(*arguments: str) -> str:
        output = subprocess.run(["git", *arguments], cwd=root, capture_output=True, check=True)
        return output.stdout.decode(errors="surrogateescape")

    try:
        if git("rev-parse", "--verify", "HEAD^2").strip() != head:
            return None
        # A rename is a deletion and an addition, so both of its names count.
        options = "--name-only", "--no-renames", "--ignore-submodules=none", "-z"
        return tuple(git("diff", *options, "HEAD^1", "HEAD", "--").split("\0")[:-1])
    except (OSError, subprocess.CalledProcessError):
        return None


def unaffected_cores(project: Project, changed: Sequence[str]) -> set[str]:
    from pathspec import GitIgnoreSpec

    matrix = project.matrix
    definition = [
        f"{path}/"
        for path in (project.matrix_file, matrix.workflow_file, matrix.tool, matrix.templates)
        if path
    ]
    if not changed or any(f"{path}/".startswith(tuple(definition)) for path in changed):
        return set()

    ignored = GitIgnoreSpec.from_lines(matrix.ignore)
    families = {core.family for core in matrix.cores.values() if core.family} - {SHARED_FAMILY}
    backend = project.root / matrix.layout.backend if matrix.layout else None
    touched = set()
    for path in changed:
        if ignored.match_file(path):
            continue
        file = project.root / path
        owners = [name for name in families if backend and backend / name in file.parents]
        if not owners:
            return set()
        touched.update(owners)

    @cache
    def is_touched(family: str | None) -> bool:
        if not (touched and backend):
            return False
        return not family or bool(touched & _families_read_by(family, backend, families))

    unaffected = {name for name, core in matrix.cores.items() if not is_touched(core.family)}
    folders = [f"{matrix.layout.backend}/{family}" for family in touched if matrix.layout]
    return unaffected - _cores_that_name(project, [*changed, *folders])


def _families_read_by(family: str, backend: Path, families: set[str]) -> set[str]:
    """The family, and those whose folders its files mention, and so on."""
    found, pending = {family, SHARED_FAMILY}, [family, SHARED_FAMILY]
    while pending:
        for file in (backend / pending.pop()).rglob("*"):
            content = file.read_bytes() if file.is_file() else b""
            mentioned = {other for other in families - found if f"/{other}/".encode() in content}
            found |= mentioned
            pending += mentioned
    return found


def _cores_that_name(project: Project, paths: Sequence[str]) -> set[str | None]:
    """A path that the matrix itself names for a job matters, whatever `ignore` says."""
    cores = set()
    for job in project.jobs.values():
        stage = job.stage
        settings = repr((stage.setup, stage.cmake, stage.run, stage.env, job.tests, job.tools))
        if any(path in settings for path in paths):
            cores.add(job.key.core)
    return cores
