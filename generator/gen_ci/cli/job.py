"""`gen-ci job gate` and `gen-ci job result`: the workflow's first and last job."""

import json
import os
from argparse import Namespace
from pathlib import Path

from gen_ci.cli.output import annotate, append_variables, show, summarise, table
from gen_ci.errors import FailureError, InputError
from gen_ci.pipeline import trust
from gen_ci.pipeline.changes import changed_files
from gen_ci.pipeline.key import GATE
from gen_ci.pipeline.project import Project, load
from gen_ci.pipeline.skips import skipped_jobs
from gen_ci.results.workflow_run import outcomes


def main(arguments: Namespace) -> int:
    (_gate if arguments.job == GATE else _result)(load(arguments.file))
    return 0


def _gate(project: Project) -> None:
    event = _event(project)
    skipped = skipped_jobs(project, event)
    append_variables(_from_job("GITHUB_OUTPUT"), {"skipped": json.dumps(skipped)})
    rows = [
        (job, "is skipped" if job in skipped else "runs", skipped.get(job, ""))
        for job in project.needs
    ]
    _report(project, "Jobs of this run", [("Job", "Plan", "Why"), *rows])
    if (reason := trust.why_unlicensed(project.matrix, event)) in skipped.values():
        annotate("notice", f"Licensed jobs are skipped: {reason}")


def _result(project: Project) -> None:
    judged = outcomes(project, json.loads(_from_job("NEEDS")))
    rows = [(outcome.job, outcome.result, outcome.reason) for outcome in judged]
    _report(project, "Result", [("Job", "Result", "Why"), *rows])
    if bad := [outcome.job for outcome in judged if not outcome.is_fine]:
        raise FailureError(f"did not pass: {', '.join(bad)}")


def _event(project: Project) -> trust.Event:
    repository = _from_job("GITHUB_REPOSITORY").lower()
    event = trust.Event(
        _from_job("GITHUB_EVENT_NAME"),
        in_home_repository=repository == (project.matrix.repository or "").lower(),
        has_variables=os.environ.get("LICENSED") == "true",
    )
    if event.name != "pull_request":
        return event
    request = json.loads(Path(_from_job("GITHUB_EVENT_PATH")).read_bytes())["pull_request"]
    source = request["head"]["repo"]  # null once the fork is deleted
    if not source or source["full_name"].lower() != repository:
        event = event._replace(outsider="fork")
    elif request["user"]["login"] == trust.DEPENDABOT:
        event = event._replace(outsider="dependabot")
    return event._replace(changed=changed_files(project.root, request["head"]["sha"]))


def _report(project: Project, title: str, rows: list[tuple[str, str, str]]) -> None:
    for name, core in project.matrix.cores.items():
        if core.disabled:
            rows.append((f"core {name}", "is disabled", " ".join(core.disabled.split())))
    show(table(rows))
    summarise(title, rows)


def _from_job(name: str) -> str:
    if name not in os.environ:
        raise InputError(f"{name} is not set: `gen-ci job` is for workflows; try `gen-ci plan`")
    return os.environ[name]
