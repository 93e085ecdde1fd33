"""Checks each expression of a job against what GitHub allows in the key that holds it."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from gen_ci.findings import unknown
from gen_ci.matrix import expressions
from gen_ci.matrix.expressions import CONTEXTS, CONTEXTS_OF_A_RUNNING_JOB, STATUS_FUNCTIONS
from gen_ci.matrix.model import Matrix
from gen_ci.matrix.raw import Step, WorkflowJob
from gen_ci.matrix.reader import KeyPath, Problem

_BEFORE_THE_MATRIX = ("github", "inputs", "vars", "needs")
_EVERY_CONTEXT = (*CONTEXTS, *CONTEXTS_OF_A_RUNNING_JOB)
_BUT_SECRETS = tuple(name for name in _EVERY_CONTEXT if name != "secrets")
_IN_A_CONTAINER = {
    "": CONTEXTS,
    "credentials": (*CONTEXTS, "env", "secrets"),
    "env": (*CONTEXTS, "env", "secrets", "job", "runner"),
}
# What each key may use. The entry "" is for the keys that are not listed.
_IN_A_STEP = {
    "": (*_EVERY_CONTEXT, "hashfiles"),
    "if": (*_BUT_SECRETS, "hashfiles", *STATUS_FUNCTIONS),
    **dict.fromkeys(("id", "uses", "shell"), ()),
}
_IN_A_JOB = {
    "": CONTEXTS,
    "if": (*_BEFORE_THE_MATRIX, *STATUS_FUNCTIONS),
    "strategy": _BEFORE_THE_MATRIX,
    "env": (*CONTEXTS, "secrets"),
    "secrets": (*CONTEXTS, "secrets"),
    "defaults": (*CONTEXTS, "env"),
    "outputs": _EVERY_CONTEXT,
    "environment": {"": CONTEXTS, "url": _BUT_SECRETS},
    "container": _IN_A_CONTAINER,
    "services": {"": _IN_A_CONTAINER},
    "steps": {"": _IN_A_STEP},
    **dict.fromkeys(("needs", "uses", "permissions"), ()),
}


def matrix_problems(matrix: Matrix) -> Iterator[Problem]:
    inputs = tuple(matrix.triggers.inputs)
    for name, stage in matrix.stages.items():
        yield from _walk({"env": stage.env}, _IN_A_JOB, ("stages", name), inputs)
        if stage.condition is not None:
            yield from _stage_condition(stage.condition, ("stages", name, "if"), inputs)
        for key, steps in (("before", stage.before), ("after", stage.after)):
            mappings = list(map(Step.as_mapping, steps))
            yield from _walk(mappings, _IN_A_JOB["steps"], ("stages", name, key), inputs)
    for name, job in matrix.jobs.items():
        yield from job_problems(matrix, job, ("jobs", name))


def _stage_condition(text: str, place: KeyPath, inputs: tuple[str, ...]) -> Iterator[Problem]:
    if fault := _fault(text, (*_BEFORE_THE_MATRIX, *STATUS_FUNCTIONS), inputs):
        yield Problem(place, fault)
    elif _fault(text, _BEFORE_THE_MATRIX, inputs):
        message = "a stage runs only if its needs have passed; a raw job can use a status function"
        yield Problem(place, message)


def job_problems(matrix: Matrix, job: WorkflowJob, place: KeyPath) -> Iterator[Problem]:
    return _walk(job.as_mapping(), _IN_A_JOB, place, tuple(matrix.triggers.inputs))


def _walk(value: Any, rules: Any, place: KeyPath, inputs: tuple[str, ...]) -> Iterator[Problem]:
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            inner = rules.get(key, rules[""]) if isinstance(rules, dict) else rules
            yield from _walk(item, inner, (*place, key), inputs)
    elif isinstance(value, str):
        while isinstance(rules, dict):
            rules = rules[""]
        is_condition = STATUS_FUNCTIONS[0] in rules
        if (is_condition or "${{" in value) and (fault := _fault(value, rules, inputs)):
            yield Problem(place, fault)


@cache
def _fault(text: str, available: tuple[str, ...], inputs: tuple[str, ...]) -> str | None:
    if not available:
        return "this key takes no `${{ }}` expression"
    found = expressions.EMBEDDED.findall(text)
    if found and STATUS_FUNCTIONS[0] in available and expressions.EMBEDDED.sub("", text, 1).strip():
        return "text beside `${{ }}` makes a condition always true: write one expression"
    for expression, end in found or [(text, "}}")]:  # a condition needs no `${{ }}`
        if not end:
            return "`${{` opens an expression that is never closed"
        try:
            expressions.parse(expression, available)
        except ValueError as error:
            return str(error)
        for use in expressions.INPUT.finditer(expression):
            name = use["name"] or use["quoted"]
            if name and name.lower() not in map(str.lower, inputs):  # GitHub ignores their case
                return f"{unknown('input', name, inputs)}; declare it under `triggers.inputs`"
    return None
