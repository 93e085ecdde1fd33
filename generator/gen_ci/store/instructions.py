"""The role's two policies for one repository, and the commands that put them in place."""

import hashlib
import json
import re
import shlex
from typing import NamedTuple
from urllib.parse import quote

from gen_ci.errors import InputError
from gen_ci.pipeline.project import Project
from gen_ci.store import policy
from gen_ci.store.inventory import objects_of, store_of
from gen_ci.store.policy import Policy, Repository
from gen_ci.store.settings import read_settings


class Instructions(NamedTuple):
    trust: Policy
    read: Policy
    script: str
    unknown: list[str]  # each stands in the policies as ${NAME}; the script looks them up


def instructions(project: Project, repository: str | None, *, for_script: bool) -> Instructions:
    store = store_of(project)
    names, values = store.variables, read_settings(store.variables)
    repo = _repository(repository or str(project.matrix.repository))
    slug = f"{repo.owner}/{repo.name}"
    partition = policy.partition_of(values.role, values.region)
    audience = policy.audience_in(partition)
    if for_script and not (values.role or values.region):
        partition, audience = "${PARTITION}", "${AUDIENCE}"
    account = (values.role and values.role.split(":")[4]) or "${ACCOUNT}"
    # The role gets a name of its own. If the script took the role that the variable names, it
    # would replace a trust policy that others may rely on.
    role_name = _role_name(repo)
    role = f"arn:{partition}:iam::{account}:role/{role_name}"
    bucket, region = values.bucket or "${BUCKET}", values.region or "${REGION}"
    trust = policy.trust_policy(partition, audience, account, repo.subjects(store.environment))
    read = policy.read_policy(partition, bucket, objects_of(project))

    lookups = {
        "BUCKET": f"${{{names.bucket}:?set it to the name of your bucket}}",
        "REGION": f"${{{names.region}:?set it to the region of your bucket}}",
        "PARTITION": "$(aws sts get-caller-identity --query Arn --output text)\n"
        'PARTITION=$(echo "$PARTITION" | cut -d: -f2)',
        "AUDIENCE": f"{policy.AUDIENCE}\n"
        f'[ "$PARTITION" != {policy.CHINA} ] || AUDIENCE={policy.audience_in(policy.CHINA)}',
        "ACCOUNT": "$(aws sts get-caller-identity --query Account --output text)",
        "OWNER_ID": f"$(gh api repos/{slug} --jq .owner.id)",
        "REPOSITORY_ID": f"$(gh api repos/{slug} --jq .id)",
    }

    def word(text: str) -> str:
        """Quoted for a shell, except that the shell expands each ${NAME} that is still unknown."""
        parts = re.split(rf"(\$\{{(?:{'|'.join(lookups)})\}})", text)
        return "".join(
            f'"{part}"' if number % 2 else part and shlex.quote(part)
            for number, part in enumerate(parts)
        )

    environment = f"repos/{slug}/environments/{quote(store.environment, safe='')}"
    steps = f"""\
# Who may assume the role: this environment's jobs, under either form of GitHub's subject.
TRUST_POLICY={word(json.dumps(trust, indent=2))}

# What the role may do: read the archives of the enabled cores, and have S3 decrypt them.
READ_POLICY={word(json.dumps(read, indent=2))}

# 1. Let the account trust GitHub's tokens.
PROVIDER={word(policy.provider_arn(partition, account))}
if aws iam get-open-id-connect-provider --open-id-connect-provider-arn "$PROVIDER" \\
  >/dev/null 2>&1; then
  aws iam add-client-id-to-open-id-connect-provider --open-id-connect-provider-arn "$PROVIDER" \\
    --client-id {word(audience)}
else
  aws iam create-open-id-connect-provider --url https://{policy.ISSUER} \\
    --client-id-list {word(audience)}
fi

# 2. Make this repository's role, or bring it up to date.
ROLE={word(role_name)}
if aws iam get-role --role-name "$ROLE" >/dev/null 2>&1; then
  aws iam update-assume-role-policy --role-name "$ROLE" --policy-document "$TRUST_POLICY"
else
  aws iam create-role --role-name "$ROLE" --assume-role-policy-document "$TRUST_POLICY"
fi
aws iam put-role-policy --role-name "$ROLE" --policy-name gen-ci --policy-document "$READ_POLICY"

# 3. Make the environment, unless it is there with rules of its own.
ENVIRONMENT={word(environment)}
gh api --silent "$ENVIRONMENT" 2>/dev/null || gh api --silent --method PUT "$ENVIRONMENT"

# 4. Set the variables on the repository: a job's `if` cannot see an environment's.
gh variable set {names.role} --repo {slug} --body {word(role)}
gh variable set {names.region} --repo {slug} --body {word(region)}
gh variable set {names.bucket} --repo {slug} --body {word(bucket)}

# 5. Keep the old version of any archive that is replaced or deleted.
aws s3api put-bucket-versioning --bucket {word(bucket)} --versioning-configuration Status=Enabled
"""
    head = [
        f"# Lets the licensed jobs of {slug} read the store. Read it, then run it with sh.",
        "set -eu",
        *(f"{name}={lookup}" for name, lookup in lookups.items() if f"${{{name}}}" in steps),
    ]
    unknown = [name for name in lookups if f"${{{name}}}" in json.dumps([trust, read])]
    return Instructions(trust, read, "\n".join([*head, "", steps]), unknown)


def _role_name(repo: Repository) -> str:
    """IAM takes 64 characters. A digest keeps long names that start alike from sharing a role."""
    name = f"gen-ci-{repo.owner}-{repo.name}"
    return (
        name if len(name) <= 64 else f"{name[:55]}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"
    )


def _repository(text: str) -> Repository:
    match = re.fullmatch(r"([\w-]+)(?:@(\d+))?/([\w.-]+)(?:@(\d+))?", text, re.ASCII)
    if not match:
        raise InputError(f"--repository: expected OWNER/NAME or OWNER@ID/NAME@ID, not {text!r}")
    return Repository(match[1], match[2] or "${OWNER_ID}", match[3], match[4] or "${REPOSITORY_ID}")
