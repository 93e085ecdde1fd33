"""Reads a family's functions*.yaml: which C++ function serves each operator."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from gen_ci.errors import InputError, InvalidFileError
from gen_ci.executorch.files import shown
from gen_ci.executorch.rules import Rule
from gen_ci.findings import Finding
from gen_ci.matrix import reader

# The runtime registers these itself, in kernels/prim_ops.
_PRIMITIVES = ("aten::_local_scalar_dense", "aten::sym_numel", "aten::sym_size.int")
_PRIMITIVE_NAMESPACE = "executorch_prim::"

_MAX_NAMESPACES = 3  # the limit of ExecuTorch's code generator


class Kernel(NamedTuple):
    name: str  # as the list spells it
    line: int

    @property
    def function(self) -> str:
        """The function that the generated code calls: `a::b::f` means `a::b::native::f`."""
        namespace, _, name = self.name.rpartition("::")
        return f"{namespace or 'at'}::native::{name}"


class KernelList(NamedTuple):
    file: str
    operators: dict[str, int]  # each one's line
    kernels: list[Kernel]
    findings: list[Finding]

    def registers(self, operator: str) -> bool:
        is_primitive = operator in _PRIMITIVES or operator.startswith(_PRIMITIVE_NAMESPACE)
        return is_primitive or operator in self.operators


class _MalformedError(Exception):
    """What is wrong with one entry."""


def read_kernel_list(path: Path) -> KernelList:
    """Whatever is wrong with the file is among the result's findings."""
    listed = KernelList(shown(path), {}, [], [])
    try:
        document = reader.read(Path(listed.file))
    except InvalidFileError as error:
        return listed._replace(findings=_as_malformed(error.findings))
    except InputError as error:
        return listed._replace(findings=[Rule.UNREADABLE.finding(str(error), listed.file)])
    listed.findings.extend(_as_malformed(document.duplicates))
    if not isinstance(document.data, reader.Sequence):
        message = "expected a list of `- op:` and `- func:` entries"
        return listed._replace(findings=[Rule.MALFORMED_LIST.finding(message, listed.file, 1)])
    for index, entry in enumerate(document.data):
        line = document.data.marks[index].line + 1
        try:
            _add(listed, entry, line)
        except _MalformedError as error:
            listed.findings.append(Rule.MALFORMED_LIST.finding(str(error), listed.file, line))
    return listed


def _as_malformed(findings: tuple[Finding, ...]) -> list[Finding]:
    return [Rule.MALFORMED_LIST.adopt(finding) for finding in findings]


def _add(listed: KernelList, entry: Any, line: int) -> None:
    operator = _operator(entry)
    if operator in listed.operators:
        message = f"{operator} is listed twice (first on line {listed.operators[operator]})"
        listed.findings.append(Rule.DUPLICATE_OPERATOR.finding(message, listed.file, line))
    listed.operators.setdefault(operator, line)
    listed.kernels.extend(_kernels(entry, operator))


def _operator(entry: Any) -> str:
    if not isinstance(entry, dict) or ("op" in entry) == ("func" in entry):
        raise _MalformedError("an entry needs either `op` or `func`")
    name = r"((?:\w+::)?\w+(?:\.\w+)?)"
    key, pattern, example = (
        ("op", name, "add.out")
        if "op" in entry
        else ("func", rf"{name}\(.*\) -> .+", "space::name.out(Tensor x, ...) -> Tensor")
    )
    text = entry[key].strip() if isinstance(entry[key], str) else ""
    if not (match := re.fullmatch(pattern, text, re.ASCII | re.DOTALL)):
        raise _MalformedError(f"expected `{key}` in the form {example}")
    return match[1] if "::" in match[1] else f"aten::{match[1]}"


def _kernels(entry: reader.Mapping, operator: str) -> Iterator[Kernel]:
    if isinstance(kernels := entry.get("kernels"), list) and kernels:
        places = [(kernel, "kernel_name") for kernel in kernels]
    elif isinstance(dispatch := entry.get("dispatch"), dict) and dispatch:  # PyTorch's own syntax
        places = [(dispatch, key) for key in dispatch]
    else:
        raise _MalformedError(f"{operator} needs a list of `kernels`")
    for mapping, key in places:
        if not (isinstance(mapping, reader.Mapping) and isinstance(name := mapping.get(key), str)):
            raise _MalformedError(f"each kernel of {operator} needs a `kernel_name`")
        parts = name.split("::")
        if not all(part.isidentifier() for part in parts):
            raise _MalformedError(f"the kernel name {name!r} is not the name of a C++ function")
        if len(parts) > _MAX_NAMESPACES + 1 and parts[-2] != "native":  # see DOUBLED_NAMESPACE
            raise _MalformedError(f"{name} has more than {_MAX_NAMESPACES} namespaces")
        yield Kernel(str(name), mapping.marks[key].line + 1)
