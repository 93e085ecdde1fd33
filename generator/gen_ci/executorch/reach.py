"""Which models a core can run, which of its kernels no model reaches, and whether that is meant."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from gen_ci.errors import InputError, InvalidFileError
from gen_ci.executorch import cmake, excuses
from gen_ci.executorch.build import Build
from gen_ci.executorch.cmake import Configuration
from gen_ci.executorch.configurations import configuration_of
from gen_ci.executorch.files import ProjectFiles, shown
from gen_ci.executorch.kernel_list import KernelList, read_kernel_list
from gen_ci.executorch.layout import Family, find_families
from gen_ci.executorch.model import read_model
from gen_ci.executorch.rules import Rule
from gen_ci.findings import Finding
from gen_ci.pipeline.job import Job
from gen_ci.pipeline.project import Gaps, Project


def kernel_gaps(
    project: Project,
    job: Job,
    folder: Path,
    models: Mapping[str, Path],
    broken: Iterable[str],
    also: Path | None,
) -> Gaps | None:
    """`models` are by the name of their test. A `broken` test guards no kernel, so reaches none,
    but its mark is the excuse for that."""
    if not (job.family and (layout := project.matrix.layout)):
        return None
    # The job's folder may hold another commit than the user's tree does.
    own = project._replace(root=folder)
    family = Family(folder / layout.backend / job.family)
    try:
        listed = kernels_of(own, family, configuration_of(own, job))
        further = _valid(also).operators.keys() if also else set[str]()
    except InvalidFileError as error:
        findings = (_moved(finding, folder, project.root) for finding in error.findings)
        raise InvalidFileError(*findings) from None

    skips, reached, marked, unguarded = {}, set[str](), set[str](), set(broken)
    for test, path in models.items():
        try:
            program = read_model(path)
        except InputError:
            continue  # the test runs, and fails with the runner's own message
        needed = (each for each in program.operators if each not in further)
        if lacking := [each for each in needed if not listed.registers(each)]:
            skips[test] = f"{family.name} has no kernel for {', '.join(lacking)}"
        else:
            (marked if test in unguarded else reached).update(program.tested_operators)
    entries = listed.operators.keys() | further
    unreached = sorted(entries - reached)

    skipped = {test: f"{test} is skipped: {why}" for test, why in skips.items()}
    untested = {each: f"no test calls {each}" for each in unreached if each not in marked}
    unlisted = {
        each: f"{each} has a kernel, but no entry in {Path(listed.file).name}"
        for each in sorted(further - listed.operators.keys())
    }
    faults = [
        *excuses.faults(project, job, "skipped", skipped, models.keys() - skips.keys()),
        *excuses.faults(project, job, "unreached", untested),
        *excuses.faults(project, job, "unlisted", unlisted, listed.operators),
    ]
    goals = f"the family's {len(entries):,} kernel entries"
    return Gaps(skips, goals, len(entries), unreached, faults)


def _moved(finding: Finding, folder: Path, root: Path) -> Finding:
    """The same finding in the user's own file, which is the one to mend."""
    file = Path(finding.file).resolve()
    if not file.is_relative_to(folder := folder.resolve()):
        return finding
    return finding._replace(file=shown(root / file.relative_to(folder)))


def kernels_of(project: Project, family: Family, configuration: Configuration) -> KernelList:
    """The list that the family's CMake code names, or else the one at the usual place."""
    named = None
    if family.folder.is_dir():
        others = [other.folder for other in find_families(family.backend) if other != family]
        evaluation = cmake.evaluate(family, configuration, project.root)
        named = Build(evaluation, family, others, ProjectFiles(project.root)).kernel_list
    return _valid(named or family.kernel_list)


def _valid(file: Path) -> KernelList:
    listed = read_kernel_list(file)
    if faults := [each for each in listed.findings if each.rule != Rule.DUPLICATE_OPERATOR.id]:
        raise InvalidFileError(*faults)
    return listed
