"""`gen-ci` and `gen-ci --check`."""

import os
import sys
from argparse import Namespace
from pathlib import Path

from gen_ci.cli.output import report, say, show, show_error
from gen_ci.errors import GenCiError, InvalidFileError
from gen_ci.findings import Finding
from gen_ci.pipeline.project import Project, load
from gen_ci.store import renewal
from gen_ci.vendoring.check import difference, refuse_ssh
from gen_ci.workflow.drift import Drift, describe, find_drift, mend


def main(arguments: Namespace) -> int:
    # Or pydantic would read the metadata of every installed package, to look for its plugins.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    if arguments.lintrunner:
        return max(map(_lint, arguments.files))
    codes = []
    for file in arguments.files:  # a fault in one matrix hides none in the next
        try:
            codes.append(generate(file, check=arguments.check))
        except GenCiError as error:
            codes.append(show_error(error))
    return max(codes)


def generate(file: Path, *, check: bool) -> int:
    project = load(file)
    refuse_ssh(project)
    drifts = find_drift(project)
    if not drifts:
        say(f"{project.matrix.workflow_file} is up to date")
    elif check:
        for drift in drifts:
            show(_diff(drift))
        report([_finding(project, drift) for drift in drifts], sys.stderr)
    else:
        mend(project, drifts)
        for drift in drifts:
            say(f"{'removed' if drift.kind == 'orphaned' else 'wrote'} {drift.file}")
    for drift in drifts:
        if notice := renewal.notice(drift.found, drift.wanted):
            say(notice)
    if other_tool := difference(project):
        report([other_tool if check else other_tool._replace(severity="note")], sys.stderr)
    return 1 if check and (drifts or (other_tool and other_tool.severity == "error")) else 0


def _diff(drift: Drift) -> str:
    import difflib

    old, new = (_lines(text) for text in (drift.found, drift.wanted))
    names = f"a/{drift.file}" if old else os.devnull, f"b/{drift.file}" if new else os.devnull
    return "\n".join(difflib.unified_diff(old, new, *names, lineterm=""))


def _lines(text: str) -> list[str]:
    *lines, unfinished = text.split("\n")
    return [*lines, f"{unfinished}\n\\ No newline at end of file"] if unfinished else lines


def _finding(project: Project, drift: Drift) -> Finding:
    pairs = zip(drift.found.split("\n"), drift.wanted.split("\n"), strict=False)
    line = next((number for number, (old, new) in enumerate(pairs, 1) if old != new), 1)
    command = project.command(file=project.document.file)
    problem = describe(project, drift).removeprefix(f"{drift.file} ")
    file = os.path.relpath(project.root / drift.file)
    return Finding(drift.kind, f"{problem}; run `{command}`", file, line)


def _lint(file: Path) -> int:
    """lintrunner's protocol: one JSON object for each finding, and exit 0 all the same."""
    import json

    try:
        project = load(file)
        refuse_ssh(project)
        found = [(_finding(project, drift), _patch(drift)) for drift in find_drift(project)]
        if (other_tool := difference(project)) and other_tool.severity == "error":
            found.append((other_tool, {}))
    except InvalidFileError as error:
        found = [(finding, {}) for finding in error.findings]
    for finding, patch in found:
        place = {"path": finding.file, "line": finding.line, "char": finding.column}
        kind = {"code": "GENCI", "severity": "error", "name": finding.rule}
        print(json.dumps({**place, **kind, "description": finding.message, **patch}), flush=True)
    return 0


def _patch(drift: Drift) -> dict[str, str]:
    return {"original": drift.found, "replacement": drift.wanted} if drift.kind == "stale" else {}
