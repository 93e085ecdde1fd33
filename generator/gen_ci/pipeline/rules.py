"""Rules that span several keys of a matrix whose keys are each valid."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from gen_ci.findings import unknown
from gen_ci.matrix.events import fault_in_filters
from gen_ci.matrix.model import Matrix
from gen_ci.matrix.raw import Step, WorkflowJob
from gen_ci.matrix.reader import KeyPath, Problem
from gen_ci.matrix.stages import Stage
from gen_ci.matrix.triggers import Triggers
from gen_ci.matrix.values import Container
from gen_ci.pipeline import expression_rules
from gen_ci.pipeline.job import Job, variant_values
from gen_ci.pipeline.tools import Tools
from gen_ci.pipeline.variants import Node, Origin


def problems(
    matrix: Matrix, nodes: list[Node], jobs: dict[str, Job], toolsets: list[Tools]
) -> Iterator[Problem]:
    if matrix.store and not matrix.repository:
        yield Problem(("store",), "a store needs `repository`, the home repository")
    if not jobs:
        yield Problem(("stages",), "no stage has a job, since their cores are all disabled")
    yield from _triggers(matrix.triggers)
    yield from _variants(matrix, nodes)
    yield from expression_rules.matrix_problems(matrix)
    for name, toolchain in matrix.toolchains.items():
        yield from _container(toolchain.container, ("toolchains", name, "container"))
        if toolchain.installed and not (
            toolchain.installed.variable or toolchain.installed.default
        ):
            yield Problem(("toolchains", name, "installed"), "give a folder, or a `variable`")
    for tools in toolsets:
        yield from _tools(matrix, tools)
    for name, raw in matrix.jobs.items():
        yield from _step_ids(raw.steps, ("jobs", name))
        yield from _handovers(matrix, raw, ("jobs", name, "steps"))
    for name, stage in matrix.stages.items():
        yield from _stage(matrix, stage, ("stages", name))
    yield from _needs(matrix)
    for job in jobs.values():
        yield from _tests(job)
    tests = [name for stage in matrix.stages.values() for name in stage.tests]
    for name, core in matrix.cores.items():
        for test in (each for each in core.broken if each not in tests):
            yield Problem(("cores", name, "broken", test), unknown("test", test, tests))


def _needs(matrix: Matrix) -> Iterator[Problem]:
    """One stage's `if` or `optional` must not excuse a job that does not say so itself."""
    for section, entries in (("stages", matrix.stages), ("jobs", matrix.jobs)):
        for name, entry in entries.items():
            for need in filter(matrix.stages.__contains__, entry.needs):
                needed, place = matrix.stages[need], (section, name, "needs")
                if needed.condition is not None and entry.condition is None:
                    message = f"it is skipped whenever {need!r} is, so give it an `if` too"
                    yield Problem(place, message)
                if needed.optional and isinstance(entry, Stage) and not entry.optional:
                    yield Problem(place, f"{need!r} may fail, so this stage must be `optional` too")


def _triggers(triggers: Triggers) -> Iterator[Problem]:
    for name, filters in triggers.events.items():
        if fault := fault_in_filters(name, filters):
            yield Problem(("triggers", "events", name), fault)
    if "push" in triggers.events and not triggers.branches:
        yield Problem(("triggers", "events", "push"), "its filters need `triggers.branches`")
    yield from _duplicates(triggers.inputs, ("triggers", "inputs"))


def _duplicates(names: Iterable[str], path: KeyPath) -> Iterator[Problem]:
    spellings: dict[str, str] = {}
    for name in names:
        if (first := spellings.setdefault(name.lower(), name)) != name:
            yield Problem((*path, name), f"GitHub takes this for a duplicate of {first!r}")


def _step_ids(steps: Iterable[Step], path: KeyPath) -> Iterator[Problem]:
    ids = [str(step.id).lower() for step in steps if step.id is not None]
    for step_id, count in Counter(ids).items():
        if step_id.startswith("gen-ci") and path[0] == "stages":
            yield Problem(path, "step ids that start with gen-ci are gen-ci's own")
        elif count > 1 or not re.fullmatch(r"(?!__)[a-z_][\w-]*", step_id, re.ASCII):
            fault = (
                "is used twice" if count > 1 else "must be a letter, then letters, digits, _ and -"
            )
            yield Problem(path, f"the step id {step_id!r} {fault}")


def _handovers(matrix: Matrix, raw: WorkflowJob, path: KeyPath) -> Iterator[Problem]:
    needed = [need for need in raw.needs if need in matrix.stages]
    for index, step in enumerate(raw.steps):
        if step.handover:
            kind, stage = step.handover
            if stage not in needed:
                yield Problem((*path, index, kind), unknown("stage among its needs", stage, needed))
            elif kind == "artifacts" and not matrix.stages[stage].artifacts:
                yield Problem((*path, index, kind), f"the stage {stage!r} has no `artifacts`")


def _variants(matrix: Matrix, nodes: list[Node]) -> Iterator[Problem]:
    """No setting of a value is silently lost."""
    without_build: dict[Origin, bool] = {}
    for node in nodes:
        stage, values = matrix.stages[node.key.stage], variant_values(matrix, node)
        axes = list({origin.axis: 0 for origin, value in values.items() if value.toolchain})
        if len(axes) > 1:
            message = f"the axes {axes[0]!r} and {axes[1]!r} both set `toolchain`"
            yield Problem(("stages", node.key.stage, "variants"), message)
        for origin in (origin for origin, value in values.items() if value.cmake):
            without_build[origin] = without_build.get(origin, True) and not stage.cmake
    for name, axis, value in filter(without_build.get, without_build):
        message = "no stage with this value has `cmake`; for a script, use `env`"
        yield Problem(("stages", name, "variants", axis, value, "cmake"), message)


def _container(container: Container | None, path: KeyPath) -> Iterator[Problem]:
    if container and bool(container.username) != bool(container.password_secret):
        yield Problem(path, "`username` and `password_secret` go together")


def _tools(matrix: Matrix, tools: Tools) -> Iterator[Problem]:
    path = ("cores", tools.core) if tools.core else ("toolchains", str(tools.name))
    if tools.toolchain.takes_config != bool(tools.config):
        message = "a core's `config` and a toolchain of `kind: xtensa` go together"
        yield Problem((*path, "config" if tools.core else "kind"), message)
    if not matrix.store and tools.uses_store:
        whose = "core" if tools.core else "toolchain"
        yield Problem(
            path, f"an archive of this {whose} has a `key`, but the matrix has no `store`"
        )


def _stage(matrix: Matrix, stage: Stage, path: KeyPath) -> Iterator[Problem]:
    yield from _container(stage.container, (*path, "container"))
    if stage.nightly and not matrix.triggers.schedule:
        yield Problem((*path, "nightly"), "a nightly stage needs `triggers.schedule`")
    yield from _duplicates(stage.env, (*path, "env"))
    yield from _duplicates(stage.variants, (*path, "variants"))
    yield from _step_ids((*stage.before, *stage.after), path)
    if stage.permissions.get("contents") == "none":
        yield Problem((*path, "permissions", "contents"), "the checkout needs to read them")
    for name, test in stage.tests.items():
        if test.cores == []:
            yield Problem((*path, "tests", name, "cores"), "is empty, so the test would never run")


def _tests(job: Job) -> Iterator[Problem]:
    path, tests, simulator = job.place("tests"), job.tests, job.simulator
    if not (tests or job.stage.builds):
        message = f"no test is for {job.key.core!r}, so its job would pass on nothing"
        yield Problem(path, f"{message}; narrow the stage's `cores`")
    if not (job.key.core and tests):
        return
    if not simulator:
        yield Problem(("cores", job.key.core), f"needs a `simulator` for {job.key.stage!r}")
        return
    for name, test in tests.items():
        if not test.expect.reads_output:
            message = (
                "a simulator can exit 0 after a crash: "
                "give `contains`, `values`, `gtest`, `unity` or `tap`"
            )
            yield Problem((*path, name, "expect"), message)
        if test.args and not any("{args}" in word for word in simulator.command):
            message = f'the simulator of {job.key.core!r} has no "{{args}}" to take them'
            yield Problem((*path, name, "args"), message)
