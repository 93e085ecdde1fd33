"""Takes a job's cases from the JUnit files that its scripts wrote."""

from collections.abc import Iterator
from contextlib import contextmanager

from gen_ci.errors import FailureError
from gen_ci.folder.snapshot import fingerprint
from gen_ci.matrix.tests import JUnit
from gen_ci.results.model import JobResult
from gen_ci.steps.workspace import Workspace
from gen_ci.testing.junit_report import read_junit
from gen_ci.testing.log import Publisher


@contextmanager
def reading_junit(workspace: Workspace, junit: JUnit, result: JobResult) -> Iterator[None]:
    """Spans the scripts. If one fails, the cases are still read, and its error stands."""
    before = _stamps(workspace, junit.files)
    try:
        yield
    except FailureError:
        _read_fresh(workspace, junit, before, result)
        raise
    if faults := _read_fresh(workspace, junit, before, result):
        raise FailureError("\n".join(faults))


def _stamps(workspace: Workspace, patterns: list[str]) -> dict[str, str]:
    """A file from the checkout, an artifact or the last run keeps its stamp."""
    stamps = {}
    for pattern in patterns:
        for name in workspace.find(workspace.expand(pattern, workspace.job.place("junit"))):
            if (path := workspace.root / workspace.locate(name)).is_file():
                stamps[name] = fingerprint(path.stat())
    return stamps


def _read_fresh(
    workspace: Workspace, junit: JUnit, before: dict[str, str], result: JobResult
) -> list[str]:
    faults, fresh = [], set()
    for pattern in junit.files:
        found = _stamps(workspace, [pattern])
        written = [name for name, stamp in found.items() if before.get(name) != stamp]
        if not written:
            older = ": what is there is from before it" if found else ""
            faults.append(f"this run wrote no JUnit file {pattern}{older}")
        fresh.update(written)
    publisher = Publisher(workspace, workspace.job.stage.directory)
    result.junit = [
        read_junit(workspace.root / workspace.locate(name), name, publisher)
        for name in sorted(fresh)
    ]
    faults += [fault for file in result.junit for fault in file.faults]
    passed = sum(case.verdict == "passed" for file in result.junit for case in file.cases)
    if not faults and passed < junit.at_least:
        faults.append(f"{passed:,} JUnit cases passed, and at least {junit.at_least:,} must")
    return faults
