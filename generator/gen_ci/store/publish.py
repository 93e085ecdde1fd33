"""Putting archives in the store, each with its digest."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from boto3.s3.transfer import TransferConfig
from botocore.config import Config

from gen_ci.errors import InputError
from gen_ci.findings import unknown
from gen_ci.pipeline.project import Project
from gen_ci.progress import Progress
from gen_ci.store import aws
from gen_ci.store.bucket import DIGEST_FIELD, Bucket, ObjectError, StoredObject
from gen_ci.store.inventory import ReportLine, objects_of, store_of
from gen_ci.transfer.download import digest_of, mismatch

# S3 changes metadata only by copying an object onto itself, which resets all of these.
_HEADERS_TO_KEEP = (
    "CacheControl",
    "ContentDisposition",
    "ContentEncoding",
    "ContentLanguage",
    "ContentType",
    "SSEKMSKeyId",
    "ServerSideEncryption",
    "StorageClass",
)
_SINGLE_PART = TransferConfig(multipart_threshold=5 * 10**9)  # a multipart copy drops the tags
_WRITE_CONFIG = Config(retries={"mode": "standard", "total_max_attempts": 5})


class _Upload(NamedTuple):
    file: Path
    key: str
    digest: str


def upload(project: Project, files: Sequence[Path], progress: Progress) -> Iterator[ReportLine]:
    """Upload each file under the key that ends with its name. All are checked before any goes."""
    store, objects = store_of(project), objects_of(project, disabled_too=True)
    uploads = [_prepare(file, objects) for file in files]
    bucket = Bucket(store, [], as_role=False)
    for each in uploads:
        _send(bucket, each, progress)
        yield ReportLine(each.key, True, f"uploaded, sha256 {each.digest}")


def record(project: Project, progress: Progress) -> Iterator[ReportLine]:
    """Give a digest to each object that has none."""
    bucket = Bucket(store_of(project), [], as_role=False)
    for key, pinned in objects_of(project).items():
        try:
            stored = bucket.open(key)
            digest = stored.recorded or digest_of(stored, "reading", progress)
            if pinned and digest != pinned:
                raise ObjectError(mismatch(stored.name, digest, pinned))
            if not stored.recorded:
                _record_digest(bucket, stored, digest)
            done = "already recorded" if stored.recorded else "recorded"
            yield ReportLine(key, True, f"{done}, sha256 {digest}")
        except ObjectError as error:
            yield ReportLine(key, False, str(error))


def _prepare(file: Path, objects: Mapping[str, str | None]) -> _Upload:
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
    with file.open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
    if (pinned := objects[keys[0]]) and digest != pinned:
        raise InputError(f"{file}: its SHA-256 is {digest}, but the matrix pins {pinned}")
    return _Upload(file, keys[0], digest)


def _send(bucket: Bucket, upload: _Upload, progress: Progress) -> None:
    address, size = bucket.address(upload.key), upload.file.stat().st_size
    sent, lock = 0, Lock()
    with (
        progress.transfer(f"uploading {address}") as update,
        aws.explained(f"write {address}"),
        upload.file.open("rb") as stream,
    ):

        def count(more: int) -> None:
            nonlocal sent
            with lock:
                sent += more
                update(sent, size)

        bucket.session.client("s3", config=_WRITE_CONFIG).upload_fileobj(
            stream, bucket.name, upload.key, {"Metadata": {DIGEST_FIELD: upload.digest}}, count
        )


def _record_digest(bucket: Bucket, stored: StoredObject, digest: str) -> None:
    arguments = {
        name: value for name, value in stored.headers.items() if name in _HEADERS_TO_KEEP
    } | {
        "CopySourceIfMatch": stored.headers["ETag"],  # the bytes that were just hashed
        "Metadata": stored.metadata | {DIGEST_FIELD: digest},
        "MetadataDirective": "REPLACE",
    }
    with aws.explained(f"record the digest of {stored.name}"):
        bucket.session.client("s3", config=_WRITE_CONFIG).copy(
            {"Bucket": bucket.name, "Key": stored.key},
            bucket.name,
            stored.key,
            arguments,
            Config=_SINGLE_PART,
        )
