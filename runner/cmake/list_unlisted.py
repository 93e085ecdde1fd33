"""Writes a kernel list of the generic kernels that the backend's own list leaves out.

Such a kernel serves an operator that the backend declares in Python, and has that operator's name:
`f.per_tensor_out` is `f_per_tensor_out`. A wrong match does not link. The list also gets the
entries of stand_ins.yaml.
"""

import argparse
import ast
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backend", type=Path, help="the checkout's backends/cadence")
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    backend = arguments.backend

    listed = {_operator(entry) for entry in _read(backend / "aot/functions.yaml")}
    entries = [*_generic_entries(backend), *_read(Path(__file__).with_name("stand_ins.yaml"))]
    unlisted = [entry for entry in entries if _operator(entry) not in listed]
    arguments.output.write_text(yaml.safe_dump(unlisted), "utf-8")


def _read(kernel_list: Path) -> Any:
    return yaml.safe_load(kernel_list.read_bytes())


def _operator(entry: dict[str, Any]) -> str:
    return str(entry.get("op") or entry["func"]).partition("(")[0].removeprefix("aten::")


def _generic_entries(backend: Path) -> Iterator[dict[str, Any]]:
    sources = (file.read_text("utf-8") for file in backend.glob("generic/operators/*.cpp"))
    functions = {name for text in sources for name in re.findall(r"\b(\w+_out)\s*\(", text)}
    for schema in _schemas(backend / "aot/ops_registrations.py"):
        if (function := schema.partition("(")[0].replace(".", "_")) in functions:
            kernel = {"arg_meta": None, "kernel_name": f"impl::generic::{function}"}
            yield {"func": f"cadence::{schema}", "kernels": [kernel]}


def _schemas(registrations: Path) -> Iterator[str]:
    """Importing the file would need all that exporting needs."""
    for node in ast.walk(ast.parse(registrations.read_bytes())):
        match node:
            case ast.Call(ast.Attribute(attr="define"), [ast.Constant(str(schema)), *_]):
                # Torch takes any spacing. The code generator does not.
                yield " ".join(schema.split()).replace("Tensor (", "Tensor(").replace(" = ", "=")


if __name__ == "__main__":
    main()
