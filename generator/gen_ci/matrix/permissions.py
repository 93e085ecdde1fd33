"""What a job's token may be allowed to do."""

from typing import Annotated, Any

from pydantic import AfterValidator

from gen_ci.findings import unknown

_READ_OR_WRITE = """actions artifact-metadata attestations checks code-quality contents deployments
    discussions issues packages pages pull-requests repository-projects security-events statuses"""
_LEVELS = dict.fromkeys(_READ_OR_WRITE.split(), ("read", "write", "none")) | {
    "id-token": ("write", "none"),
    "models": ("read", "none"),
    "vulnerability-alerts": ("read", "none"),
}


def checked_permissions(permissions: dict[str, Any]) -> dict[str, Any]:
    for scope, level in permissions.items():
        if scope not in _LEVELS:
            raise ValueError(unknown("permission", scope, _LEVELS))
        if level not in _LEVELS[scope]:
            raise ValueError(f"`{scope}` takes {' or '.join(_LEVELS[scope])}, not {level!r}")
    return permissions


Permissions = Annotated[dict[str, str], AfterValidator(checked_permissions)]
