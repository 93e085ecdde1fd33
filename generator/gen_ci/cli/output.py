"""Printing to people and to GitHub. Text from users and programs stays text in both."""

import os
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TextIO

from gen_ci.environment import in_actions
from gen_ci.findings import Finding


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


def table(rows: Sequence[Sequence[str]]) -> str:
    """Align columns for a terminal."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def markdown(text: str) -> str:
    """One line of text that Markdown and HTML leave as it is."""
    return re.sub(r"[\\`*_\[\]<>|&~$#!@:]", lambda m: f"&#{ord(m[0])};", " ".join(text.split()))


def summarise(title: str, rows: Sequence[Sequence[str]]) -> None:
    """Add a table, whose first row is its head, to the job's summary. Outside a job, do nothing."""
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        lines = [f"| {' | '.join(map(markdown, row))} |" for row in rows]
        lines.insert(1, "|" + " --- |" * len(rows[0]))
        with Path(summary).open("a", encoding="utf-8") as stream:
            stream.write("\n".join([f"### {markdown(title)}", "", *lines, "", ""]))


def append_variables(file: str, variables: dict[str, str]) -> None:
    """Append to the file of GITHUB_ENV or GITHUB_OUTPUT. No value can end its own entry."""
    end = f"end-{os.urandom(16).hex()}"
    with Path(file).open("a", encoding="utf-8") as stream:
        stream.writelines(f"{name}<<{end}\n{value}\n{end}\n" for name, value in variables.items())
