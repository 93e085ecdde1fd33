"""`gen-ci init`."""

from argparse import Namespace

from gen_ci.cli.output import say
from gen_ci.matrix.presets import SCHEMA_FILE, VENDORED, start
from gen_ci.pipeline.project import load


def main(arguments: Namespace) -> int:
    tool = start(arguments.file, arguments.preset)
    say(f"wrote {arguments.file}, and {SCHEMA_FILE} for your editor")
    if not tool or tool.startswith("git+file:"):
        say(
            "jobs cannot install gen-ci from where you did: set `tool` to a git URL at a commit, "
            f"or to a copy or submodule such as {VENDORED}"
        )
    command = load(arguments.file).command(file=str(arguments.file))
    say(f"next: adapt it, and run `{command}` to write the workflow")
    return 0
