"""Expands stages and cores into jobs.

This works on names in the data as it was read, before validation, so that one run reports both
its problems and those that the models find.
"""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from typing import Any

from gen_ci.findings import unknown
from gen_ci.matrix.reader import KeyPath, Problem
from gen_ci.matrix.values import as_list
from gen_ci.pipeline.key import BUILT_IN_JOBS, JobKey

MAX_JOBS = 2000
MAX_ID_LENGTH = 100  # GitHub's limit


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _names(value: Any) -> list[str]:
    items = as_list(value)
    return [str(item) for item in items if isinstance(item, str)] if isinstance(items, list) else []


class Graph:
    """`needs` has every job after the jobs that it needs, and otherwise in the file's order."""

    def __init__(self, data: dict[str, Any]) -> None:
        self.needs: dict[JobKey, tuple[str, ...]] = {}
        self.disabled: list[JobKey] = []  # the jobs that disabled cores would have
        self.problems: list[Problem] = []
        self._stage_cores: dict[str, list[str]] = {}  # disabled ones included
        self._cores = {name: _mapping(core) for name, core in _mapping(data.get("cores")).items()}
        self._stages = _mapping(data.get("stages"))
        self._entries = {
            name: _mapping(entry)
            for name, entry in (*self._stages.items(), *_mapping(data.get("jobs")).items())
        }
        self._jobs_of: dict[str, dict[str | None, str]] = {}
        self._owners = dict.fromkeys(BUILT_IN_JOBS, "a job that gen-ci adds")

        for name in self._stages.keys() & _mapping(data.get("jobs")):
            self._report(("jobs", name), f"job id {name!r} collides with a stage of that name")
        toolchains = _mapping(data.get("toolchains"))
        for name, core in self._cores.items():
            self._known("toolchain", core, ("cores", name, "toolchain"), toolchains)
        self._needs = {
            name: self._known("stage", entry, (*self._path(name), "needs"), self._entries)
            for name, entry in self._entries.items()
        }
        for name in self._in_order():
            self._expand(name)
            if len(self.needs) > MAX_JOBS:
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
        inherited = {core: 0 for need in self._needs[name] for core in self._stage_cores[need]}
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
        cores = self._stage_cores[name] = self._cores_of(name)
        own = dict.fromkeys(cores)
        for test_name, test in _mapping(self._entries[name].get("tests")).items():
            path = ("stages", name, "tests", test_name, "cores")
            self._known("core of this stage", _mapping(test), path, own)
        self._jobs_of[name] = {}
        if not cores:
            self._add(JobKey(name))
        for core in cores:
            if "disabled" in self._cores[core]:
                self.disabled.append(JobKey(name, core))
            else:
                self._add(JobKey(name, core))

    def _add(self, key: JobKey) -> None:
        name, core, job_id = key.stage, key.core, key.id
        if owner := self._owners.get(job_id.lower()):  # GitHub compares ids without case
            self._report(self._path(name), f"job id {job_id!r} collides with {owner}")
        if len(job_id) > MAX_ID_LENGTH:
            self._report(self._path(name), f"job id {job_id!r} is over {MAX_ID_LENGTH} characters")
        self._owners[job_id.lower()] = f"a job of {name!r}"
        needs: list[str] = []
        for need in self._needs[name]:
            jobs = self._jobs_of[need]
            if core is None and not jobs:
                self._report((*self._path(name), "needs"), f"every core of {need!r} is disabled")
            needs += [jobs[own] for own in (None, core) if own in jobs] if core else jobs.values()
        self._jobs_of[name][core] = job_id
        self.needs[key] = tuple(needs)
