"""Turns a project into a workflow's text. Writing and checking share this one rendering."""

import logging
from contextlib import suppress

import jinja2

from gen_ci.matrix.reader import KeyPath, Problem
from gen_ci.pipeline.expression_rules import job_problems
from gen_ci.pipeline.project import Project
from gen_ci.resources import TEMPLATES
from gen_ci.workflow.decisions import PlannedJob
from gen_ci.workflow.pins import versions
from gen_ci.workflow.plan import plan
from gen_ci.workflow.read_back import JobReader
from gen_ci.workflow.templates import environment, job_template
from gen_ci.workflow.verify import broken_rules

MAX_WORKFLOW_BYTES = 512_000  # GitHub's limit

log = logging.getLogger(__name__)


def render(project: Project) -> str:
    """The workflow, once each job has been read back and found to keep the trust rules."""
    planned = plan(project)
    templates = environment(planned, jinja2.FileSystemLoader(TEMPLATES))
    # Compiling the templates takes longer than rendering most workflows. Jinja keeps the result
    # in a temporary folder of this user's, and refuses a folder that others could write to.
    with suppress(OSError, RuntimeError):
        templates.bytecode_cache = jinja2.FileSystemBytecodeCache(pattern="gen-ci-%s")
    render_customised = None
    if project.matrix.templates:
        from gen_ci.workflow.overrides import stage_renderer

        render_customised = stage_renderer(project, planned, project.matrix.templates)

    reader, jobs, size = JobReader(), [], 0
    problems: list[Problem] = []
    for job in planned.jobs:
        access = "licensed" if job.licensed else "open"
        log.debug("%s is %s, on %s, if: %s", job.id, access, job.runner, job.condition or "true")
        customised = bool(render_customised and job.stage)
        if render_customised and customised:
            text = render_customised(job)
        else:
            text = templates.get_template(job_template(job.template)).render(job=job)
        jobs.append(text)
        size += len(text)
        _check_size(project, size)  # as it grows, so that the refusal is quick
        try:
            written = reader.read(text)
        except ValueError as error:
            place = ("templates",) if customised else _place(job)
            raise project.document.error(Problem(place, str(error))) from None
        broken = list(broken_rules(project.matrix, job, written))
        if customised or job.raw:  # gen-ci adds to a raw job's condition
            broken += (each.message for each in job_problems(project.matrix, written, ()))
        problems += [Problem(_place(job), message) for message in broken]
    if problems:
        raise project.document.error(*problems)

    header = *planned.header, *versions.header_lines("".join(jobs))
    workflow = templates.get_template("workflow.yml.j2").render(jobs=jobs, header=header)
    _check_size(project, len(workflow.encode()))
    return workflow


def _place(job: PlannedJob) -> KeyPath:
    """Where the matrix defines a job. The jobs that gen-ci adds belong to the whole file."""
    if job.stage:
        return "stages", job.stage
    return ("jobs", job.id) if job.raw else ()


def _check_size(project: Project, size: int) -> None:
    if size > MAX_WORKFLOW_BYTES:
        message = f"the workflow is over GitHub's {MAX_WORKFLOW_BYTES:,} bytes; split the matrix"
        raise project.document.error(Problem(("stages",), message))
