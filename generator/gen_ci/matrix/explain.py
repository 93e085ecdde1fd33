"""Words pydantic's errors for someone who is editing YAML."""

from collections.abc import Iterator
from typing import Any, get_args, get_origin

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from gen_ci.findings import unknown
from gen_ci.matrix.model import Matrix
from gen_ci.matrix.reader import KeyPath, Problem
from gen_ci.matrix.values import Model

_EXPECTED = {
    "bool": "true or false",
    "dict": "a mapping",
    "finite": "a finite number",
    "float": "a number",
    "int": "a whole number",
    "list": "a list",
    "model": "a mapping",
    "string": "text",
}


def explain(error: ValidationError) -> Iterator[Problem]:
    for details in error.errors(include_url=False):
        path = details["loc"]
        if details["type"] == "extra_forbidden":
            yield Problem(path, unknown("key", str(path[-1]), _keys_at(path[:-1])), is_key=True)
        elif details["type"] == "missing":
            yield Problem(path, f"missing key {path[-1]!r}", is_key=True)
        elif path[-1:] == ("[key]",):
            yield Problem(path[:-1], _message(details), is_key=True)
        else:
            yield Problem(path, _message(details))


def _message(details: ErrorDetails) -> str:
    kind, value = details["type"], details["input"]
    if kind == "value_error":
        return str(details["ctx"]["error"])
    if kind in ("too_short", "string_too_short"):
        return "is empty"
    if kind == "literal_error":
        return f"expected {details['ctx']['expected']}, not {value!r}"
    if not (expected := _EXPECTED.get(kind.partition("_")[0])):
        return details["msg"].removeprefix("Input ")
    if isinstance(value, dict):
        quote = "; quote text that holds `: ` or starts with `{`" if expected == "text" else ""
        return f"expected {expected}, not a mapping{quote}"
    found = "a list" if isinstance(value, list) else repr(value) if value else "nothing"
    return f"expected {expected}, not {found}"


def _keys_at(path: KeyPath) -> list[str]:
    model: type[Model] = Matrix
    steps = iter(path)
    for key in steps:
        model, levels = next(_models_in(model.model_fields[str(key)].annotation))
        for _ in range(levels):
            next(steps)
    return [field.alias or name for name, field in model.model_fields.items()]


def _models_in(annotation: Any) -> Iterator[tuple[type[Model], int]]:
    """The model that a field holds, and how many names lead from the field to it."""
    if isinstance(annotation, type) and issubclass(annotation, Model):
        yield annotation, 0
    for inner in get_args(annotation):
        for model, levels in _models_in(inner):
            yield model, levels + (get_origin(annotation) is dict)
