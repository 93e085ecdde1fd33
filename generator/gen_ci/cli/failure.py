"""Prints the error that ends a command, or its work on one matrix."""

import sys

from gen_ci.cli.output import report, say
from gen_ci.errors import GenCiError, InvalidFileError


def show_error(error: GenCiError) -> int:
    """Return its exit code."""
    if isinstance(error, InvalidFileError):
        report(error.findings, sys.stderr)
    else:
        say(f"gen-ci: {error}")
    return error.exit_code
