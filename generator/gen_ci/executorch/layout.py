"""The backend's families, and whether the tree has the shape that the matrix expects."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from gen_ci.executorch.files import THIRD_PARTY, ProjectFiles, note_if, shown
from gen_ci.executorch.rules import Rule
from gen_ci.findings import Finding, unknown
from gen_ci.matrix.reader import Problem
from gen_ci.pipeline.project import Project

SOURCE_FOLDERS = ("kernels", "operators")
PORTABLE_FAMILIES = ("generic", "reference")  # they run on the host too, so need no core


class Family(NamedTuple):
    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def backend(self) -> Path:
        return self.folder.parent

    @property
    def kernel_list(self) -> Path:
        own = self.backend / "aot" / f"functions_{self.name}.yaml"
        is_plain = self.name in PORTABLE_FAMILIES and not own.exists()
        return own.with_name("functions.yaml") if is_plain else own

    def cores(self, project: Project) -> list[str]:
        return [name for name, core in project.matrix.cores.items() if core.family == self.name]


def find_families(backend: Path) -> list[Family]:
    return [
        family
        for family in map(Family, sorted(backend.iterdir()))
        if (family.folder / "operators").is_dir()
        or (family.folder.is_dir() and family.kernel_list.exists())
    ]


def check_layout(
    project: Project, files: ProjectFiles, backend: Path, families: list[Family]
) -> Iterator[Finding]:
    names = [family.name for family in families]
    if not families:
        message = f"{files.name(backend)} holds no family: expected <family>/operators in it"
        yield Rule.MISSING_FAMILY.adopt(
            project.document.locate(Problem(("layout", "backend"), message))
        )
    for name, core in project.matrix.cores.items():
        if core.family and core.family not in names:
            gone = files.name(backend / core.family / "operators")
            message = f"{unknown('family', core.family, names)}: {gone} does not exist"
            problem = Problem(("cores", name, "family"), message)
            yield note_if(
                core.disabled, Rule.MISSING_FAMILY.adopt(project.document.locate(problem))
            )
    for family in families:
        if not family.cores(project) and family.name not in PORTABLE_FAMILIES:
            message = f"no core has `family: {family.name}`; a disabled one would excuse errors"
            yield Rule.UNBUILT_FAMILY.finding(message, shown(family.folder))
        yield from _stray_folders(family)
    for path in sorted(backend.glob("aot/functions_*.yaml")):
        if (name := path.stem.removeprefix("functions_")) not in names:
            yield _stray(path, f"is not audited, because there is no family {name!r}")
    for folder in (backend / "examples", *(family.folder / "examples" for family in families)):
        if folder.is_dir():
            yield _stray(folder, "examples belong outside the backend, in their own root")


def _stray_folders(family: Family) -> Iterator[Finding]:
    expected = (*SOURCE_FOLDERS, *THIRD_PARTY, "examples", "tests")
    for folder in sorted(family.folder.iterdir()):
        if folder.name not in expected and any(folder.glob("*.c*")):
            yield _stray(folder, "sources belong in kernels, operators or third-party")


def _stray(path: Path, message: str) -> Finding:
    return Rule.STRAY.finding(message, shown(path))
