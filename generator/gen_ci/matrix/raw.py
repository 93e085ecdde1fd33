"""Steps and jobs in GitHub's own syntax, which pass through to the workflow."""

import re
from typing import Annotated, Any

from pydantic import PlainValidator

from gen_ci.findings import unknown
from gen_ci.matrix.reader import Unquoted

_COMMON_KEYS = ("name", "if", "uses", "with", "env", "continue-on-error", "timeout-minutes")
_STEP_KEYS = (*_COMMON_KEYS, "id", "run", "shell", "working-directory")
_JOB_KEYS = (
    *_COMMON_KEYS,
    *("needs", "runs-on", "steps", "permissions", "environment", "secrets", "concurrency"),
    *("outputs", "defaults", "strategy", "container", "services"),
)


def _typed(value: Any) -> Any:
    """Give GitHub its booleans, and a number only where that reads back as the text typed."""
    if isinstance(value, dict):
        return {key: _typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_typed(item) for item in value]
    if isinstance(value, Unquoted):
        if value in ("true", "True", "TRUE", "false", "False", "FALSE"):
            return value.lower() == "true"
        if re.fullmatch("0|-?[1-9][0-9]{0,14}", value):
            return int(value)
    return str(value)


def _mapping(value: Any, keys: tuple[str, ...], uses_or: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError("expected a mapping")
    if strays := [unknown("key", key, keys) for key in value if key not in keys]:
        raise ValueError("; ".join(strays))
    if ("uses" in value) == (uses_or in value):
        raise ValueError(f"give either `uses` or `{uses_or}`")
    for key in ("uses", "if", "run"):
        if key in value and not (isinstance(value[key], str) and value[key]):
            raise ValueError(f"`{key}` takes text")
    return {
        key: str(item) if key in ("uses", "run") else _typed(item) for key, item in value.items()
    }


def _step(value: Any) -> dict[str, Any]:
    return _mapping(value, _STEP_KEYS, uses_or="run")


def _job(value: Any) -> dict[str, Any]:
    job = _mapping(value, _JOB_KEYS, uses_or="steps")
    if "steps" in job:
        if not (isinstance(job["steps"], list) and job["steps"]):
            raise ValueError("`steps` takes a list of steps")
        job["steps"] = [_step(step) for step in value["steps"]]
    needs = job.get("needs", [])
    if not all(isinstance(need, str) for need in (needs if isinstance(needs, list) else [needs])):
        raise ValueError("`needs` takes names of stages and raw jobs")
    return job


RawStep = Annotated[dict[str, Any], PlainValidator(_step, json_schema_input_type=dict[str, Any])]
RawJob = Annotated[dict[str, Any], PlainValidator(_job, json_schema_input_type=dict[str, Any])]
