"""Tries the store as a licensed job would, and reports each thing that would stop such a job."""

from collections.abc import Iterator

from gen_ci.environment import in_actions
from gen_ci.errors import SurroundingsError
from gen_ci.pipeline.project import Project
from gen_ci.progress import Progress
from gen_ci.store.bucket import Bucket, ObjectError
from gen_ci.store.inventory import ReportLine, objects_of, store_of
from gen_ci.store.settings import Settings, read_settings
from gen_ci.transfer.download import digest_of, mismatch


def check(project: Project, progress: Progress) -> Iterator[ReportLine]:
    """Raises where going on is pointless: no bucket, a refused role, a store out of reach."""
    store, objects = store_of(project), objects_of(project)
    try:
        read_settings(store.variables, Settings._fields)
        yield ReportLine("variables", True, ", ".join(store.variables.names))
    except SurroundingsError as error:
        if in_actions():
            raise
        yield ReportLine("variables", False, str(error))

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
            yield ReportLine(key, True, f"sha256 {_verify(bucket, key, pinned, progress)}")
        except ObjectError as error:
            yield ReportLine(key, False, str(error))


def _verify(bucket: Bucket, key: str, pinned: str | None, progress: Progress) -> str:
    stored = bucket.open(key)
    expected = stored.trusted_digest(pinned)
    if (digest := digest_of(stored, "reading", progress)) != expected:
        raise ObjectError(mismatch(stored.name, digest, expected))
    return digest
