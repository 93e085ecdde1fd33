"""`gen-ci upgrade`."""

from argparse import Namespace

from gen_ci.cli.generate import generate
from gen_ci.cli.output import say
from gen_ci.matrix.edit import set_value
from gen_ci.pipeline.project import load
from gen_ci.vendoring.presets import renew_schema
from gen_ci.vendoring.tool import provide


def main(arguments: Namespace) -> int:
    project = load(arguments.file)
    tool = provide(project.root, project.matrix.tool, say)
    if tool.removeprefix("./") != project.matrix.tool:
        set_value(arguments.file, "tool", tool)
        say(f"set `tool` to {tool}")
    renew_schema(arguments.file)
    return generate(arguments.file, check=False)
