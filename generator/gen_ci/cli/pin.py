"""`gen-ci pin`."""

from argparse import Namespace

from gen_ci.cli.output import say, show
from gen_ci.pipeline.project import load
from gen_ci.workflow.pins.record import pin


def main(arguments: Namespace) -> int:
    project = load(arguments.file)
    added = pin(project)
    for reference, commit in added.items():
        show(f"{reference} {commit}")
    command = project.command(file=project.document.file)
    say(f"recorded in {arguments.file}; now run `{command}`" if added else "every action is pinned")
    return 0
