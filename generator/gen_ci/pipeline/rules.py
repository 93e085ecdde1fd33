"""Rules that span several keys of a matrix whose keys are each valid."""

from collections.abc import Iterator

from gen_ci.matrix.model import Matrix
from gen_ci.matrix.reader import KeyPath, Problem
from gen_ci.matrix.stages import Stage
from gen_ci.matrix.values import Container, Variable
from gen_ci.pipeline.job import Job
from gen_ci.pipeline.tools import Tools


def problems(matrix: Matrix, jobs: dict[str, Job]) -> Iterator[Problem]:
    if matrix.store and not matrix.repository:
        yield Problem(("store",), "a store needs `repository`, the home repository")
    if not jobs:
        yield Problem(("stages",), "no stage has a job, since their cores are all disabled")
    yield from _runner(matrix.runner, ("runner",))
    for name, toolchain in matrix.toolchains.items():
        yield from _container(toolchain.container, ("toolchains", name, "container"))
        if toolchain.installed and not (
            toolchain.installed.variable or toolchain.installed.default
        ):
            yield Problem(("toolchains", name, "installed"), "give a folder, or a `variable`")
    for name in matrix.cores:
        yield from _core(matrix, name)
    for name, stage in matrix.stages.items():
        yield from _stage(matrix, stage, ("stages", name))
    for job in jobs.values():
        yield from _tests(job)


def _runner(runner: Variable | None, path: KeyPath) -> Iterator[Problem]:
    if runner and not runner.default:
        yield Problem(path, "give a `default`: pull requests from forks see no variables")


def _container(container: Container | None, path: KeyPath) -> Iterator[Problem]:
    if container and bool(container.username) != bool(container.password_secret):
        yield Problem(path, "`username` and `password_secret` go together")


def _core(matrix: Matrix, name: str) -> Iterator[Problem]:
    tools, path = Tools.of(matrix, name), ("cores", name)
    if (tools.toolchain.kind == "xtensa") != bool(tools.config):
        yield Problem((*path, "config"), "`config` and a toolchain of `kind: xtensa` go together")
    if not matrix.store and tools.uses_store:
        yield Problem(path, "an archive of this core has a `key`, but the matrix has no `store`")


def _stage(matrix: Matrix, stage: Stage, path: KeyPath) -> Iterator[Problem]:
    yield from _runner(stage.runner, (*path, "runner"))
    yield from _container(stage.container, (*path, "container"))
    if stage.nightly and not matrix.triggers.schedule:
        yield Problem((*path, "nightly"), "a nightly stage needs `triggers.schedule`")
    spellings: dict[str, str] = {}
    for name in stage.env:
        if (first := spellings.setdefault(name.lower(), name)) != name:
            yield Problem((*path, "env", name), f"GitHub takes this for a duplicate of {first!r}")
    for name, test in stage.tests.items():
        if test.cores == []:
            yield Problem((*path, "tests", name, "cores"), "is empty, so the test would never run")


def _tests(job: Job) -> Iterator[Problem]:
    path, tests, simulator = job.place("tests"), job.tests, job.simulator
    if not (tests or job.stage.run or job.stage.cmake):
        message = f"no test is for {job.key.core!r}, so its job would pass on nothing"
        yield Problem(path, f"{message}; narrow the stage's `cores`")
    if not (job.key.core and tests):
        return
    if not simulator:
        yield Problem(("cores", job.key.core), f"needs a `simulator` for {job.key.stage!r}")
        return
    for name, test in tests.items():
        if not test.expect.reads_output:
            message = "a simulator can exit 0 after a crash: give `contains`, `values` or `gtest`"
            yield Problem((*path, name, "expect"), message)
        if test.args and not any("{args}" in word for word in simulator.command):
            message = f'the simulator of {job.key.core!r} has no "{{args}}" to take them'
            yield Problem((*path, name, "args"), message)
