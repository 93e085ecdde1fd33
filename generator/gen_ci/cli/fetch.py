"""`gen-ci fetch CORE`: install a toolchain, and hand its variables to a shell or to later steps."""

import os
import shlex
import sys
from argparse import Namespace

from gen_ci.cli.job_files import hand_to_later_steps
from gen_ci.cli.progress import Console
from gen_ci.pipeline.project import load
from gen_ci.system.environment import in_actions
from gen_ci.toolchain.provide import provide


def main(arguments: Namespace) -> int:
    project = load(arguments.file)
    installation = provide(project, project.tools(arguments.core), Console())
    installation.release()
    variables, path = installation.variables, installation.path
    hand_to_later_steps(variables, path)

    lines = [f"export {name}={_quoted(value)}\n" for name, value in variables.items()]
    if path:
        lines.append(f'export PATH={_quoted(os.pathsep.join(path))}:"$PATH"\n')
    sys.stdout.buffer.write(os.fsencode("".join(lines)))
    return 0


def _quoted(text: str) -> str:
    """For a shell. In a job the lines are also a log, where '' keeps text from being a command."""
    quoted = shlex.quote(text)
    if in_actions():
        return quoted.replace("\n", "\n''").replace("\r", "\r''").replace("##[", "##''[")
    return quoted
