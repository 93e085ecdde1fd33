"""The JSON Schema of a matrix, for editors."""

import ast
import inspect
import json
from itertools import pairwise
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from gen_ci.matrix.model import Matrix
from gen_ci.matrix.runner import Runner
from gen_ci.matrix.values import as_list, as_paths, as_switch, as_words, parse_bytes
from gen_ci.matrix.variants import as_values

_SCALAR = ["string", "number", "boolean", "null"]
_TEXTS = {"anyOf": [{"type": _SCALAR}, {"type": "array", "items": {"type": _SCALAR}}]}


def schema() -> dict[str, Any]:
    top = Matrix.model_json_schema(schema_generator=_AsTyped)
    return {"$schema": _AsTyped.schema_dialect, **top, "patternProperties": {"^x-": {}}}


def schema_text() -> str:
    return json.dumps(schema(), indent=2) + "\n"


class _AsTyped(GenerateJsonSchema):
    """An editor gives `ON` and `3.10` a type, and "120" none, where gen-ci reads all as text."""

    def str_schema(self, schema: Any) -> JsonSchemaValue:
        return {"type": _SCALAR}

    def int_schema(self, schema: Any) -> JsonSchemaValue:
        return super().int_schema(schema) | {"type": ["integer", "string"]}

    def float_schema(self, schema: Any) -> JsonSchemaValue:
        return super().float_schema(schema) | {"type": ["number", "string"]}

    def bool_schema(self, schema: Any) -> JsonSchemaValue:
        return {"type": ["boolean", "string", "integer"]}

    def nullable_schema(self, schema: Any) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])  # None only ever stands for "left out"

    def default_schema(self, schema: Any) -> JsonSchemaValue:
        result = super().default_schema(schema)
        if result.get("default") in (None, "", [], {}) and "default" in result:
            del result["default"]
        return result

    def function_before_schema(self, schema: Any) -> JsonSchemaValue:
        full, convert = self.generate_inner(schema["schema"]), schema["function"]["function"]
        if convert is parse_bytes:
            return full
        if convert is as_switch:
            return {"anyOf": [{"enum": [True, False, "true", "false"]}, full]}
        if convert in (as_list, as_paths, as_words):
            return {"anyOf": [full["items"], full]}
        takes_list = convert is as_values or Runner.__name__ in full.get("$ref", "")
        return {"anyOf": [_TEXTS if takes_list else {"type": _SCALAR}, full]}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def model_schema(self, schema: Any) -> JsonSchemaValue:
        result = super().model_schema(schema)
        for key, description in _docstrings(schema["cls"]).items():
            key = schema["cls"].model_fields[key].alias or key
            result["properties"][key]["description"] = description
        return result

    def sort(self, value: JsonSchemaValue, parent_key: str | None = None) -> JsonSchemaValue:
        return value


def _docstrings(model: type) -> dict[str, str]:
    """pydantic can collect these itself, but then parses the source at the start of every run."""
    definition: Any = ast.parse(inspect.getsource(model)).body[0]
    return {
        ast.unparse(field.target): " ".join(ast.literal_eval(text.value).split())
        for field, text in pairwise(definition.body)
        if isinstance(field, ast.AnnAssign) and isinstance(text, ast.Expr)
    }
