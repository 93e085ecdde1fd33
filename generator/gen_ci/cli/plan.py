"""`gen-ci plan`."""

import json
import posixpath
from argparse import Namespace
from collections import defaultdict
from typing import NamedTuple

from gen_ci.changes.skips import ruled_out, skipped_jobs
from gen_ci.cli.output import show
from gen_ci.errors import InputError
from gen_ci.executorch import hooks
from gen_ci.findings import unknown
from gen_ci.pipeline.key import RESULT
from gen_ci.pipeline.project import Project, load
from gen_ci.pipeline.trust import Event
from gen_ci.results.table import aligned
from gen_ci.workflow.emit import comment
from gen_ci.workflow.plan import plan
from gen_ci.workflow.render import render

_EVENTS = {
    "push": Event("push"),
    "schedule": Event("schedule"),
    "manual": Event("workflow_dispatch"),
    "tag": Event("push"),
    "reviewed-tag": Event("push"),
    "merge-queue": Event("merge_group"),
    "pull-request": Event("pull_request"),
    "fork-pull-request": Event("pull_request", outsider="fork"),
    "dependabot": Event("pull_request", outsider="dependabot"),
}


class Row(NamedTuple):
    id: str
    stage: str | None
    core: str | None
    variant: dict[str, str]
    workflow_job: str  # its own id, or that of the batch that it is in
    needs: tuple[str, ...]
    licensed: bool
    runs: bool | None  # None without an event
    reason: str | None
    condition: str | None  # its stage's `if`, which only GitHub evaluates


def main(arguments: Namespace) -> int:
    project = load(arguments.file, hooks)
    render(project)  # so that what generating refuses is refused here too
    planned, event = plan(project), _event(project, arguments)
    skipped = ruled_out(project, event) | skipped_jobs(project, event) if event else {}
    rows = []
    for batch in planned.jobs:
        for job_id in project.batches.get(batch.id, [batch.id]):
            job = project.jobs.get(job_id)
            built_in = [need for need in batch.needs if need not in project.batches]
            own = project.needs if job_id == RESULT else project.needs.get(job_id, ())
            row = Row(
                id=job_id,
                stage=batch.stage,
                core=job.key.core if job else None,
                variant=dict(job.variant) if job else {},
                workflow_job=batch.id,
                needs=(*built_in, *own),
                licensed=batch.licensed,
                runs=job_id not in skipped if event else None,
                reason=skipped.get(job_id),
                condition=job.stage.condition if job else None,
            )
            rows.append(row)
    draw = {"text": _text, "mermaid": _mermaid, "json": _json}[arguments.format]
    show(draw(rows, planned.disabled))
    return 0


def _event(project: Project, arguments: Namespace) -> Event | None:
    if not (arguments.event or arguments.changed or arguments.fork):
        return None
    triggers = project.matrix.triggers
    name = arguments.event or ("pull-request" if arguments.changed else "push")
    # A called workflow has its caller's event, which is the one to ask about.
    others = {each: Event(each) for each in triggers.events if each != "workflow_call"}
    known = _EVENTS | others
    settings = {
        "schedule": triggers.schedule,
        "tag": triggers.tags,
        "reviewed-tag": triggers.reviewed_tags,
    }
    if not settings.get(name, True):
        raise InputError(f"no job runs: `triggers` in {arguments.file} has no {name}")
    if name not in known:
        raise InputError(f"{arguments.file}: {unknown('event', name, known)}")
    return known[name]._replace(
        in_home_repository=not arguments.fork,
        has_variables=arguments.fork != "without-variables",
        changed=tuple(map(posixpath.normpath, arguments.changed or ())),
    )


def _json(rows: list[Row], disabled: dict[str, str]) -> str:
    return json.dumps({"jobs": [row._asdict() for row in rows], "disabled": disabled}, indent=2)


def _direct_needs(rows: list[Row]) -> dict[str, list[str]]:
    """Each job's needs, without those that another of its needs already waits for."""
    needs = {row.id: row.needs for row in rows}
    direct = {}
    for row in rows:
        implied = {further for need in row.needs for further in needs[need]}
        direct[row.id] = [need for need in row.needs if need not in implied]
    return direct


def _text(rows: list[Row], disabled: dict[str, str]) -> str:
    """A tree, with each job under the last job that it needs."""
    needs = _direct_needs(rows)
    needs[RESULT] = []
    children: dict[str | None, list[Row]] = defaultdict(list)
    for row in rows:
        children[needs[row.id][-1] if needs[row.id] else None].append(row)
    reasons = list(dict.fromkeys(row.reason for row in rows if row.reason))

    lines = []
    pending = [(row, "", "") for row in reversed(children[None])]
    while pending:
        row, branch, margin = pending.pop()
        others = "every job" if row.id == RESULT else ", ".join(needs[row.id][:-1])
        fate = "runs by its `if`" if row.condition else "runs"
        fate = f"skipped [{reasons.index(row.reason) + 1}]" if row.reason else fate
        cells = [branch + row.id, "licensed" if row.licensed else "open"]
        cells += [fate] if row.runs is not None else []
        lines.append([*cells, others and f"{'also ' if branch else ''}after {others}"])
        for index, child in enumerate(reversed(children[row.id])):
            fork, stem = ("├─▶ ", "│   ") if index else ("└─▶ ", "    ")
            pending.append((child, margin + fork, margin + stem))

    notes = [f"[{number}] {reason}" for number, reason in enumerate(reasons, 1)]
    notes += [f"{core} is disabled: {comment(reason)}" for core, reason in disabled.items()]
    return "\n".join([aligned(lines), *([""] if notes else []), *notes])


def _mermaid(rows: list[Row], disabled: dict[str, str]) -> str:
    # Numbered nodes, because a job may be called `end` or have `--` in its id.
    nodes = {row.id: f"j{number}" for number, row in enumerate(rows)}
    lines = ["flowchart LR"]
    for row in rows:
        label = f'"{row.id}{" (skipped)" if row.reason else ""}"'
        lines.append(f"  {nodes[row.id]}{f'[[{label}]]' if row.licensed else f'({label})'}")
    for job, needs in _direct_needs(rows).items():
        lines += [f"  {nodes[need]} --> {nodes[job]}" for need in needs]
    lines += [f"  %% {core} is disabled" for core in disabled]
    return "\n".join(lines)
