"""The audit of a whole checkout: every rule, for every family."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import NamedTuple

from gen_ci.errors import InputError, InvalidFileError
from gen_ci.executorch import cmake
from gen_ci.executorch.build import Build
from gen_ci.executorch.cmake import Configuration, Evaluation
from gen_ci.executorch.compilation import compile_family
from gen_ci.executorch.configurations import configurations
from gen_ci.executorch.cpp.outline import outline
from gen_ci.executorch.files import ProjectFiles, note_if, read_text, shown, unreadable
from gen_ci.executorch.kernel_list import KernelList, read_kernel_list
from gen_ci.executorch.kernels import check_kernels
from gen_ci.executorch.layout import Family, check_layout, find_families
from gen_ci.executorch.paths import check_paths
from gen_ci.executorch.rules import Rule
from gen_ci.findings import Finding, unknown
from gen_ci.matrix.reader import Problem
from gen_ci.pipeline.project import Project


class Audit(NamedTuple):
    findings: list[Finding]
    kernels: dict[str, int]  # how many each family lists
    compiled: dict[str, int]  # how many sources of each family the compiler checked

    @property
    def passed(self) -> bool:
        return all(finding.severity == "note" for finding in self.findings)


class ToCompile(NamedTuple):
    families: Sequence[str] = ()
    compiler: str = "c++"  # a command, which may have options


_NOTHING = ToCompile()


def audit(project: Project, to_compile: ToCompile = _NOTHING) -> Audit:
    files = ProjectFiles(project.root)
    result = Audit(list(check_paths(project, files)), {}, {})
    layout = project.matrix.layout
    if layout and (backend := project.root / layout.backend).exists():
        families = find_families(backend) if backend.is_dir() else []
        result.findings.extend(check_layout(project, files, backend, families))
        _FamilyAuditor(project, files, families, to_compile).add_to(result)
    for name in to_compile.families:
        if name not in result.kernels:
            raise InputError(f"--compile: {unknown('family', name, result.kernels)}")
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
    def __init__(
        self, project: Project, files: ProjectFiles, families: list[Family], to_compile: ToCompile
    ) -> None:
        self._to_compile = to_compile
        self._project, self._files, self._families = project, files, families
        # Families share most headers, and many sources.
        self._outline_of = cache(lambda file: outline(read_text(Path(file))))

    def add_to(self, result: Audit) -> None:
        root = self._project.root
        with ThreadPoolExecutor(max_workers=4) as pool:  # CMake runs while Python parses
            runs = {
                family: [
                    (core, pool.submit(cmake.evaluate, family, configuration, root))
                    for core, configuration in self._configurations(family)
                ]
                for family in self._families
            }
            for family, evaluations in runs.items():
                cores = [self._project.matrix.cores[name] for name in family.cores(self._project)]
                is_disabled = cores and all(core.disabled for core in cores)
                for core, run in evaluations:
                    findings = self._check(family, core, run, result)
                    result.findings.extend(note_if(is_disabled, finding) for finding in findings)

    def _configurations(self, family: Family) -> list[tuple[str | None, Configuration]]:
        """Each core with each of its configurations. Those that are alike count once."""
        project = self._project
        names = family.cores(project)
        found: list[tuple[str | None, Configuration]] = []
        for name in [name for name in names if not project.matrix.cores[name].disabled] or names:
            for configuration in configurations(project, name):
                if all(configuration != known for _, known in found):
                    found.append((name, configuration))
        return found or [(None, Configuration(project.root, {}))]

    def _check(
        self, family: Family, core: str | None, run: Future[Evaluation], result: Audit
    ) -> Iterator[Finding]:
        others = [other.folder for other in self._families if other != family]
        try:
            build = Build(run.result(), family, others, self._files)
            listed = self._kernel_list(family, build.kernel_list or family.kernel_list)
            result.kernels[family.name] = len(listed.kernels)
            yield from listed.findings + build.findings
            if build.is_complete:
                yield from self._check_build(family, core, build, listed)
            if family.name in self._to_compile.families:
                yield from self._compile(family, core, build, result)
        except InvalidFileError as error:
            yield from error.findings
        except OSError as error:
            yield from unreadable(Path(error.filename or family.folder), error.strerror).findings

    def _compile(
        self, family: Family, core: str | None, build: Build, result: Audit
    ) -> Iterator[Finding]:
        findings, checked = compile_family(family, build, self._to_compile.compiler)
        result.compiled[family.name] = checked
        yield from findings
        reason = core and self._project.matrix.cores[core].disabled
        if not checked:
            message = "none of its sources could be compiled, so nothing was checked"
            yield Rule.COMPILE.finding(message, shown(family.folder))
        elif reason and all(finding.severity == "note" for finding in findings):
            message = f"{family.name} compiles now, and its core is still disabled: {reason}"
            problem = Problem(("cores", str(core), "disabled"), message)
            yield Rule.COMPILES.adopt(self._project.document.locate(problem))

    def _kernel_list(self, family: Family, path: Path) -> KernelList:
        if path.exists():
            return read_kernel_list(path)
        absent = Rule.MISSING_LIST.finding(self._files.absence(path), shown(family.folder))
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
            yield from check_kernels(listed, build, family, self._files, self._outline_of)
        elif listed.kernels:
            message = f"no {cmake.LISTS} in or above this folder compiles any of its sources"
            yield note_if(not core, Rule.CMAKE.finding(message, shown(family.folder)))
