"""The IAM policies of the store's role."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from gen_ci.errors import InputError

Policy = dict[str, Any]

ISSUER = "token.actions.githubusercontent.com"
AUDIENCE = "sts.amazonaws.com"
CHINA = "aws-cn"
PARTITIONS = {"cn-": CHINA, "us-gov-": "aws-us-gov"}  # by the start of a region's name
SESSION_LIMIT = 2048  # characters
# KMS knows S3 under this name in every partition, China's included.
_THROUGH_S3: Policy = {"kms:ViaService": "s3.*.amazonaws.com"}


class Repository(NamedTuple):
    owner: str
    owner_id: str
    name: str
    id: str

    def subjects(self, environment: str) -> list[str]:
        """Both forms of `sub`. A wildcard for the ids would admit whoever takes the name next."""
        forms = f"{self.owner}/{self.name}", f"{self.owner}@{self.owner_id}/{self.name}@{self.id}"
        return [f"repo:{form}:environment:{environment.replace(':', '%3A')}" for form in forms]


def partition_of(role: str | None, region: str | None = None) -> str:
    if role:
        return role.split(":")[1]
    fitting = (name for start, name in PARTITIONS.items() if (region or "").startswith(start))
    return next(fitting, "aws")


def audience_in(partition: str) -> str:
    return f"{AUDIENCE}.cn" if partition == CHINA else AUDIENCE


def trust_policy(partition: str, audience: str, account: str, subjects: list[str]) -> Policy:
    return _allow(
        {
            "Principal": {"Federated": provider_arn(partition, account)},
            "Action": "sts:AssumeRoleWithWebIdentity",
            "Condition": {"StringEquals": {f"{ISSUER}:aud": audience, f"{ISSUER}:sub": subjects}},
        }
    )


def read_policy(partition: str, bucket: str, keys: Iterable[str]) -> Policy:
    """It names no KMS key, so it serves whichever one a bucket has, now or later."""
    # The context is the bucket where it uses a bucket key, and otherwise the object.
    contexts = [f"arn:{partition}:s3:::{bucket}{below}" for below in ("", "/*")]
    likes = _THROUGH_S3 | {"kms:EncryptionContext:aws:s3:arn": contexts}
    return _reading(partition, bucket, keys, likes)


def session_policy(partition: str, bucket: str, keys: Iterable[str]) -> str:
    """What narrows the role to one core's objects, as the text that STS takes."""
    text = json.dumps(_reading(partition, bucket, keys, _THROUGH_S3), separators=(",", ":"))
    if len(text) > SESSION_LIMIT:
        raise InputError(
            f"the keys of this core's archives make a session policy of {len(text)} characters, "
            f"and STS takes {SESSION_LIMIT}: use fewer archives or shorter keys"
        )
    return text


def provider_arn(partition: str, account: str) -> str:
    return f"arn:{partition}:iam::{account}:oidc-provider/{ISSUER}"


def _reading(partition: str, bucket: str, keys: Iterable[str], decrypt_if: Policy) -> Policy:
    objects = [f"arn:{partition}:s3:::{bucket}/{key}" for key in sorted(set(keys))]
    return _allow(
        {"Action": "s3:GetObject", "Resource": objects},
        {"Action": "kms:Decrypt", "Resource": "*", "Condition": {"StringLike": decrypt_if}},
    )


def _allow(*statements: Policy) -> Policy:
    return {
        "Version": "2012-10-17",
        "Statement": [{"Effect": "Allow", **each} for each in statements],
    }
