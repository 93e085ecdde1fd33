"""Printing to people and to GitHub. Text from users and programs stays text in both."""

import os
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TextIO

from gen_ci.environment import in_actions
from gen_ci.findings import Finding
from gen_ci.results.table import Table


def inert(text: str) -> str:
    """Defuse workflow commands: `::name::` at the start of a line, `##[name]` anywhere."""
    if not in_actions():
        return text
    return re.sub(r"(^|[\r\n])([^\S\r\n]*):(?=:)", r"\1\2: ", text).replace("##[", "## [")


def show(text: str) -> None:
    """Print a result."""
    print(inert(text), flush=True)


def say(text: str) -> None:
    """Print progress or an error."""
    print(inert(text), file=sys.stderr, flush=True)


def report(findings: Iterable[Finding], stream: TextIO) -> None:
    for finding in findings:
        print(inert(str(finding)), file=stream)
        if in_actions():
            level = "notice" if finding.severity == "note" else "error"
            file = os.path.relpath(finding.file, os.environ.get("GITHUB_WORKSPACE", "."))
            annotate(level, finding.message, file=file, line=finding.line, col=finding.column)


def annotate(level: str, message: str, **properties: object) -> None:
    """Put a message on the run's page, or on a line of the pull request."""

    def escape(text: object, special: str) -> str:
        return re.sub(f"[%\r\n{special}]", lambda match: f"%{ord(match[0]):02X}", str(text))

    listed = ",".join(f"{key}={escape(value, ':,')}" for key, value in properties.items() if value)
    print(f"::{level}{listed and ' '}{listed}::{escape(message, '')}", file=sys.stderr)


def publish(tables: Iterable[Table]) -> None:
    """Print tables, and in a job add them to its summary."""
    for table in tables:
        show(table.as_text())
        if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
            with Path(summary).open("a", encoding="utf-8") as stream:
                stream.write(table.as_markdown())


def hand_to_later_steps(variables: Mapping[str, str], path: Sequence[str]) -> None:
    """Set variables, and put folders in front of PATH. Outside a job, do nothing."""
    if file := os.environ.get("GITHUB_ENV"):
        append_variables(file, variables)
    if file := os.environ.get("GITHUB_PATH"):
        with Path(file).open("ab") as stream:  # the runner puts each line in front of the last
            stream.writelines(os.fsencode(f"{folder}\n") for folder in reversed(path))


def append_variables(file: str, variables: Mapping[str, str]) -> None:
    """Append to the file of GITHUB_ENV or GITHUB_OUTPUT. No value can end its own entry."""
    end = f"end-{os.urandom(16).hex()}"
    with Path(file).open("a", encoding="utf-8") as stream:
        stream.writelines(f"{name}<<{end}\n{value}\n{end}\n" for name, value in variables.items())
