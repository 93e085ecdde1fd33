"""The objects that a matrix expects in its store, and the report on each."""

from typing import NamedTuple

from gen_ci.errors import InputError
from gen_ci.matrix.cores import Store
from gen_ci.pipeline.project import Project


class ReportLine(NamedTuple):
    """What `store check` or `store publish` says of the variables, the role or one object."""

    subject: str
    is_ok: bool | None  # None if it cannot be tried on this machine
    detail: str


def store_of(project: Project) -> Store:
    if not project.matrix.store:
        raise InputError(f"{project.document.file} has no `store`")
    return project.matrix.store


def objects_of(project: Project, *, disabled_too: bool = False) -> dict[str, str | None]:
    """The key of each archive in the store, with its digest if the matrix pins one."""
    objects: dict[str, str | None] = {}
    for tools in project.all_tools(disabled_too=disabled_too):
        for archive in tools.archives:
            if archive.key:
                pinned = objects[archive.key] = objects.get(archive.key) or archive.sha256
                if archive.sha256 not in (None, pinned):
                    raise InputError(f"{project.document.file}: {archive.key} has two digests")
    if not objects:
        raise InputError(f"{project.document.file}: no enabled core has an archive with a `key`")
    return objects


def keys_of(project: Project) -> list[str]:
    """The keys that the role must be able to read."""
    return sorted(
        {each.key for tools in project.all_tools() for each in tools.archives if each.key}
    )
