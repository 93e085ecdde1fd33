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
from gen_ci.workflow.render import JOB_TEMPLATE, environment


def overridden(project: Project, folder: str) -> Callable[..., str]:
    """A function that renders one job, with the overrides of `folder`."""
    files = sorted((project.root / folder).glob("*.j2"))
    if not files:
        raise project.document.error(Problem(("templates",), f"{folder} has no .j2 file"))

    sources = {JOB_TEMPLATE: (TEMPLATES / JOB_TEMPLATE).read_text("utf-8")}
    loader = jinja2.FunctionLoader(lambda name: (sources[name], name, None))
    templates = environment(SandboxedEnvironment, loader)  # lint runs on strangers' branches
    blocks = templates.get_template(last := JOB_TEMPLATE).blocks
    for file in files:
        name = os.path.relpath(file)
        if file.stem not in blocks:
            raise InvalidFileError(Finding("template", unknown("block", file.stem, blocks), name))
        # Each extends the one before. The wrapper adds no line, so errors name the right one.
        sources[name] = (
            f"<% extends {last!r} %><% block {file.stem} +%>{_text(file)}\n<% endblock %>"
        )
        last = name

    def render(**context: object) -> str:
        try:
            return templates.get_template(last).render(context)
        except Exception as error:  # a template can raise anything
            frames = traceback.extract_tb(error.__traceback__)
            frame = next(frame for frame in reversed(frames) if frame.filename in sources)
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
