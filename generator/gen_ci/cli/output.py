"""Printing to people and to GitHub. Text from users and programs stays text in both."""

import os
import re
import sys
import threading
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TextIO

from gen_ci.environment import in_actions
from gen_ci.execution.text import printable
from gen_ci.findings import Finding
from gen_ci.results.table import Block

SUMMARY_BYTES = 1_000_000  # GitHub shows none of a summary that is larger than 1 MiB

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


def publish(blocks: Iterable[Block]) -> None:
    """Print the parts of a report, and in a job add them to its summary."""
    for block in blocks:
        show(printable(block.as_text()))
        summarise([block])


def summarise(blocks: Iterable[Block]) -> None:
    """Add to the job's summary whatever still fits in it. Outside a job, do nothing."""
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        with _printing, Path(summary).open("ab") as stream:
            for block in blocks:
                content = printable(block.as_markdown()).encode()
                fits = stream.tell() + len(content) <= SUMMARY_BYTES
                stream.write(content if fits else b"A part is too long to show here.\n\n")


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
