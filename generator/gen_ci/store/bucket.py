"""Reading the private store: as the job's role in Actions, as the user anywhere else."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from threading import Lock
from typing import TYPE_CHECKING

import boto3
from botocore import UNSIGNED
from botocore.config import Config
from botocore.exceptions import ClientError

from gen_ci.archives.chunks import BLOCK
from gen_ci.archives.download import in_parts
from gen_ci.archives.retry import TransientError, retrying
from gen_ci.errors import SurroundingsError
from gen_ci.matrix.cores import Store
from gen_ci.store import aws
from gen_ci.store.credentials import assume_role
from gen_ci.store.policy import partition_of, session_policy
from gen_ci.store.settings import Settings, read_settings

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client
    from mypy_boto3_s3.type_defs import GetObjectOutputTypeDef

# Published objects outlive releases, so this never changes: x-amz-meta-sha256, in lower-case hex.
DIGEST_FIELD = "sha256"

_EXPIRED_SESSION_CODES = {"ExpiredToken", "InvalidAccessKeyId", "TokenRefreshRequired"}


class ObjectError(SurroundingsError):
    """Something is wrong with one object, while others may be fine."""


class MissingError(ObjectError):
    """The store says that it has no such object."""


class Bucket:
    """With `as_role`, it assumes the store's role, in a session that can read only `keys`."""

    def __init__(self, store: Store, keys: Sequence[str], *, as_role: bool) -> None:
        self._as_role = as_role
        self._variables = store.variables
        self._keys = keys
        needed = Settings._fields if as_role else ("bucket",)
        self._settings = read_settings(store.variables, needed)
        self.name = str(self._settings.bucket)
        self._renewal = Lock()
        with aws.explained("reach the store"):
            self.session = boto3.Session(region_name=self._settings.region)
            self._client = self._connect()

    def open(self, key: str) -> "StoredObject":
        def attempt() -> StoredObject:
            # Unlike an answer to HEAD, an answer to GET says why it refuses.
            with self.get(key, Range="bytes=0-0") as answer:
                answer["Body"].read()
                return StoredObject(self, key, answer)

        return retrying(attempt)

    def lacks(self, key: str) -> bool:
        """True only if the store says so, and not if it merely refuses to tell."""
        try:
            self.open(key)
        except ObjectError as error:
            return isinstance(error, MissingError)
        return False

    def address(self, key: str) -> str:
        return f"s3://{self.name}/{key}"

    @contextmanager
    def get(self, key: str, **conditions: str) -> Iterator["GetObjectOutputTypeDef"]:
        client, purpose = self._client, f"read {self.address(key)}"
        with aws.explained(purpose):
            try:
                answer = client.get_object(Bucket=self.name, Key=key, **conditions)  # type: ignore[arg-type]
            except ClientError as error:
                if self._as_role and aws.code(error) in _EXPIRED_SESSION_CODES:
                    self._renew(client)
                    raise TransientError(f"cannot {purpose}: {aws.summary(error)}") from None
                if reason := self._reason(error):
                    kind = MissingError if aws.code(error) == "NoSuchKey" else ObjectError
                    raise kind(f"cannot {purpose}: {reason}") from None
                raise
            with closing(answer["Body"]):
                yield answer

    def _reason(self, error: ClientError) -> str | None:
        reader = f"the role in {self._variables.role}" if self._as_role else "your AWS identity"
        if "kms" in (said := aws.summary(error)).partition(": ")[0].lower() or "kms:" in said:
            return (
                f"{reader} cannot decrypt it: renew the role with `gen-ci store policy`, and see "
                f"that the KMS key is enabled and its own policy admits the reader ({said})"
            )
        return {
            "NoSuchKey": "there is no such object; `gen-ci store publish FILE` uploads it",
            # S3 admits that a key is missing only to those who may list the bucket.
            "AccessDenied": f"there is no such object, or {reader} may not read it; "
            "see `gen-ci store publish` and `gen-ci store policy`",
            "InvalidRange": "it is empty, or was replaced during the download",
            "PreconditionFailed": "it was replaced during the download",
        }.get(aws.code(error))

    def _renew(self, expired: "S3Client") -> None:
        with self._renewal:
            if self._client is expired:  # otherwise another thread has renewed it already
                self._client = self._connect()

    def _connect(self) -> "S3Client":
        if not self._as_role:
            return self.session.client("s3", config=aws.CONFIG)
        # The STS client is unsigned and the S3 client gets explicit keys, so boto3 never looks for
        # the machine's own identity.
        role = str(self._settings.role)
        granted = assume_role(
            self.session.client("sts", config=aws.CONFIG.merge(Config(signature_version=UNSIGNED))),
            role,
            self._variables.role,
            session_policy(partition_of(role), self.name, self._keys),
        )
        return self.session.client(
            "s3",
            config=aws.CONFIG,
            aws_access_key_id=granted["AccessKeyId"],
            aws_secret_access_key=granted["SecretAccessKey"],
            aws_session_token=granted["SessionToken"],
        )


class StoredObject:
    """One version of an object: reading fails if it is replaced."""

    def __init__(self, bucket: Bucket, key: str, answer: "GetObjectOutputTypeDef") -> None:
        self._bucket = bucket
        self.key = key
        self.name = bucket.address(key)
        self.headers = answer
        self.size = int(answer.get("ContentRange", "").partition("/")[2] or answer["ContentLength"])
        self.metadata = {name.lower(): value for name, value in answer["Metadata"].items()}
        recorded = self.metadata.get(DIGEST_FIELD, "").lower()
        # It names a folder of the cache, so it must be a digest and nothing else.
        self.recorded = recorded if re.fullmatch("[0-9a-f]{64}", recorded) else None

    def trusted_digest(self, pinned: str | None) -> str:
        if digest := pinned or self.recorded:
            return digest
        raise ObjectError(
            f"{self.name} has no recorded digest, so it cannot be verified: "
            "run `gen-ci store publish`, or give its `sha256` in the matrix"
        )

    def chunks(self) -> Iterator[bytes]:
        return in_parts(self._read, self.size)

    def _read(self, start: int, end: int) -> Iterator[bytes]:
        wanted = f"bytes={start}-{end - 1}"
        with self._bucket.get(self.key, Range=wanted, IfMatch=self.headers["ETag"]) as answer:
            yield from answer["Body"].iter_chunks(BLOCK)
