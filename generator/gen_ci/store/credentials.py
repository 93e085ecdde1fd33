"""A job's way into the store: GitHub's ID token, exchanged for a short and narrow session."""

import base64
import json
import os
from typing import TYPE_CHECKING

from botocore.exceptions import ClientError

from gen_ci.archives import web
from gen_ci.archives.retry import TransientError, retrying
from gen_ci.errors import SurroundingsError
from gen_ci.store import aws
from gen_ci.store.policy import audience_in, partition_of
from gen_ci.system.environment import setting

if TYPE_CHECKING:
    from mypy_boto3_sts import STSClient
    from mypy_boto3_sts.type_defs import CredentialsTypeDef

SESSION_SECONDS = 900  # the shortest that STS grants
_CURED_BY_A_NEW_TOKEN = {"ExpiredTokenException", "IDPCommunicationError", "InvalidIdentityToken"}
_NOT_ABOUT_TRUST = {"MalformedPolicyDocument", "PackedPolicyTooLarge", "RegionDisabledException"}


def assume_role(sts: "STSClient", role: str, variable: str, policy: str) -> "CredentialsTypeDef":
    """Credentials that allow what both the role and `policy` do. `variable` holds the role."""
    audience = audience_in(partition_of(role))
    purpose = f"assume the role in {variable}"

    def attempt() -> "CredentialsTypeDef":
        token = _id_token(audience)
        with aws.explained(purpose):
            try:
                return sts.assume_role_with_web_identity(
                    RoleArn=role,
                    RoleSessionName=f"gen-ci-{os.environ.get('GITHUB_RUN_ID', 'job')}",
                    WebIdentityToken=token,
                    DurationSeconds=SESSION_SECONDS,
                    Policy=policy,
                )["Credentials"]
            except ClientError as error:
                if aws.is_retryable(error) or aws.code(error) in _NOT_ABOUT_TRUST:
                    raise
                raise _trust_error(purpose, error, token, audience) from None

    return retrying(attempt)


def _trust_error(purpose: str, error: ClientError, token: str, audience: str) -> SurroundingsError:
    kind = TransientError if aws.code(error) in _CURED_BY_A_NEW_TOKEN else SurroundingsError
    return kind(
        f"cannot {purpose}: its trust policy must allow the subject\n"
        f"  {_subject(token)} and the audience {audience};\n"
        "  `gen-ci store policy` prints one that does\n"
        f"  STS said {aws.summary(error).replace(token, '***')}"
    )


def _id_token(audience: str) -> str:
    url = setting("ACTIONS_ID_TOKEN_REQUEST_URL")
    bearer = setting("ACTIONS_ID_TOKEN_REQUEST_TOKEN")
    if not (url and bearer):
        raise SurroundingsError(
            "this job has no ID token, so it cannot reach the store: it needs the permission "
            "`id-token: write`, which pull requests from forks and Dependabot never get"
        )
    with web.get(
        f"{url}&audience={audience}", "get an ID token", authorization=f"Bearer {bearer}"
    ) as response:
        match json.load(response):
            case {"value": str(token)}:
                return token
    raise SurroundingsError("cannot get an ID token: GitHub's answer holds none")


def _subject(token: str) -> str:
    """The token's subject, unverified. It only goes into a message; STS checks the signature."""
    try:
        return str(json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))["sub"])
    except (ValueError, LookupError, TypeError):
        return "of this job"
