"""`gen-ci init`."""

from argparse import Namespace

from gen_ci.cli.output import say
from gen_ci.pipeline.project import load
from gen_ci.vendoring.presets import start


def main(arguments: Namespace) -> int:
    to_do = start(arguments.file, arguments.preset, say)
    project, file = load(arguments.file), str(arguments.file)
    adapt = to_do and f"{to_do}. Then "
    say(
        f"next: {adapt}`{project.command('run', file=file)}` runs the jobs here, "
        f"and `{project.command(file=file)}` writes the workflow"
    )
    return 0
