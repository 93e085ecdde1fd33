"""A project's own templates: `<block>.j2` replaces that block in the job of every stage."""

import os
import traceback
from collections.abc import Callable
from pathlib import Path

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from gen_ci.errors import InvalidFileError
from gen_ci.findings import Finding, unknown
from gen_ci.matrix.reader import Problem
from gen_ci.pipeline.project import Project
from gen_ci.resources import TEMPLATES
from gen_ci.workflow.decisions import Plan, PlannedJob
from gen_ci.workflow.templates import environment, job_template

BLOCKS = ("settings", "checkout", "install", "steps")  # those that a project may replace


def stage_renderer(project: Project, plan: Plan, folder: str) -> Callable[[PlannedJob], str]:
    """A function that renders a stage's job with the overrides in `folder`."""
    files = sorted((project.root / folder).glob("*.j2"))
    if not files:
        raise project.document.error(Problem(("templates",), f"{folder} has no .j2 file"))

    sources: dict[str, tuple[str, str, None]] = {}  # in the form that FunctionLoader asks for
    last = job_template("stage")
    for file in files:
        name = os.path.relpath(file)
        if file.stem not in BLOCKS:
            raise InvalidFileError(Finding("template", unknown("block", file.stem, BLOCKS), name))
        # Each file extends the one before. The wrapper adds no line, so line numbers stay true.
        source = f"<% extends {last!r} %><% block {file.stem} +%>{_text(file)}\n<% endblock %>"
        sources[name], last = (source, name, None), name

    loaders = jinja2.FunctionLoader(sources.get), jinja2.FileSystemLoader(TEMPLATES)
    # The sandbox is there because people run `gen-ci --check` on strangers' branches.
    templates = environment(plan, jinja2.ChoiceLoader(loaders), SandboxedEnvironment)

    def render(job: PlannedJob) -> str:
        try:
            return templates.get_template(last).render(job=job)
        except Exception as error:  # a template can raise anything
            frames = reversed(traceback.extract_tb(error.__traceback__))
            frame = next(frame for frame in frames if frame.filename in sources)
            message = getattr(error, "message", None) or str(error)
            finding = Finding("template", message, frame.filename, frame.lineno)
            raise InvalidFileError(finding) from None

    return render


def _text(file: Path) -> str:
    try:
        return file.read_text("utf-8-sig").rstrip()
    except UnicodeError:
        finding = Finding("template", "save the file as UTF-8", os.path.relpath(file))
        raise InvalidFileError(finding) from None
