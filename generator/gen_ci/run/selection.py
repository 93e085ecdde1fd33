"""Which jobs a command line asks for, and which of them this machine can run."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from gen_ci.errors import GenCiError, InputError, SurroundingsError
from gen_ci.findings import unknown
from gen_ci.pipeline.job import Job
from gen_ci.pipeline.key import JobKey
from gen_ci.pipeline.project import Project
from gen_ci.run.rerun import jobs_to_rerun
from gen_ci.steps.restore import all_suppliers
from gen_ci.system.environment import in_actions, setting
from gen_ci.testing.choice import TestFilter
from gen_ci.toolchain.provide import unconfigured


class Selection(NamedTuple):
    jobs: list[str]  # ids, in the order in which to run them
    skips: dict[str, GenCiError]  # by job id: why not, as the error to give if nothing else runs
    suppliers: set[str]  # those that were not asked for, and run only to renew their artifacts
    with_chosen_tests: set[str]  # those that may have a test that --test or --failed picks


def select(
    project: Project, patterns: Sequence[str], cores: Sequence[str], only: TestFilter
) -> Selection:
    """A pattern is a stage's name, or a glob of job ids. With none, it is the whole pipeline."""
    for core in cores:
        if reason := project.core(core).disabled:
            raise InputError(f"the core {core} is disabled: {reason}")
    keys = [*(job.key for job in project.jobs.values()), *project.disabled_jobs]
    named = {key for pattern in patterns for key in _matching(project, pattern, keys)}
    if patterns:
        keys = [key for key in keys if key in named]
    if cores:
        keys = [key for key in keys if key.core in cores]
    for core in set(cores).difference(key.core for key in keys):
        raise InputError(f"{' '.join(patterns) or 'the pipeline'} has no job for the core {core!r}")

    chosen = {key.id for key in keys}
    skips: dict[str, GenCiError] = {}
    unasked: set[str] = set()
    with_tests = jobs_to_rerun(project, chosen, only) if only.is_rerun else set()
    if with_tests and not patterns:
        chosen, keys = with_tests, []
    if not patterns:
        chosen = project.with_needs(chosen) if cores or only.is_rerun else set(project.needs)
        skips = {job: why for job in chosen if (why := _obstacle(project, job, cores))}
    elif not in_actions():  # there, other jobs of the workflow have made the artifacts
        unasked = all_suppliers(project, chosen) - chosen
    disabled = {
        key.id: InputError(f"{key.core} is disabled: {project.core(key.core).disabled}")
        for key in keys
        if key.core and key.id not in project.jobs
    }
    jobs = [*(job for job in project.needs if job in chosen or job in unasked), *disabled]
    return Selection(jobs, skips | disabled, unasked, with_tests)


def _matching(project: Project, pattern: str, keys: list[JobKey]) -> list[JobKey]:
    matrix = project.matrix
    if pattern in matrix.stages:
        return [key for key in keys if key.stage == pattern]
    if pattern in matrix.jobs:
        raise InputError(f"{pattern} is a raw job, which only the workflow can run")
    if found := [key for key in keys if fnmatchcase(key.id, pattern)]:
        return found
    known = [*matrix.stages, *project.jobs]
    raise InputError(f"{project.document.file}: {unknown('stage or job', pattern, known)}")


def _obstacle(project: Project, job_id: str, named_cores: Sequence[str]) -> GenCiError | None:
    if not (job := project.jobs.get(job_id)):
        return InputError("it is a raw job, which only the workflow can run")
    if job.stage.nightly:
        return InputError(f"it is nightly; `{project.run_command(job)}` runs it")
    if job.stage.condition:
        return InputError(f"only GitHub can tell its `if`; `{project.run_command(job)}` runs it")
    if not named_cores and (reason := _unconfigured(project, job)):
        return SurroundingsError(reason)
    return None


def _unconfigured(project: Project, job: Job) -> str | None:
    """With only some of its settings, the user means to run the job, and is told what it lacks."""
    if any(map(setting, job.stage.secrets)):
        return None
    if reason := unconfigured(project, job.tools):
        return reason
    if job.stage.secrets:
        return f"it needs {' and '.join(job.stage.secrets)}, which this machine does not set"
    return None
