"""Printing to people and to GitHub. Text from users and programs stays text in both."""

import os
import re
import sys
import threading
from collections.abc import Iterable
from typing import TextIO

from gen_ci.errors import GenCiError, InvalidFileError
from gen_ci.findings import Finding
from gen_ci.system.environment import in_actions

_printing = threading.Lock()


def inert(text: str) -> str:
    """Defuse workflow commands: `::name::` at the start of a line, `##[name]` anywhere."""
    if not in_actions():
        return text
    return re.sub(r"(^|[\r\n])([^\S\r\n]*):(?=:)", r"\1\2: ", text).replace("##[", "## [")


def write(text: str, stream: TextIO) -> None:
    """Print whole lines, so that those of two threads never mix."""
    with _printing:
        stream.write(f"{text}\n")
        stream.flush()


def show(text: str) -> None:
    """Print a result."""
    write(inert(text), sys.stdout)


def say(text: str) -> None:
    """Print progress or an error."""
    write(inert(text), sys.stderr)


def report(findings: Iterable[Finding], stream: TextIO) -> None:
    for finding in findings:
        write(inert(str(finding)), stream)
        if in_actions():
            level = "notice" if finding.severity == "note" else "error"
            file = in_repository(finding.file)
            annotate(level, finding.message, file=file, line=finding.line, col=finding.column)


def show_error(error: GenCiError) -> int:
    """Print the error that ends a command, or its work on one matrix. Return its exit code."""
    if isinstance(error, InvalidFileError):
        report(error.findings, sys.stderr)
    else:
        say(f"gen-ci: {error}")
    return error.exit_code


def in_repository(file: str) -> str:
    """A file's path as an annotation needs it."""
    return os.path.relpath(file, os.environ.get("GITHUB_WORKSPACE", "."))


def annotate(level: str, message: str, **properties: object) -> None:
    """Put a message on the run's page, or on a line of the pull request."""
    write(annotation(level, message, **properties), sys.stderr)


def annotation(level: str, message: str, **properties: object) -> str:
    def escape(text: object, special: str) -> str:
        return re.sub(f"[%\r\n{special}]", lambda match: f"%{ord(match[0]):02X}", str(text))

    listed = ",".join(f"{key}={escape(value, ':,')}" for key, value in properties.items() if value)
    return f"::{level}{listed and ' '}{listed}::{escape(message, '')}"
