"""Actions, pinned to commits."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gen_ci.matrix.raw import Step, WorkflowJob
from gen_ci.matrix.reader import KeyPath, Problem
from gen_ci.pipeline.project import Project

PINNED_LINE = re.compile(
    r"""(?P<key>\buses:[ ]+)['"]?(?P<action>[\w./-]+)@(?P<commit>[0-9a-f]{40})['"]?
    [ ]+\#[ ]*(?P<tag>\S+)[ ]*$""",
    re.MULTILINE | re.VERBOSE,
)


class Pin(NamedTuple):
    action: str
    commit: str
    tag: str

    def __str__(self) -> str:
        return f"{self.action}@{self.commit} # {self.tag}"


CACHE = Pin("actions/cache", "27d5ce7f107fe9357f9df03efb73ab90386fccae", "v5.0.5")
CHECKOUT = Pin("actions/checkout", "3d3c42e5aac5ba805825da76410c181273ba90b1", "v7.0.1")
DOWNLOAD = Pin("actions/download-artifact", "3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c", "v8.0.1")
SETUP_PYTHON = Pin("actions/setup-python", "5fda3b95a4ea91299a34e894583c3862153e4b97", "v7.0.0")
SETUP_UV = Pin("astral-sh/setup-uv", "20cfd1bf945f4377ade1205e4dbc17946fc9a30d", "v10.0.1")
UPLOAD = Pin("actions/upload-artifact", "bbbca2ddaa5d8feaa63e36b76fdaad77386f024f", "v7.0.0")
# Raw steps can name these tags without `gen-ci pin`. gen-ci's own steps use all but setup-python.
BUILT_IN = (CACHE, CHECKOUT, DOWNLOAD, SETUP_PYTHON, SETUP_UV, UPLOAD)
RESTORE = CACHE._replace(action="actions/cache/restore")
SAVE = CACHE._replace(action="actions/cache/save")


class Reference(NamedTuple):
    """`owner/repository/folder@tag`, as a user writes it."""

    action: str
    repository: str
    tag: str

    @classmethod
    def parse(cls, uses: str) -> "Reference | None":
        match = re.fullmatch(r"((\w[\w-]*/[\w.-]+)(?:/[\w./-]+)?)@(\w[\w./+-]*)", uses, re.ASCII)
        return match and cls(*match.groups())

    @property
    def key(self) -> str:
        return f"{self.repository}@{self.tag}"


def is_fixed(uses: str) -> bool:
    """Whether `uses` names content that cannot change behind the repository's back."""
    return bool(re.fullmatch(r"\./.*|docker://.+@sha256:[0-9a-f]{64}|[\w./-]+@[0-9a-f]{40}", uses))


def pins_in(text: str) -> set[Pin]:
    return {Pin(*match.group("action", "commit", "tag")) for match in PINNED_LINE.finditer(text)}


def raw_uses(project: Project) -> Iterator[tuple[KeyPath, str]]:
    """Every `uses` that the matrix has, with its place."""
    places: list[tuple[KeyPath, Step | WorkflowJob]] = []
    for name, stage in project.matrix.stages.items():
        for key, steps in (("before", stage.before), ("after", stage.after)):
            places += [(("stages", name, key, index), step) for index, step in enumerate(steps)]
    for name, job in project.matrix.jobs.items():
        places.append((("jobs", name), job))
        places += [(("jobs", name, "steps", i), s) for i, s in enumerate(job.steps)]
    return (((*path, "uses"), raw.uses) for path, raw in places if raw.uses)


def resolve(project: Project) -> tuple[dict[str, Pin], list[Problem]]:
    """The pin for each `uses` of the matrix that has a tag, and the problems of the others."""
    commits = {f"{pin.action}@{pin.tag}": pin.commit for pin in BUILT_IN} | project.matrix.pins
    used = list(raw_uses(project))
    # Someone who pins by hand gives the tag in a comment. Bots need that comment in the workflow,
    # and the YAML reader drops it, so it is taken from the matrix's text.
    source = (project.root / project.matrix_file).read_text("utf-8", "replace") if used else ""
    pins = {f"{pin.action}@{pin.commit}": pin for pin in sorted(pins_in(source))}
    problems = []
    for path, uses in used:
        if is_fixed(uses):
            continue
        if not (reference := Reference.parse(uses)):
            expected = "OWNER/REPO@TAG, ./PATH or docker://IMAGE@sha256:DIGEST"
            problems.append(Problem(path, f"expected {expected}, not {uses!r}"))
        elif commit := commits.get(reference.key):
            pins[uses] = Pin(reference.action, commit, reference.tag)
        else:
            remedy = project.command("pin")
            problems.append(Problem(path, f"{uses} is not pinned to a commit: run `{remedy}`"))
    return pins, problems
