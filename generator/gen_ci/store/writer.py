"""Writing to the store, as the user."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import ClientError

from gen_ci.progress import Progress
from gen_ci.store import aws
from gen_ci.store.bucket import DIGEST_FIELD, Bucket, ObjectError, StoredObject

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client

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
LARGEST_SINGLE_COPY = 5 * 10**9
_FOR_AWS = Config(retries={"mode": "standard", "total_max_attempts": 5})
# Some other stores refuse boto3's checksum trailer, or keep it as a part of the object. A signed
# body gives the same protection, in a form that all of them know.
_FOR_OTHERS = _FOR_AWS.merge(
    Config(request_checksum_calculation="when_required", s3={"payload_signing_enabled": True})
)


def send(
    bucket: Bucket, key: str, file: Path, digest: str, progress: Progress, *, only_if_new: bool
) -> None:
    """With `only_if_new`, the store itself refuses if the key is taken by the time it is done."""
    address, size = bucket.address(key), file.stat().st_size
    sent, lock = 0, Lock()
    with progress.transfer(f"uploading {address}") as update, aws.explained(f"write {address}"):

        def count(more: int) -> None:
            nonlocal sent
            with lock:
                sent += more
                update(sent, size)

        def upload(client: "S3Client") -> None:
            with file.open("rb") as stream:
                metadata = {"Metadata": {DIGEST_FIELD: digest}}
                client.upload_fileobj(stream, bucket.name, key, metadata, count)

        client = _client(bucket)
        # boto3's managed upload has no argument for the condition.
        for call in ("PutObject", "CompleteMultipartUpload") if only_if_new else ():
            client.meta.events.register(f"before-parameter-build.s3.{call}", _require_new_key)
        try:
            upload(client)
        except ClientError as error:
            if aws.code(error) == "PreconditionFailed":
                raise ObjectError(f"{address} exists already: `--replace` replaces it") from None
            if not (only_if_new and aws.code(error) == "NotImplemented" and bucket.lacks(key)):
                raise
            sent = 0
            upload(_client(bucket))  # this store has no conditional writes


def _require_new_key(params: dict[str, Any], **_: object) -> None:
    params["IfNoneMatch"] = "*"


def record_digest(bucket: Bucket, stored: StoredObject, digest: str) -> None:
    arguments = {
        name: value for name, value in stored.headers.items() if name in _HEADERS_TO_KEEP
    } | {
        "CopySourceIfMatch": stored.headers["ETag"],  # the bytes that were just hashed
        "Metadata": stored.metadata | {DIGEST_FIELD: digest},
        "MetadataDirective": "REPLACE",
    }
    with aws.explained(f"record the digest of {stored.name}"):
        client = _client(bucket)
        with _keeping_tags_and_grants(client, bucket.name, stored):
            client.copy(
                {"Bucket": bucket.name, "Key": stored.key},
                bucket.name,
                stored.key,
                arguments,
                Config=TransferConfig(multipart_threshold=LARGEST_SINGLE_COPY),
            )


@contextmanager
def _keeping_tags_and_grants(
    client: "S3Client", bucket: str, stored: StoredObject
) -> Iterator[None]:
    """A copy drops the object's grants, and one in several parts drops its tags too."""
    place: dict[str, Any] = {"Bucket": bucket, "Key": stored.key}
    is_large = stored.size >= LARGEST_SINGLE_COPY
    tags = client.get_object_tagging(**place)["TagSet"] if is_large else []
    grants: Any = {}
    with suppress(ClientError):  # not every store has grants
        acl = client.get_object_acl(**place)
        if len(acl.get("Grants", [])) > 1:  # the first is the owner's, which every copy gets
            grants = {"Grants": acl["Grants"], "Owner": acl["Owner"]}
    yield
    if tags:
        client.put_object_tagging(**place, Tagging={"TagSet": tags})
    if grants:
        client.put_object_acl(**place, AccessControlPolicy=grants)


def _client(bucket: Bucket) -> "S3Client":
    client = bucket.session.client("s3", config=_FOR_AWS)
    host = urlsplit(client.meta.endpoint_url).hostname or ""
    if host.endswith((".amazonaws.com", ".amazonaws.com.cn")):
        return client
    return bucket.session.client("s3", config=_FOR_OTHERS)
