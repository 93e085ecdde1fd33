"""Lays a plan out as text. Writing and checking share this one rendering."""

import re
from typing import Any

import jinja2

from gen_ci.matrix.reader import Problem
from gen_ci.pipeline.project import Project
from gen_ci.resources import TEMPLATES
from gen_ci.workflow import emit
from gen_ci.workflow.plan import plan

MAX_WORKFLOW_BYTES = 512_000  # GitHub's limit
JOB_TEMPLATE = "job.yml.j2"


def render(project: Project) -> str:
    planned = plan(project)
    templates = environment(jinja2.Environment, jinja2.FileSystemLoader(TEMPLATES))
    render_job = render_stage = templates.get_template(JOB_TEMPLATE).render
    if project.matrix.templates:
        from gen_ci.workflow.overrides import overridden

        render_stage = overridden(project, project.matrix.templates)

    jobs, size = [], 0
    for job in planned.jobs:
        jobs.append((render_stage if job.stage else render_job)(job=job))
        size += len(jobs[-1])
        _check_size(project, size)  # as it grows, so that the refusal is quick
    text = templates.get_template("workflow.yml.j2").render(plan=planned, jobs=jobs)
    _check_size(project, len(text.encode()))

    if _has_users_syntax(project):
        from gen_ci.workflow.verify import problems

        if found := list(problems(project, text)):
            raise project.document.error(*found)
    return text


def environment(kind: type[jinja2.Environment], loader: jinja2.BaseLoader) -> jinja2.Environment:
    # Jinja's own delimiters would collide with `${{ }}`.
    delimiters = "<%", "%>", "<<", ">>", "<#", "#>"
    made = kind(*delimiters, trim_blocks=True, keep_trailing_newline=True, optimized=False)
    made.loader, made.undefined = loader, jinja2.StrictUndefined
    filters: dict[str, Any] = {"yaml": emit.block, "scalar": emit.scalar, "comment": emit.comment}
    made.filters |= filters | {"nest": _nest}
    return made


def _nest(lines: str, indent: int) -> str:
    return re.sub(r"(?m)^(?=.)", " " * indent, lines)


def _check_size(project: Project, size: int) -> None:
    if size > MAX_WORKFLOW_BYTES:
        message = f"the workflow is over GitHub's {MAX_WORKFLOW_BYTES:,} bytes; split the matrix"
        raise project.document.error(Problem(("stages",), message))


def _has_users_syntax(project: Project) -> bool:
    """Whether anything that gen-ci did not write is live in the workflow."""
    matrix = project.matrix
    return bool(matrix.templates or matrix.jobs) or any(
        stage.before or stage.after or any("${{" in value for value in stage.env.values())
        for stage in matrix.stages.values()
    )
