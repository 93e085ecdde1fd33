"""What gen-ci reads from its environment, and what it keeps from its children."""

import os
from collections.abc import Mapping

from gen_ci.errors import SurroundingsError

GIT_TOKEN = "GEN_CI_GIT_TOKEN"  # for the submodules of a base commit

_CREDENTIALS = (
    GIT_TOKEN,
    "ACTIONS_ID_TOKEN_",
    "ACTIONS_RUNTIME_TOKEN",
    "AWS_",
    "AZURE_CLIENT_",
    "AZURE_FEDERATED_",
    "GOOGLE_APPLICATION_CREDENTIALS",
)
_GUARD = "AWS_EC2_METADATA_DISABLED"  # dropping it would hand a child the machine's own identity


def without_credentials(environment: Mapping[str, str]) -> dict[str, str]:
    """A child's environment: no cloud credentials, and no way to ask for an ID token."""
    return {
        name: value
        for name, value in environment.items()
        if name == _GUARD or not name.startswith(_CREDENTIALS)
    }


def in_actions() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def runner_temp() -> str | None:
    """In a job, the folder that the runner empties when the job ends."""
    return setting("RUNNER_TEMP") if in_actions() else None


def setting(name: str | None) -> str | None:
    """A CI variable or secret. GitHub passes one that is not set as empty text."""
    return (name and os.environ.get(name, "").strip()) or None


def required(name: str, meaning: str) -> str:
    if value := setting(name):
        return value
    raise SurroundingsError(f"{name} is not set: it must hold {meaning}")
