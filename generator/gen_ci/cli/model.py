"""`gen-ci model`: what a model needs, and what of that a core lacks."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from gen_ci.cli.output import report, show
from gen_ci.errors import FailureError, InvalidFileError
from gen_ci.executorch.model import Method, read_model
from gen_ci.executorch.rules import Rule

if TYPE_CHECKING:
    from gen_ci.executorch.kernel_list import KernelList


def main(arguments: Namespace) -> int:
    arguments.model = arguments.models[0]
    program = read_model(arguments.model)
    listed = None if arguments.core is None else _kernel_list(arguments.file, arguments.core)
    show("\n\n".join(map(_describe, program.methods)))
    if listed is None:
        return 0
    fault = f"has no kernel on {arguments.core}: {listed.file} does not list it"
    lacking = [
        Rule.MISSING_OPERATOR.finding(f"{operator} {fault}", str(arguments.model))
        for operator in program.operators
        if not listed.registers(operator)
    ]
    show("")
    report(lacking, sys.stdout)
    if not lacking:
        has_delegates = any(method.delegates for method in program.methods)
        limit = " Delegates are not checked." if has_delegates else ""
        show(f"{arguments.core} registers every operator.{limit}")
    return FailureError.exit_code if lacking else 0


def _describe(method: Method) -> str:
    memory = f"{sum(method.planned_buffers):,} bytes"
    if len(method.planned_buffers) > 1:
        memory += f" ({' + '.join(f'{size:,}' for size in method.planned_buffers)})"
    return "\n".join(
        [
            f"method {method.name}",
            f"  planned memory: {memory}",
            f"  delegates: {', '.join(method.delegates) or 'none'}",
            f"  operators:{'' if method.operators else ' none'}",
            *(f"    {operator}" for operator in method.operators),
        ]
    )


def _kernel_list(matrix_file: Path, core: str) -> "KernelList":
    # Without --core there is no matrix, and these imports would be most of the time.
    from gen_ci.executorch.kernel_list import read_kernel_list
    from gen_ci.executorch.layout import Family
    from gen_ci.matrix.reader import Problem
    from gen_ci.pipeline.project import load

    project = load(matrix_file)
    family, layout = project.core(core).family, project.matrix.layout
    if not (family and layout):
        message = "needs a `family`, and the matrix a `layout`, to find its kernel list"
        raise project.document.error(Problem(("cores", core), message))
    listed = read_kernel_list(Family(project.root / layout.backend / family).kernel_list)
    if faults := [each for each in listed.findings if each.rule != Rule.DUPLICATE_OPERATOR.id]:
        raise InvalidFileError(*faults)
    return listed
