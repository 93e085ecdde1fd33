"""The command line of a test."""

import re
from typing import NamedTuple

from gen_ci.execution.workspace import Workspace
from gen_ci.matrix.tests import Test
from gen_ci.pipeline.job import WORK_FOLDER


class Launch(NamedTuple):
    """Its paths start at the root, whose commas and spaces a simulator might misread."""

    name: str
    test: Test
    program: str
    command: list[str]
    uart: str | None  # the file that takes the program's output
    exits: bool


def program_of(workspace: Workspace, name: str) -> str:
    place = workspace.job.place("tests", name, "program")
    program = workspace.expand(workspace.locate(workspace.job.stage.tests[name].program), place)
    return f"./{program}" if "/" not in program or program.startswith("-") else program


def launch_of(workspace: Workspace, name: str) -> Launch:
    job = workspace.job
    test, simulator = job.stage.tests[name], job.simulator
    program = program_of(workspace, name)
    place = job.place("tests", name, "args")
    args = [workspace.expand(workspace.locate(each), place) for each in test.args]
    if not simulator:
        return Launch(name, test, program, [program, *args], None, exits=True)

    command_place = "cores", str(job.key.core), "simulator", "command"
    template = [workspace.expand(word, command_place) for word in simulator.command]
    uart = f"{WORK_FOLDER}/uart/{job.id}/{name}.log"
    has_uart = any("{uart}" in word for word in template)
    command = fill(template, program, args, uart)
    return Launch(name, test, program, command, uart if has_uart else None, simulator.exits)


def fill(template: list[str], program: str, args: list[str], uart: str) -> list[str]:
    def semihosting(values: list[str]) -> str:
        """QEMU takes one `arg=` for each, and reads a doubled comma as a comma."""
        return "".join(f",arg={value.replace(',', ',,')}" for value in values)

    values = {
        ",arg={program}": semihosting([program]),
        ",arg={args}": semihosting(args),
        "{program}": program,
        "{args}": " ".join(args),
        "{uart}": uart,
    }
    placeholder = re.compile("|".join(map(re.escape, values)))
    command: list[str] = []
    for word in template:
        command += args if word == "{args}" else [placeholder.sub(lambda m: values[m[0]], word)]
    return command
