"""`gen-ci model`: what a model needs, and what of that a core lacks."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from gen_ci.cli.output import report, show
from gen_ci.errors import FailureError
from gen_ci.executorch.model import Method, read_model
from gen_ci.executorch.rules import Rule

if TYPE_CHECKING:
    from gen_ci.executorch.kernel_list import KernelList


def main(arguments: Namespace) -> int:
    programs = {path: read_model(path) for path in arguments.models}
    listed = None if arguments.core is None else _kernel_list(arguments.file, arguments.core)
    parts = []
    for path, program in programs.items():
        heading = f"{path}:\n" if len(programs) > 1 else ""
        parts.append(heading + "\n\n".join(map(_describe, program.methods)))
    show("\n\n".join(parts))
    if listed is None:
        return 0
    fault = f"has no kernel on {arguments.core}: {listed.file} does not list it"
    lacking = [
        Rule.MISSING_OPERATOR.finding(f"{operator} {fault}", str(path))
        for path, program in programs.items()
        for operator in program.operators
        if not listed.registers(operator)
    ]
    show("")
    report(lacking, sys.stdout)
    if not lacking:
        has_delegates = any(m.delegates for program in programs.values() for m in program.methods)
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
            *([] if method.cases is None else [f"  cases: {method.cases}"]),
            f"  planned memory: {memory}",
            f"  delegates: {', '.join(method.delegates) or 'none'}",
            f"  operators:{'' if method.operators else ' none'}",
            *(f"    {operator}" for operator in method.operators),
        ]
    )


def _kernel_list(matrix_file: Path, core: str) -> "KernelList":
    # Without --core there is no matrix, and these imports would be most of the time.
    from gen_ci.executorch.configurations import configurations
    from gen_ci.executorch.layout import Family
    from gen_ci.executorch.reach import kernels_of
    from gen_ci.matrix.reader import Problem
    from gen_ci.pipeline.project import load

    project = load(matrix_file)
    family, layout = project.core(core).family, project.matrix.layout
    if not (family and layout):
        message = "needs a `family`, and the matrix a `layout`, to find its kernel list"
        raise project.document.error(Problem(("cores", core), message))
    folder = project.root / layout.backend / family
    return kernels_of(project, Family(folder), configurations(project, core)[0])
