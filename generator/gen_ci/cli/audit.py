"""`gen-ci audit`: the source tree against the matrix."""

import json
import sys
from argparse import Namespace

from gen_ci.cli.output import report, show
from gen_ci.errors import FailureError
from gen_ci.executorch.tree import Audit, ToCompile, audit
from gen_ci.pipeline.project import load
from gen_ci.results.table import counted


def main(arguments: Namespace) -> int:
    result = audit(load(arguments.file), ToCompile(arguments.compile, arguments.compiler))
    if arguments.format == "json":
        findings = [finding._asdict() for finding in result.findings]
        document = {"passed": result.passed, "kernels": result.kernels, "findings": findings}
        if result.compiled:
            document["compiled"] = result.compiled
        show(json.dumps(document, indent=2))
    else:
        labelled = (f._replace(message=f"{f.message} [{f.rule}]") for f in result.findings)
        report(labelled, sys.stdout)
        show(_conclusion(result))
    return 0 if result.passed else FailureError.exit_code


def _conclusion(result: Audit) -> str:
    errors = sum(finding.severity == "error" for finding in result.findings)
    counts = f"{counted(errors, 'error')}, {counted(len(result.findings) - errors, 'note')}"
    if not result.kernels:
        return f"{counts} in the matrix's paths."
    families = ", ".join(f"{name} ({count})" for name, count in result.kernels.items())
    limit = "\nNothing was compiled, so the code may still fail to link." if result.passed else ""
    if result.compiled:
        each = (f"{counted(count, 'source')} of {name}" for name, count in result.compiled.items())
        limit = f"\nThe compiler checked {', '.join(each)}. Nothing was linked."
    return f"{counts} in the matrix's paths and the kernels of {families}.{limit}"
