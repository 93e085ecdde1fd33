"""Expands stages, cores, variants and shards into jobs.

This works on names in the data as it was read, before validation, so that one run reports both
its problems and those that the models find.
"""

import fnmatch
import re
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from typing import Any

from gen_ci.findings import unknown
from gen_ci.matrix.reader import KeyPath, Problem
from gen_ci.matrix.stages import MAX_SHARDS
from gen_ci.matrix.values import as_list
from gen_ci.pipeline.key import BUILT_IN_JOBS, JobKey
from gen_ci.pipeline.variants import MAX_COMBINATIONS, Axes, Combinations, Need, Node, axes_of

MAX_JOBS = 2000
MAX_ID_LENGTH = 100  # GitHub's limit


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _names(value: Any) -> list[str]:
    items = as_list(value)
    return [str(item) for item in items if isinstance(item, str)] if isinstance(items, list) else []


class Graph:
    """`nodes` has every job after the jobs that it needs, and otherwise in the file's order."""

    def __init__(self, data: dict[str, Any]) -> None:
        self.nodes: list[Node] = []
        self.disabled: list[Node] = []  # the jobs that disabled cores would have
        self.problems: list[Problem] = []
        # The jobs of each stage and raw job, by core. Disabled cores are among them.
        self._nodes_of: dict[str, dict[str | None, list[Node]]] = {}
        self._axes_of: dict[str, Axes] = {}
        self._cores = {name: _mapping(core) for name, core in _mapping(data.get("cores")).items()}
        self._stages = _mapping(data.get("stages"))
        self._entries = {
            name: _mapping(entry)
            for name, entry in (*self._stages.items(), *_mapping(data.get("jobs")).items())
        }
        self._owners = dict.fromkeys(BUILT_IN_JOBS, "a job that gen-ci adds")

        for name in self._stages.keys() & _mapping(data.get("jobs")):
            self._report(("jobs", name), f"job id {name!r} collides with a stage of that name")
        self._toolchains = _mapping(data.get("toolchains"))
        for name, core in self._cores.items():
            self._known("toolchain", core, ("cores", name, "toolchain"), self._toolchains)
        self._needs = {
            name: self._known("stage", entry, (*self._path(name), "needs"), self._entries)
            for name, entry in self._entries.items()
        }
        for name in self._in_order():
            self._expand(name)
            if len(self.nodes) > MAX_JOBS:
                self._report(("stages",), f"more than {MAX_JOBS:,} jobs; split the matrix")
                break

    def _path(self, name: str) -> KeyPath:
        return ("stages" if name in self._stages else "jobs", name)

    def _report(self, path: KeyPath, message: str) -> None:
        self.problems.append(Problem(path, message))

    def _known(self, kind: str, entry: Any, path: KeyPath, known: dict[str, Any]) -> list[str]:
        """The names at `path` that exist, each once. The others are reported."""
        value = entry.get(path[-1])
        for index, name in enumerate(_names(value)):
            if name not in known:
                place = (*path, index) if isinstance(value, list) else path
                self._report(place, unknown(kind, name, known))
        return [name for name in dict.fromkeys(_names(value)) if name in known]

    def _in_order(self) -> Iterator[str]:
        while True:
            try:
                TopologicalSorter(self._needs).prepare()
                break
            except CycleError as error:
                cycle = error.args[1][::-1]
                message = f"needs form a cycle: {' -> '.join(cycle)}"
                self._report((*self._path(cycle[0]), "needs"), message)
                self._needs[cycle[0]].remove(cycle[1])
        # Depth first, because the sorter's own order would pull a pipeline's stages apart.
        pending, done = list(reversed(self._needs)), set()
        while pending:
            if waiting := [need for need in self._needs[pending[-1]] if need not in done]:
                pending += reversed(waiting)
            elif (name := pending.pop()) not in done:
                done.add(name)
                yield name

    def _cores_of(self, name: str) -> list[str]:
        entry = self._entries[name]
        inherited = {core: 0 for need in self._needs[name] for core in self._nodes_of[need] if core}
        if name not in self._stages:
            return []
        if "cores" not in entry:
            return list(inherited)
        path = ("stages", name, "cores")
        if _names(entry["cores"]) == ["all"]:
            cores = list(self._cores)
            if not cores:
                self._report(path, "the matrix has no cores")
        else:
            cores = self._known("core", entry, path, self._cores)
        for core in cores:
            if inherited and core not in inherited:
                self._report(path, f"no stage that it needs runs for the core {core!r}")
        return cores

    def _expand(self, name: str) -> None:
        cores = self._cores_of(name)
        for test_name, test in _mapping(self._entries[name].get("tests")).items():
            path = ("stages", name, "tests", test_name, "cores")
            self._known("core of this stage", _mapping(test), path, dict.fromkeys(cores))
        self._nodes_of[name] = {}
        nodes = self._without_exceptions(name, self._combinations(name, [*cores] or [None]))
        self._axes_of[name] = axes_of(nodes)
        for node in nodes:
            for shard in self._shards(name):
                self._add(node._replace(key=node.key._replace(shard=shard)))
            if len(self.nodes) > MAX_JOBS:
                return

    def _combinations(self, name: str, cores: list[str | None]) -> list[Node]:
        entry, own = self._entries[name], self._own_axes(name)
        gathers = entry.get("cores") == [] or entry.get("variants") == {}
        inherits = name in self._stages and not gathers
        by_core = [
            Combinations(JobKey(name, core), own, list(self._needs_for(name, core)), inherits)
            for core in cores
        ]
        if sum(each.count for each in by_core) > MAX_COMBINATIONS:
            self._report(self._path(name), f"more than {MAX_COMBINATIONS:,} combinations")
            return []
        nodes = [node for each in by_core for node in each]
        if not (nodes or self.problems):
            self._report(self._path(name), "the stages that it needs share no variant with it")
        return nodes

    def _own_axes(self, name: str) -> Axes:
        axes = {}
        for axis, values in _mapping(self._entries[name].get("variants")).items():
            path = (*self._path(name), "variants", axis)
            axes[axis] = list(dict.fromkeys(values if isinstance(values, dict) else _names(values)))
            offered = [v for need in self._needs[name] for v in self._axes_of[need].get(axis, ())]
            if not (axes[axis] or offered):
                self._report(path, "has no values, and no stage that it needs has this axis")
            for value in axes[axis]:
                if offered and value not in offered:
                    self._report(path, unknown("value of the stages it needs", value, offered))
                settings = _mapping(_mapping(values).get(value))
                self._known("toolchain", settings, (*path, value, "toolchain"), self._toolchains)
        return axes

    def _needs_for(self, name: str, core: str | None) -> Iterator[Need]:
        for need in self._needs[name]:
            by_core = self._nodes_of[need]
            if core:
                nodes = by_core.get(core) or by_core.get(None, [])
            else:
                nodes = [n for c, each in by_core.items() if not self._is_disabled(c) for n in each]
                if by_core and not nodes:
                    self._report(
                        (*self._path(name), "needs"), f"every core of {need!r} is disabled"
                    )
            if nodes:
                yield Need(nodes, self._axes_of[need])

    def _without_exceptions(self, name: str, nodes: list[Node]) -> list[Node]:
        path = (*self._path(name), "except")
        labels = [node.key.id[len(name) + 1 :] for node in nodes]
        excepted: set[str] = set()
        for index, pattern in enumerate(_names(self._entries[name].get("except"))):
            matches = fnmatch.filter(labels, pattern.replace(".", "_"))
            if nodes and not matches:
                example = f", such as {labels[0]!r}" if labels[0] else ""
                message = f"{pattern!r} matches no combination of core and values{example}"
                self._report((*path, index), message)
            excepted.update(matches)
        kept = [node for node, label in zip(nodes, labels, strict=True) if label not in excepted]
        if nodes and not kept:
            self._report(path, "leaves the stage with no job")
        return kept

    def _shards(self, name: str) -> list[tuple[int, int] | None]:
        text = str(self._entries[name].get("shards"))
        count = min(int(text), MAX_SHARDS) if re.fullmatch("[0-9]{1,9}", text) else 1
        return [(number, count) for number in range(1, count + 1)] if count > 1 else [None]

    def _is_disabled(self, core: str | None) -> bool:
        return core is not None and "disabled" in self._cores[core]

    def _add(self, node: Node) -> None:
        key = node.key
        name, job_id = key.stage, key.id
        self._nodes_of[name].setdefault(key.core, []).append(node)
        if self._is_disabled(key.core):
            self.disabled.append(node)
            return
        owner = self._owners.get(job_id.lower())  # GitHub compares ids without case
        if (key.variant or key.shard) and job_id in self._stages:  # `gen-ci run` takes either
            owner = "a stage of that name"
        if owner:
            self._report(self._path(name), f"job id {job_id!r} collides with {owner}")
        if len(job_id) > MAX_ID_LENGTH:
            self._report(self._path(name), f"job id {job_id!r} is over {MAX_ID_LENGTH} characters")
        self._owners[job_id.lower()] = f"a job of {name!r}"
        self.nodes.append(node)
