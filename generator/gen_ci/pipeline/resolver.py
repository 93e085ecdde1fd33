"""Turns the graph's nodes into jobs."""

from gen_ci.matrix.model import Matrix
from gen_ci.pipeline.inputs import Inputs
from gen_ci.pipeline.job import Job, variant_values
from gen_ci.pipeline.key import JobKey
from gen_ci.pipeline.tools import Tools
from gen_ci.pipeline.variants import Node, Origin


class Resolver:
    """Makes each job from parts that it shares with the others of its stage, core or variant."""

    def __init__(self, matrix: Matrix) -> None:
        self._matrix = matrix
        self._tools: dict[tuple[str | None, str | None], tuple[Tools, Inputs]] = {}
        self._stage_inputs = {name: Inputs.of_stage(stage) for name, stage in matrix.stages.items()}
        self._value_inputs: dict[Origin, Inputs] = {}

    def job(self, node: Node) -> Job:
        tools, core_inputs = self._tools_of(node)
        of_values = (
            self._value_inputs.setdefault(origin, Inputs([value.env, value.cmake]))
            for origin, value in variant_values(self._matrix, node).items()
        )
        inputs = self._stage_inputs[node.key.stage], core_inputs, *of_values
        return Job.resolve(self._matrix, node, tools, inputs)

    def toolsets(self, nodes: list[Node]) -> list[Tools]:
        """Those of the jobs, and of each core that has no job or names a toolchain of its own."""
        used = {self._tools_of(node)[0].core for node in nodes}
        for name, core in self._matrix.cores.items():
            if core.toolchain or name not in used:
                self._tools_of(Node(JobKey("", name)))
        return [tools for tools, _ in self._tools.values()]

    def _tools_of(self, node: Node) -> tuple[Tools, Inputs]:
        values = variant_values(self._matrix, node).values()
        name = next((value.toolchain for value in reversed(values) if value.toolchain), None)
        key = node.key.core, name
        if key not in self._tools:
            tools = Tools.of(self._matrix, *key)
            core = self._matrix.cores.get(node.key.core or "")
            self._tools[key] = tools, Inputs.of_core(core, tools)
        return self._tools[key]
