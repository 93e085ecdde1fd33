"""Steps and jobs in GitHub's own syntax.

A matrix's raw steps and jobs are read into these types, and so is every finished workflow.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, NamedTuple, Self

from pydantic import PlainValidator

from gen_ci.findings import unknown
from gen_ci.matrix.permissions import checked_permissions
from gen_ci.matrix.reader import Unquoted

# GitHub takes an expression in place of almost any value, so few fields have a narrower type.
Value = str | bool | int | list[Any] | dict[str, Any]

HANDOVERS = ("artifacts", "reports")  # gen-ci's own steps, which give a raw job a stage's files


class Step(NamedTuple):
    """One step of a job. A field is None where the step lacks that key."""

    name: Value | None = None
    id: Value | None = None
    condition: Value | None = None  # `if`
    uses: str | None = None  # the action; a step has either this or `run`
    inputs: Value | None = None  # `with`
    run: str | None = None
    shell: Value | None = None
    working_directory: Value | None = None
    env: Value | None = None
    continue_on_error: Value | None = None
    timeout_minutes: Value | None = None
    other: Mapping[str, Value] = {}  # keys that gen-ci does not know, which a template may write

    @classmethod
    def from_mapping(cls, mapping: Mapping[str, Any]) -> Self:
        return cls(**_fields(mapping, _STEP_FIELDS))

    def as_mapping(self) -> dict[str, Any]:
        return _keys(self, _STEP_FIELDS)

    def texts(self) -> Iterator[str]:
        """Every text in it, however deeply nested."""
        return _texts(self)

    @property
    def handover(self) -> tuple[str, str] | None:
        """("artifacts", "build") for a raw job's step `artifacts: build`."""
        return next(((key, str(self.other[key])) for key in HANDOVERS if key in self.other), None)

    def input(self, name: str) -> Value | None:
        return self.inputs.get(name) if isinstance(self.inputs, dict) else None


class WorkflowJob(NamedTuple):
    """One job of a workflow. A field is None, or empty, where the job lacks that key."""

    name: Value | None = None
    needs: tuple[str, ...] = ()  # in a matrix, stages and raw jobs; in a workflow, job ids
    condition: Value | None = None  # `if`
    uses: str | None = None  # the workflow that it calls; a job has either this or `steps`
    environment: Value | None = None  # the deployment environment, which guards secrets and roles
    permissions: Value | None = None  # of its token; `id-token: write` lets it assume a role
    inputs: Value | None = None  # `with`, for the workflow that it calls
    secrets: Value | None = None  # likewise
    runs_on: Value | None = None
    timeout_minutes: Value | None = None
    continue_on_error: Value | None = None
    concurrency: Value | None = None
    strategy: Value | None = None
    container: Value | None = None
    services: Value | None = None
    defaults: Value | None = None
    env: Value | None = None
    outputs: Value | None = None
    steps: tuple[Step, ...] = ()
    other: Mapping[str, Value] = {}  # keys that gen-ci does not know, which a template may write

    @classmethod
    def from_mapping(cls, mapping: Mapping[str, Any]) -> Self:
        fields = _fields(mapping, _JOB_FIELDS)
        needs, steps = fields.pop("needs", []), fields.pop("steps", [])
        needs = needs if isinstance(needs, list) else [needs]
        if not all(isinstance(need, str) for need in needs):
            raise ValueError("`needs` takes names of stages and raw jobs")
        if not (isinstance(steps, list) and all(isinstance(step, dict) for step in steps)):
            raise ValueError("its `steps` must be a list of mappings")
        return cls(**fields, needs=tuple(needs), steps=tuple(map(Step.from_mapping, steps)))

    def as_mapping(self) -> dict[str, Any]:
        steps = {"steps": [step.as_mapping() for step in self.steps]} if self.steps else {}
        return _keys(self, _JOB_FIELDS) | steps

    def texts(self) -> Iterator[str]:
        """Every text in it and in its steps, however deeply nested."""
        return _texts(self)


def _field_of_each_key(fields: tuple[str, ...]) -> dict[str, str]:
    keywords = {"condition": "if", "inputs": "with"}  # which Python reserves
    return {
        keywords.get(field, field.replace("_", "-")): field for field in fields if field != "other"
    }


_STEP_FIELDS = _field_of_each_key(Step._fields)
_JOB_FIELDS = _field_of_each_key(WorkflowJob._fields)


def _fields(mapping: Mapping[str, Any], known: dict[str, str]) -> dict[str, Any]:
    fields: dict[str, Any] = {"other": {}}
    for key, value in mapping.items():
        if key not in known:
            fields["other"][key] = value
        elif key in ("uses", "run") and not isinstance(value, str):
            raise ValueError(f"`{key}` takes text")
        else:
            fields[known[key]] = value
    return fields


def _keys(item: Step | WorkflowJob, known: dict[str, str]) -> dict[str, Any]:
    values = {key: getattr(item, field) for key, field in known.items()}
    return {key: value for key, value in values.items() if value not in (None, ())} | {**item.other}


def _texts(values: Any) -> Iterator[str]:
    for value in values.values() if isinstance(values, dict) else values:
        if isinstance(value, str):
            yield value
        elif value and not isinstance(value, int):
            yield from _texts(value)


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


# The keys that GitHub refuses beside each of these.
_STEP_CLASHES = {"uses": ("shell", "working-directory"), "run": ("with",)}
_JOB_CLASHES = {
    "uses": (
        *("runs-on", "timeout-minutes", "continue-on-error", "environment", "container"),
        *("services", "defaults", "env", "outputs"),
    ),
    "steps": ("with", "secrets"),
}


def _checked(
    value: Any, keys: Mapping[str, str], clashes: Mapping[str, tuple[str, ...]]
) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError("expected a mapping")
    if strays := [unknown("key", key, keys) for key in value if key not in keys]:
        raise ValueError("; ".join(strays))
    kinds = [kind for kind in clashes if kind in value]
    if len(kinds) != 1:
        raise ValueError("give either `{}` or `{}`".format(*clashes))
    if strays := [key for key in clashes[kinds[0]] if key in value]:
        raise ValueError(f"GitHub takes no `{strays[0]}` beside `{kinds[0]}`")
    if isinstance(permissions := value.get("permissions", {}), dict):
        checked_permissions(permissions)
    elif permissions not in ("read-all", "write-all"):
        raise ValueError("`permissions` takes a mapping, read-all or write-all")
    for key in ("uses", "if", "run"):
        if key in value and not (isinstance(value[key], str) and value[key]):
            raise ValueError(f"`{key}` takes text")
    return {
        key: str(item) if key in ("uses", "run") else _typed(item) for key, item in value.items()
    }


def _raw_step(value: Any) -> Step:
    return Step.from_mapping(_checked(value, _STEP_FIELDS, _STEP_CLASHES))


def _step_of_a_raw_job(value: Any) -> Step:
    if not (isinstance(value, dict) and (keys := [key for key in HANDOVERS if key in value])):
        return _raw_step(value)
    if len(value) > 1 or not isinstance(value[keys[0]], str):
        raise ValueError(f"the step `{keys[0]}` takes the name of one stage, and no other key")
    return Step(other={keys[0]: str(value[keys[0]])})


def _raw_job(value: Any) -> WorkflowJob:
    job = _checked(value, _JOB_FIELDS, _JOB_CLASHES)
    if "steps" not in job:
        return WorkflowJob.from_mapping(job)
    if not (isinstance(job.pop("steps"), list) and value["steps"]):
        raise ValueError("`steps` takes a list of steps")
    steps = tuple(map(_step_of_a_raw_job, value["steps"]))
    return WorkflowJob.from_mapping(job)._replace(steps=steps)


RawStep = Annotated[Step, PlainValidator(_raw_step, json_schema_input_type=dict[str, Any])]
RawJob = Annotated[WorkflowJob, PlainValidator(_raw_job, json_schema_input_type=dict[str, Any])]
