"""Writes the files that GitHub gives a step: its summary, variables, outputs and PATH."""

import os
import threading
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from gen_ci.cli.output import show
from gen_ci.results.table import Block
from gen_ci.system.text import printable

SUMMARY_BYTES = 1_000_000  # GitHub shows none of a summary that is larger than 1 MiB

_summarising = threading.Lock()


def publish(blocks: Iterable[Block]) -> None:
    """Print the parts of a report, and in a job add them to its summary."""
    for block in blocks:
        show(printable(block.as_text()))
        summarise([block])


def summarise(blocks: Iterable[Block]) -> None:
    """Add to the job's summary whatever still fits in it. Outside a job, do nothing."""
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        with _summarising, Path(summary).open("ab") as stream:
            for block in blocks:
                content = printable(block.as_markdown()).encode()
                fits = stream.tell() + len(content) <= SUMMARY_BYTES
                stream.write(content if fits else b"A part is too long to show here.\n\n")


def hand_to_later_steps(variables: Mapping[str, str], path: Sequence[str]) -> None:
    """Set variables, and put folders in front of PATH. Outside a job, do nothing."""
    if file := os.environ.get("GITHUB_ENV"):
        append_variables(file, variables)
    if file := os.environ.get("GITHUB_PATH"):
        append_path(Path(file), path)


def append_path(file: Path, path: Sequence[str]) -> None:
    with file.open("ab") as stream:  # the runner puts each line in front of the last
        stream.writelines(os.fsencode(f"{folder}\n") for folder in reversed(path))


def append_variables(file: str | Path, variables: Mapping[str, str]) -> None:
    """Append to the file of GITHUB_ENV or GITHUB_OUTPUT. No value can end its own entry."""
    end = f"end-{os.urandom(16).hex()}"
    with Path(file).open("a", encoding="utf-8") as stream:
        stream.writelines(f"{name}<<{end}\n{value}\n{end}\n" for name, value in variables.items())
