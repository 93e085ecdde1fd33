"""The IAM policies of the store's role."""

from collections.abc import Iterable
from typing import Any, NamedTuple

ISSUER = "token.actions.githubusercontent.com"
AUDIENCE = "sts.amazonaws.com"

Policy = dict[str, Any]


class Repository(NamedTuple):
    owner: str
    owner_id: str
    name: str
    id: str

    def subjects(self, environment: str) -> list[str]:
        """Both forms of `sub`. A wildcard for the ids would admit whoever takes the name next."""
        forms = f"{self.owner}/{self.name}", f"{self.owner}@{self.owner_id}/{self.name}@{self.id}"
        return [f"repo:{form}:environment:{environment.replace(':', '%3A')}" for form in forms]


def partition_of(role: str | None) -> str:
    return role.split(":")[1] if role else "aws"


def trust_policy(partition: str, account: str, subjects: list[str]) -> Policy:
    return _allow(
        Principal={"Federated": provider_arn(partition, account)},
        Action="sts:AssumeRoleWithWebIdentity",
        Condition={"StringEquals": {f"{ISSUER}:aud": AUDIENCE, f"{ISSUER}:sub": subjects}},
    )


def read_policy(partition: str, bucket: str, keys: Iterable[str]) -> Policy:
    objects = [f"arn:{partition}:s3:::{bucket}/{key}" for key in sorted(set(keys))]
    return _allow(Action="s3:GetObject", Resource=objects)


def provider_arn(partition: str, account: str) -> str:
    return f"arn:{partition}:iam::{account}:oidc-provider/{ISSUER}"


def _allow(**statement: object) -> Policy:
    return {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", **statement}]}
