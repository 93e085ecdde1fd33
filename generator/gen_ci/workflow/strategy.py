"""Folds the planned jobs of a batch into one, whose `strategy.matrix` holds what differs."""

from collections.abc import Sequence
from typing import Any

from gen_ci.pipeline.key import GATE
from gen_ci.workflow.decisions import PlannedJob

JOB_VARIABLE = "GEN_CI_JOB"
_JOB = "${{ matrix.job }}"
_EXCLUDE = (
    "${{{{ fromJSON(needs.{gate}.outputs.excluded || '{{}}')['{batch}'] || fromJSON('[]') }}}}"
)


def folded(
    batch_id: str, jobs: Sequence[PlannedJob], run_command: str, *, is_optional: bool
) -> PlannedJob:
    """`run_command` is `gen-ci run` for this matrix. Each job keeps its name on GitHub."""
    first = jobs[0]
    # If a comparison needs only some of the jobs, the steps of one of those serve them all.
    compared = max(jobs, key=lambda job: "*" in _artifact_file(job))
    assert first.work
    assert compared.work
    varying = [name for name in first.env if len({job.env[name] for job in jobs}) > 1]
    legs = {job.id: _leg(job, varying) for job in jobs}
    strategy: dict[str, Any] = {"include": [{"job": job, **leg} for job, leg in legs.items()]}
    own = "matrix"
    if is_optional:
        # `exclude` cannot remove what `include` adds, so each job looks its values up instead.
        strategy = {"job": list(legs), "exclude": _EXCLUDE.format(gate=GATE, batch=batch_id)}
        strategy |= {"of": [legs]} if any(legs.values()) else {}
        own = "matrix.of[matrix.job]"
    env = {**first.env, **{name: f"${{{{ {own}.env.{name} }}}}" for name in varying}}

    work = first.work._replace(
        name=_JOB,
        python_command=first.work.python_command
        and f'{first.work.python_command.removesuffix(first.id)}"${JOB_VARIABLE}"',
        downloads=tuple(
            download._replace(name=f"${{{{ {own}.from[{index}] }}}}")
            for index, download in enumerate(first.work.downloads)
        ),
        artifact_file=compared.work.artifact_file
        and _in_name(compared.work.artifact_file, compared.id),
        fetches_submodules=any(job.work and job.work.fetches_submodules for job in jobs),
        reports_folder=_in_name(first.work.reports_folder, first.id),
    )
    return first._replace(
        id=batch_id,
        name=_JOB,
        strategy=strategy,
        env={JOB_VARIABLE: _JOB, **env},
        command=f'{run_command} "${JOB_VARIABLE}"',
        core=first.core if all(job.core == first.core for job in jobs) else None,
        work=work,
    )


def _artifact_file(job: PlannedJob) -> str:
    return (job.work and job.work.artifact_file) or ""


def _in_name(path: str, job_id: str) -> str:
    folder, _, name = path.rpartition("/")
    return f"{folder}/{_JOB}{name.removeprefix(job_id)}"


def _leg(job: PlannedJob, varying: list[str]) -> dict[str, Any]:
    assert job.work
    values = {
        "from": [download.name for download in job.work.downloads],
        "env": {name: job.env[name] for name in varying},
    }
    return {key: value for key, value in values.items() if value}
