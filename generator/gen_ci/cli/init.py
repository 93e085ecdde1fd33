"""`gen-ci init`."""

from argparse import Namespace

from gen_ci.cli.output import say
from gen_ci.pipeline.project import load
from gen_ci.vendoring.presets import start


def main(arguments: Namespace) -> int:
    must_adapt = start(arguments.file, arguments.preset, say)
    project, file = load(arguments.file), str(arguments.file)
    adapt = "give its stages your project's commands and paths. Then " if must_adapt else ""
    say(
        f"next: {adapt}`{project.command('run', file=file)}` runs the jobs here, "
        f"and `{project.command(file=file)}` writes the workflow"
    )
    return 0
