"""Tries the store as a licensed job would, and reports each thing that would stop such a job."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from gen_ci.errors import InputError, SurroundingsError
from gen_ci.pipeline.project import Project
from gen_ci.pipeline.tools import Tools
from gen_ci.progress import Progress
from gen_ci.store.bucket import Bucket, ObjectError
from gen_ci.store.inventory import ReportLine, objects_of, store_of
from gen_ci.store.policy import partition_of, session_policy
from gen_ci.store.settings import Settings, read_settings
from gen_ci.store.verify import verified_digest
from gen_ci.system.environment import in_actions


def check(
    project: Project, progress: Progress, check_archive: Callable[[Tools, str, Path], None]
) -> Iterator[ReportLine]:
    """Raises where going on is pointless: no bucket, a refused role, a store out of reach.

    `check_archive` takes a core's tools, a key, and the folder where that object was unpacked.
    """
    store, objects = store_of(project), objects_of(project)
    try:
        read_settings(store.variables, Settings._fields)
        yield ReportLine("variables", True, ", ".join(store.variables.names))
    except SurroundingsError as error:
        if in_actions():
            raise
        yield ReportLine("variables", False, str(error))

    def check_folder(key: str, folder: Path) -> None:
        for tools in project.all_tools():
            check_archive(tools, key, folder)

    # A session for each object, since one for all could outgrow the limit on its policy.
    for number, (key, pinned) in enumerate(objects.items()):
        bucket = Bucket(store, [key], as_role=in_actions())
        if number == 0:
            yield (
                ReportLine("role", True, "assumed with this job's ID token")
                if in_actions()
                else ReportLine(
                    "role", None, "only a job can assume it; your own identity reads here"
                )
            )
        try:
            stored = bucket.open(key)
            expected = stored.trusted_digest(pinned)
            digest = verified_digest(stored, expected, progress, partial(check_folder, key))
            yield ReportLine(key, True, f"unpacks, sha256 {digest}")
        except ObjectError as error:
            yield ReportLine(key, False, str(error))
    yield from _oversized_sessions(project, read_settings(store.variables))


def _oversized_sessions(project: Project, settings: Settings) -> Iterator[ReportLine]:
    partition = partition_of(settings.role, settings.region)
    for tools in project.all_tools():
        try:
            session_policy(
                partition, str(settings.bucket), filter(None, (a.key for a in tools.archives))
            )
        except InputError as error:
            yield ReportLine(str(tools.core or tools.name), False, str(error))
