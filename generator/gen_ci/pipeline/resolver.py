"""Turns the graph's nodes into jobs."""

from gen_ci.matrix.model import Matrix
from gen_ci.pipeline.job import Job, variant_values
from gen_ci.pipeline.key import JobKey
from gen_ci.pipeline.tools import Tools
from gen_ci.pipeline.variants import Node


class Resolver:
    """Jobs with the same core and toolchain share their tools."""

    def __init__(self, matrix: Matrix) -> None:
        self._matrix = matrix
        self._tools: dict[tuple[str | None, str | None], Tools] = {}

    def job(self, node: Node) -> Job:
        return Job.resolve(self._matrix, node, self._tools_of(node))

    def toolsets(self, nodes: list[Node]) -> list[Tools]:
        """Those of the jobs, and of each core that has no job or names a toolchain of its own."""
        used = {self._tools_of(node).core for node in nodes}
        for name, core in self._matrix.cores.items():
            if core.toolchain or name not in used:
                self._tools_of(Node(JobKey("", name)))
        return list(self._tools.values())

    def _tools_of(self, node: Node) -> Tools:
        values = variant_values(self._matrix, node).values()
        name = next((value.toolchain for value in reversed(values) if value.toolchain), None)
        key = node.key.core, name
        if key not in self._tools:
            self._tools[key] = Tools.of(self._matrix, *key)
        return self._tools[key]
