"""Writes a kernel list of the generic kernels that the backend's own list leaves out.

Such a kernel serves an operator that the backend declares in Python, and has that operator's name:
`f.per_tensor_out` is `f_per_tensor_out`. A wrong match does not link.
"""

import argparse
import ast
import json
import re
from collections.abc import Iterator
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backend", type=Path, help="the checkout's backends/cadence")
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    backend = arguments.backend

    own = (backend / "aot/functions.yaml").read_text("utf-8")
    listed = set(re.findall(r"(?m)^[^#\n]*\bcadence::([\w.]+)\(", own))
    sources = (file.read_text("utf-8") for file in backend.glob("generic/operators/*.cpp"))
    functions = {name for text in sources for name in re.findall(r"\b(\w+_out)\(", text)}
    entries = []
    for schema in _schemas(backend / "aot/ops_registrations.py"):
        operator = schema.partition("(")[0]
        function = operator.replace(".", "_")
        if function in functions and operator not in listed:
            entries.append(
                f"- func: {json.dumps(f'cadence::{schema}')}\n"
                f"  kernels: [{{arg_meta: null, kernel_name: 'impl::generic::{function}'}}]"
            )
    arguments.output.write_text("\n".join(entries) or "[]", "utf-8")


def _schemas(registrations: Path) -> Iterator[str]:
    """Importing the file would need all that exporting needs."""
    for node in ast.walk(ast.parse(registrations.read_bytes())):
        match node:
            case ast.Call(ast.Attribute(attr="define"), [ast.Constant(str(schema)), *_]):
                # Torch takes any spacing. The code generator does not.
                yield " ".join(schema.split()).replace("Tensor (", "Tensor(").replace(" = ", "=")


if __name__ == "__main__":
    main()
