"""Prints docs/keys.md from the models: .venv/bin/python scripts/key_reference.py > docs/keys.md"""

import json

from gen_ci.matrix.schema import schema

INTRODUCTION = """\
# Keys

Generated from the models by `scripts/key_reference.py`. Keys in **bold** are required.
[The matrix](matrix.md) explains values, paths and limits.
"""
WORDS = {"integer": "integer", "number": "number", "boolean": "true or false", "string": "text"}


def kind(spec):
    if "$ref" in spec:
        name = spec["$ref"].rpartition("/")[2]
        return f"[{name}](#{name.lower()})"
    if "anyOf" in spec:
        short, full = spec["anyOf"]
        return f"{kind(short)}, or {'a list' if 'items' in full else kind(full)}"
    if True in spec.get("enum", ()):
        return WORDS["boolean"]
    if "enum" in spec:
        return " or ".join(f"`{value}`" for value in spec["enum"])
    if spec["type"] == "array":
        return f"list of {kind(spec['items'])}"
    if spec["type"] == "object":
        values = spec["additionalProperties"] or True
        return "GitHub's syntax" if values is True else f"name: {kind(values)}"
    return WORDS[spec["type"][0]]


def section(title, model):
    lines = [f"## {title}", "", " ".join(model["description"].split()), ""]
    lines += ["| Key | Value | Meaning |", "|---|---|---|"]
    for key, spec in model["properties"].items():
        name = f"**`{key}`**" if key in model.get("required", ()) else f"`{key}`"
        meaning = spec["description"]
        if (default := spec.get("default")) is not None:
            meaning += (
                f" Default: `{default if isinstance(default, str) else json.dumps(default)}`."
            )
        lines.append(f"| {name} | {kind(spec)} | {meaning} |")
    return "\n".join(lines) + "\n"


top = schema()
sections = [section(name, model) for name, model in sorted(top["$defs"].items())]
print(INTRODUCTION, section("Top level", top), *sections, sep="\n", end="")
