"""What a matrix expects of its store, and how each part of that turns out."""

from typing import NamedTuple

from gen_ci.errors import InputError
from gen_ci.matrix.cores import Store
from gen_ci.pipeline.project import Project


class Outcome(NamedTuple):
    subject: str
    good: bool | None  # None: it cannot be tried here
    detail: str


def store_of(project: Project) -> Store:
    if not project.matrix.store:
        raise InputError(f"{project.document.file} has no `store`")
    return project.matrix.store


def objects_of(project: Project, *, disabled_too: bool = False) -> dict[str, str | None]:
    """The key of each archive in the store, with its digest if the matrix pins one."""
    objects: dict[str, str | None] = {}
    for name, core in project.matrix.cores.items():
        if core.disabled and not disabled_too:
            continue
        for archive in project.tools(name).archives:
            if archive.key:
                pinned = objects[archive.key] = objects.get(archive.key) or archive.sha256
                if archive.sha256 not in (None, pinned):
                    raise InputError(f"{project.document.file}: {archive.key} has two digests")
    if not objects:
        raise InputError(f"{project.document.file}: no enabled core has an archive with a `key`")
    return objects
