"""`gen-ci job`: steps that only the workflow has."""

import json
import os
from argparse import Namespace
from pathlib import Path

from gen_ci.changes.pull_request import changed_by_merge
from gen_ci.changes.skips import ruled_out, skipped_batches, skipped_jobs
from gen_ci.cli.job_files import append_variables, hand_to_later_steps, publish
from gen_ci.cli.output import annotate
from gen_ci.errors import FailureError, InputError
from gen_ci.executorch import hooks
from gen_ci.findings import unknown
from gen_ci.matrix.events import PULL_REQUEST_EVENTS
from gen_ci.pipeline import trust
from gen_ci.pipeline.key import GATE
from gen_ci.pipeline.project import Project, load
from gen_ci.results.table import Paragraph, Table
from gen_ci.results.workflow_run import excusing_optional, judge, without_excluded


def main(arguments: Namespace) -> int:
    if arguments.step == "end":  # with no matrix, since a base commit may be in the checkout
        from gen_ci.run.ending import end_job

        end_job()
        return 0
    project = load(arguments.file, hooks)
    if arguments.step == "python":
        _python(project, arguments.job)
    else:
        (_gate if arguments.step == GATE else _result)(project)
    return 0


def _python(project: Project, job_id: str) -> None:
    """Make a job's Python ahead of `gen-ci run`, for the raw steps that come before that."""
    from gen_ci.cli.progress import Console
    from gen_ci.folder.job_folder import JobFolder
    from gen_ci.steps.python import make_python

    known = [job.id for job in project.jobs.values() if job.stage.python]
    if job_id not in known:
        raise InputError(unknown("job with `python`", job_id, known))
    job = project.jobs[job_id]
    make_python(job, folder := JobFolder(project, job, project.root).python, Console())
    hand_to_later_steps({"VIRTUAL_ENV": str(folder)}, [str(folder / "bin")])


def _gate(project: Project) -> None:
    event = _event(project)
    skipped = skipped_jobs(project, event)
    outputs = {"skipped": json.dumps(skipped_batches(project, skipped))}
    if len(project.batches) < len(project.needs):
        from gen_ci.workflow.plan import plan
        from gen_ci.workflow.strategy import excluded

        outputs["excluded"] = excluded(plan(project).jobs, skipped)
    append_variables(_from_job("GITHUB_OUTPUT"), outputs)
    idle = ruled_out(project, event) | skipped
    rows = [
        (job, "is skipped" if job in idle else "runs", idle.get(job, "")) for job in project.needs
    ]
    _report(project, "Jobs of this run", [("Job", "Plan", "Why"), *rows])
    if (reason := trust.why_unlicensed(project.matrix, event)) in skipped.values():
        annotate("notice", f"Licensed jobs are skipped: {reason}")


def _result(project: Project) -> None:
    from gen_ci.cli.line_notices import report_lines
    from gen_ci.results.comparison_report import comparison_report
    from gen_ci.results.job_tables import MAX_CAUSES, causes, totals
    from gen_ci.results.uploaded import explained, shard_faults, uploaded_results

    needs = json.loads(_from_job("NEEDS"))
    judged = judge(project, needs)
    project = without_excluded(project, needs)
    reports = uploaded_results(project, judged)
    ran = [batch.job for batch in judged if batch.verdict != "skipped" or batch.exit_code]
    judged = [*explained(project, judged, reports), *shard_faults(project, judged, reports)]
    judged = excusing_optional(project, judged)
    rows = [(result.job, result.verdict, result.reason) for result in judged]
    _report(project, "Result", [("Job", "Result", "Why"), *rows])
    if cases := totals(list(reports.values())):
        publish([Paragraph(cases)])
    if comparison := comparison_report(list(reports.values())):
        publish([comparison])
    report_lines(project, ran, list(reports.values()))
    failed = [report for report in reports.values() if report.verdict == "failed"]
    publish(cause for report in failed[:MAX_CAUSES] for cause in causes(report))
    if bad := [result.job for result in judged if result.exit_code]:
        raise FailureError(f"did not pass: {', '.join(bad)}")


def _event(project: Project) -> trust.Event:
    repository = _from_job("GITHUB_REPOSITORY").lower()
    event = trust.Event(
        _from_job("GITHUB_EVENT_NAME"),
        in_home_repository=repository == (project.matrix.repository or "").lower(),
        has_variables=os.environ.get("LICENSED") == "true",
    )
    if event.name not in PULL_REQUEST_EVENTS:
        return event
    request = json.loads(Path(_from_job("GITHUB_EVENT_PATH")).read_bytes())["pull_request"]
    source = request["head"]["repo"]  # null once the fork is deleted
    if not source or source["full_name"].lower() != repository:
        event = event._replace(outsider="fork")
    elif request["user"]["login"] == trust.DEPENDABOT:
        event = event._replace(outsider="dependabot")
    return event._replace(changed=changed_by_merge(project.root, request["head"]["sha"]))


def _report(project: Project, title: str, rows: list[tuple[str, str, str]]) -> None:
    for name, core in project.matrix.cores.items():
        if core.disabled:
            rows.append((f"core {name}", "is disabled", " ".join(core.disabled.split())))
    publish([Table(title, rows)])


def _from_job(name: str) -> str:
    if name not in os.environ:
        raise InputError(f"{name} is not set: `gen-ci job` is for workflows; try `gen-ci plan`")
    return os.environ[name]
