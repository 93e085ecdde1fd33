"""The audit of a whole checkout: every rule, for every family."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import NamedTuple

from gen_ci.errors import InvalidFileError
from gen_ci.executorch import cmake
from gen_ci.executorch.build import Build
from gen_ci.executorch.checkout import Checkout, note_if, read_text, shown, unreadable
from gen_ci.executorch.cmake import Configuration, Evaluation
from gen_ci.executorch.cpp.outline import outline
from gen_ci.executorch.kernel_list import KernelList, read_kernel_list
from gen_ci.executorch.kernels import check_kernels
from gen_ci.executorch.layout import Family, check_layout, find_families
from gen_ci.executorch.paths import check_paths
from gen_ci.executorch.rules import Rule
from gen_ci.findings import Finding
from gen_ci.matrix.reader import Problem
from gen_ci.pipeline.project import Project


class Audit(NamedTuple):
    findings: list[Finding]
    kernels: dict[str, int]  # how many each family lists

    @property
    def passed(self) -> bool:
        return all(finding.severity == "note" for finding in self.findings)


def audit(project: Project) -> Audit:
    checkout = Checkout(project.root)
    result = Audit(list(check_paths(project, checkout)), {})
    layout = project.matrix.layout
    if layout and (backend := project.root / layout.backend).exists():
        families = find_families(backend) if backend.is_dir() else []
        result.findings.extend(check_layout(project, checkout, backend, families))
        _FamilyAuditor(project, checkout, families).add_to(result)
    # A finding in shared code can be an error for one family and a note for a disabled one.
    # Only the error is kept.
    errors = {finding for finding in result.findings if finding.severity == "error"}
    distinct = (
        finding
        for finding in dict.fromkeys(result.findings)
        if finding.severity == "error" or finding._replace(severity="error") not in errors
    )
    return result._replace(findings=sorted(distinct, key=lambda each: (each.file, each.line or 0)))


class _FamilyAuditor:
    def __init__(self, project: Project, checkout: Checkout, families: list[Family]) -> None:
        self._project, self._checkout, self._families = project, checkout, families
        # Families share most headers, and many sources.
        self._outline_of = cache(lambda file: outline(read_text(Path(file))))

    def add_to(self, result: Audit) -> None:
        root = self._project.root
        with ThreadPoolExecutor(max_workers=4) as pool:  # CMake runs while Python parses
            runs = {
                family: {
                    core: pool.submit(cmake.evaluate, family, configuration, root)
                    for core, configuration in self._configurations(family).items()
                }
                for family in self._families
            }
            for family, evaluations in runs.items():
                cores = [self._project.matrix.cores[name] for name in family.cores(self._project)]
                is_disabled = cores and all(core.disabled for core in cores)
                for core, run in evaluations.items():
                    findings = self._check(family, core, run, result.kernels)
                    result.findings.extend(note_if(is_disabled, finding) for finding in findings)

    def _configurations(self, family: Family) -> dict[str | None, Configuration]:
        """How its first CMake stage configures each core. Cores configured alike count once."""
        project = self._project
        names = family.cores(project)
        found: dict[str | None, Configuration] = {}
        for name in [name for name in names if not project.matrix.cores[name].disabled] or names:
            builds = (j for j in project.jobs.values() if j.key.core == name and j.stage.cmake)
            job = next(builds, None)
            options = job.cmake_options if job else project.tools(name).cmake
            source = job.stage.cmake.source if job and job.stage.cmake else "."
            configuration = Configuration(
                project.root / ("." if "$ENV{" in source else source),
                {option.name: option.text for option in options},
            )
            if configuration not in found.values():
                found[name] = configuration
        return found or {None: Configuration(project.root, {})}

    def _check(
        self, family: Family, core: str | None, run: Future[Evaluation], counts: dict[str, int]
    ) -> Iterator[Finding]:
        others = [other.folder for other in self._families if other != family]
        try:
            build = Build(run.result(), family, others, self._checkout)
            listed = self._kernel_list(family, build.kernel_list or family.kernel_list)
            counts[family.name] = len(listed.kernels)
            yield from listed.findings + build.findings
            if build.is_complete:
                yield from self._check_build(family, core, build, listed)
        except InvalidFileError as error:
            yield from error.findings
        except OSError as error:
            yield from unreadable(Path(error.filename or family.folder), error.strerror).findings

    def _kernel_list(self, family: Family, path: Path) -> KernelList:
        if path.exists():
            return read_kernel_list(path)
        absent = Rule.MISSING_LIST.finding(self._checkout.absence(path), shown(family.folder))
        return KernelList("", {}, [], [note_if(not family.cores(self._project), absent)])

    def _check_build(
        self, family: Family, core: str | None, build: Build, listed: KernelList
    ) -> Iterator[Finding]:
        if core and build.family_built_instead and not self._project.matrix.cores[core].disabled:
            chosen = build.family_built_instead.name
            message = f"with its CMake options, the backend builds {chosen}, not {family.name}"
            problem = Problem(("cores", core), message)
            yield Rule.OTHER_FAMILY.adopt(self._project.document.locate(problem))
        is_reached = any(source.is_relative_to(family.folder) for source in build.sources)
        if is_reached or cmake.entries(family):
            yield from check_kernels(listed, build, family, self._checkout, self._outline_of)
        elif listed.kernels:
            message = f"no {cmake.LISTS} in or above this folder compiles any of its sources"
            yield note_if(not core, Rule.CMAKE.finding(message, shown(family.folder)))
