"""What a job asks of ExecuTorch: this module is the `Hooks` that `cli` hands to the core.

Every run imports it, so each hook imports its own parsers, and only a job with models pays.
"""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from gen_ci.pipeline.job import Job
from gen_ci.pipeline.project import CMakeAdditions, Gaps, Project
from gen_ci.resources import RUNNER

MODEL_SUFFIXES = (".pte", ".bpte")


def shared_families() -> Collection[str]:
    from gen_ci.executorch.layout import PORTABLE_FAMILIES

    return PORTABLE_FAMILIES


def cmake_additions(models: Sequence[Path]) -> CMakeAdditions:
    from gen_ci.executorch.model import read_model

    operators = {operator for model in models for operator in read_model(model).operators}
    options = {"GEN_CI_OPERATORS": ";".join(sorted(operators))}
    return CMakeAdditions(options, RUNNER / "cmake/select_operators.cmake")


def gaps(
    project: Project,
    job: Job,
    folder: Path,
    files: Mapping[str, Path],
    broken: Collection[str],
    also: Path | None = None,
) -> Gaps | None:
    models = {test: file for test, file in files.items() if file.suffix in MODEL_SUFFIXES}
    if not models:
        return None
    from gen_ci.executorch.reach import kernel_gaps

    return kernel_gaps(project, job, folder, models, broken, also)
