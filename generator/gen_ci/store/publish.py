"""Putting archives in the store, each with its digest, and losing none that is there."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from gen_ci.archives.download import digest_of, mismatch
from gen_ci.archives.local import LocalFile
from gen_ci.errors import InputError
from gen_ci.findings import unknown
from gen_ci.pipeline.project import Project
from gen_ci.progress import Progress
from gen_ci.store.bucket import Bucket, ObjectError, StoredObject
from gen_ci.store.inventory import ReportLine, objects_of, store_of
from gen_ci.store.verify import verified_digest
from gen_ci.store.writer import record_digest, send


class _Upload(NamedTuple):
    file: Path
    digest: str


def upload(
    project: Project, files: Sequence[Path], progress: Progress, *, replace: bool = False
) -> Iterator[ReportLine]:
    """Upload each file under the key that ends with its name. All are checked before any goes."""
    store, objects = store_of(project), objects_of(project, disabled_too=True)
    keys = {file: _key_of(file, objects) for file in files}
    bucket = Bucket(store, [], as_role=False)
    uploads: dict[str, _Upload] = {}
    for file, key in keys.items():
        new = _Upload(file, _checked_digest(file, objects[key], progress))
        if (first := uploads.setdefault(key, new)).digest != new.digest:
            raise InputError(f"{first.file} and {file} differ, and both would become {key}")
    for key, each in uploads.items():
        try:
            done = _publish(bucket, key, each, progress, replace)
            yield ReportLine(key, True, f"{done}, sha256 {each.digest}")
        except ObjectError as error:
            yield ReportLine(key, False, str(error))


def record(project: Project, progress: Progress) -> Iterator[ReportLine]:
    """Give a digest to each object that has none, if it unpacks."""
    bucket = Bucket(store_of(project), [], as_role=False)
    for key, pinned in objects_of(project).items():
        try:
            stored = bucket.open(key)
            digest = stored.recorded or verified_digest(stored, pinned, progress)
            if pinned and digest != pinned:
                raise ObjectError(mismatch(stored.name, digest, pinned))
            if not stored.recorded:
                record_digest(bucket, stored, digest)
            done = "already recorded" if stored.recorded else "recorded"
            yield ReportLine(key, True, f"{done}, sha256 {digest}")
        except ObjectError as error:
            yield ReportLine(key, False, str(error))


def _key_of(file: Path, objects: Mapping[str, str | None]) -> str:
    keys = [key for key in objects if key.rpartition("/")[2] == file.name]
    if not keys:
        names = [key.rpartition("/")[2] for key in objects]
        raise InputError(f"{file}: {unknown('archive', file.name, names)}")
    if len(keys) > 1:  # tell them apart by their folders
        fitting = [key for key in keys if file.absolute().as_posix().endswith(f"/{key}")]
        if not fitting:
            raise InputError(f"{file}: its path must end with one of the keys {', '.join(keys)}")
        keys = [max(fitting, key=len)]
    if not (file.is_file() and file.stat().st_size):
        raise InputError(f"{file}: there is no such file, or it is empty")
    return keys[0]


def _checked_digest(file: Path, pinned: str | None, progress: Progress) -> str:
    try:
        digest = verified_digest(LocalFile(file), None, progress)
    except ObjectError as error:
        raise InputError(f"{error}; nothing was published") from None
    if pinned and digest != pinned:
        raise InputError(f"{file}: its SHA-256 is {digest}, but the matrix pins {pinned}")
    return digest


def _publish(bucket: Bucket, key: str, new: _Upload, progress: Progress, replace: bool) -> str:
    """Return what was done."""
    stored = None if replace else _readable(bucket, key)
    if not stored:
        send(bucket, key, new.file, new.digest, progress, only_if_new=not replace)
        return "uploaded"
    # The bytes decide, since a recorded digest may be wrong.
    is_same_size = stored.size == new.file.stat().st_size
    if not (is_same_size and digest_of(stored, "reading", progress) == new.digest):
        raise ObjectError(f"{stored.name} holds other content: `--replace` replaces it")
    if stored.recorded == new.digest:
        return "already published"
    record_digest(bucket, stored, new.digest)
    return "recorded"


def _readable(bucket: Bucket, key: str) -> StoredObject | None:
    try:
        return bucket.open(key)
    except ObjectError:  # it is missing or hidden, and a conditional write will tell which
        return None
