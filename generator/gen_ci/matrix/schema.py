"""The JSON Schema of a matrix, for editors."""

import ast
import inspect
import json
from itertools import pairwise
from typing import Any, Literal, get_args, get_origin

from gen_ci.matrix.model import Matrix
from gen_ci.matrix.validation import Limits, ReadBy, ShortForm, alternatives, fields_of, unwrapped
from gen_ci.matrix.values import not_empty

Schema = dict[str, Any]

# An editor gives `ON` and `3.10` a type, and "120" none, where gen-ci reads all as text.
_SCALARS = {
    str: ["string", "number", "boolean", "null"],
    int: ["integer", "string"],
    float: ["number", "string"],
    bool: ["boolean", "string", "integer"],
}


def schema() -> Schema:
    models: dict[str, Schema] = {}
    top = _of_model(Matrix, models)
    dialect = "https://json-schema.org/draft/2020-12/schema"
    return {"$schema": dialect, **top, "patternProperties": {"^x-": {}}, "$defs": models}


def schema_text() -> str:
    return json.dumps(schema(), indent=2) + "\n"


def _of(annotation: Any, models: dict[str, Schema]) -> Schema:
    """Each model that it names is added to `models`."""
    kind, marks = unwrapped(annotation)
    kind = next((mark.written_as for mark in marks if isinstance(mark, ReadBy)), kind)
    full = _of_type(kind, models)
    for mark in marks:
        if isinstance(mark, Limits):
            limits = zip(("exclusiveMinimum", "minimum", "maximum"), mark, strict=True)
            full |= {keyword: limit for keyword, limit in limits if limit is not None}
        elif mark is not_empty and kind is not str:
            full["minItems" if "items" in full else "minProperties"] = 1
    for mark in marks:
        if isinstance(mark, ShortForm):
            short = _of(mark.written_as, models) if mark.written_as else full["items"]
            return {"anyOf": [short, full]}
    return full


def _of_type(kind: Any, models: dict[str, Schema]) -> Schema:
    outer, inner = get_origin(kind), get_args(kind)
    if members := [_of(member, models) for member in alternatives(kind)]:
        return {"anyOf": members} if members[1:] else members[0]
    if kind is Any:
        return {}
    if kind in _SCALARS:
        return {"type": _SCALARS[kind]}
    if outer is Literal:
        return {"enum": list(inner)}
    if outer is list:
        return {"type": "array", "items": _of(inner[0], models)}
    if outer is dict:
        return {"type": "object", "additionalProperties": _of(inner[1], models)}
    if kind.__name__ not in models:
        models[kind.__name__] = _of_model(kind, models)
    return {"$ref": f"#/$defs/{kind.__name__}"}


def _of_model(model: Any, models: dict[str, Schema]) -> Schema:
    fields, defaults, descriptions = fields_of(model), model._field_defaults, _docstrings(model)
    properties = {}
    for key, field in fields.items():
        properties[key] = _of(model.__annotations__[field], models)
        properties[key]["description"] = descriptions[field]
        default = defaults.get(field)
        if default not in (None, "", [], {}) and not isinstance(default, tuple):  # nor a model
            properties[key]["default"] = default
    return {
        "title": model.__name__,
        "description": inspect.getdoc(model),
        "type": "object",
        "properties": properties,
        "required": [key for key, field in fields.items() if field not in defaults],
        "additionalProperties": False,
    }


def _docstrings(model: type) -> dict[str, str]:
    """The text below each field, which Python itself does not keep."""
    definition: Any = ast.parse(inspect.getsource(model)).body[0]
    return {
        ast.unparse(field.target): " ".join(ast.literal_eval(text.value).split())
        for field, text in pairwise(definition.body)
        if isinstance(field, ast.AnnAssign) and isinstance(text, ast.Expr)
    }
