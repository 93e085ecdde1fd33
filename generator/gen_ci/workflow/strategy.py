"""Folds the planned jobs of a batch into one, whose `strategy.matrix` holds what differs."""

import json
from collections.abc import Collection, Sequence
from typing import Any

from gen_ci.pipeline.key import GATE
from gen_ci.workflow.decisions import PlannedJob

JOB_VARIABLE = "GEN_CI_JOB"
MAX_EXCLUDED = 60_000  # characters: the last job gets them in a variable, which holds 128 KiB
_EXCLUDE = (
    "${{{{ fromJSON(needs.{gate}.outputs.excluded || '{{}}')['{batch}'] || fromJSON('[]') }}}}"
)


def folded(
    batch_id: str, jobs: Sequence[PlannedJob], run_command: str, *, is_skippable: bool
) -> PlannedJob:
    """`run_command` is `gen-ci run` for this matrix. Each job keeps its name on GitHub."""
    first = jobs[0]
    # If a comparison needs only some of the jobs, the steps of one of those serve them all.
    compared = max(jobs, key=lambda job: "*" in _artifact_file(job))
    assert first.work
    assert compared.work
    varying = [name for name in first.env if len({job.env[name] for job in jobs}) > 1]
    legs = [_leg(job, varying) for job in jobs]
    strategy: dict[str, Any] = {"include": legs}
    own = "matrix"
    if is_skippable:  # `exclude` cannot remove what `include` adds
        strategy = {"entry": legs, "exclude": _EXCLUDE.format(gate=GATE, batch=batch_id)}
        own = "matrix.entry"
    own_id = f"${{{{ {own}.job }}}}"
    env = {**first.env, **{name: f"${{{{ {own}.env.{name} }}}}" for name in varying}}

    work = first.work._replace(
        name=own_id,
        python_command=first.work.python_command
        and f'{first.work.python_command.removesuffix(first.id)}"${JOB_VARIABLE}"',
        downloads=tuple(
            download._replace(name=f"${{{{ {own}.from[{index}] }}}}")
            for index, download in enumerate(first.work.downloads)
        ),
        artifact_file=compared.work.artifact_file
        and _in_name(compared.work.artifact_file, compared.id, own_id),
        fetches_submodules=any(job.work and job.work.fetches_submodules for job in jobs),
        reports_folder=_in_name(first.work.reports_folder, first.id, own_id),
    )
    return first._replace(
        id=batch_id,
        name=own_id,
        strategy=strategy,
        env={JOB_VARIABLE: own_id, **env},
        command=f'{run_command} "${JOB_VARIABLE}"',
        core=first.core if all(job.core == first.core for job in jobs) else None,
        work=work,
    )


def excluded(batches: Sequence[PlannedJob], skipped: Collection[str]) -> str:
    """JSON with the `exclude` of each batch that runs in part. If too long, they all run whole."""
    found = {}
    for batch in batches:
        entries = batch.strategy.get("entry", ())
        left_out = [{"entry": entry} for entry in entries if entry["job"] in skipped]
        if 0 < len(left_out) < len(entries):
            found[batch.id] = left_out
    text = json.dumps(found, separators=(",", ":"))
    return text if len(text) <= MAX_EXCLUDED else "{}"


def _artifact_file(job: PlannedJob) -> str:
    return (job.work and job.work.artifact_file) or ""


def _in_name(path: str, job_id: str, own_id: str) -> str:
    folder, _, name = path.rpartition("/")
    return f"{folder}/{own_id}{name.removeprefix(job_id)}"


def _leg(job: PlannedJob, varying: list[str]) -> dict[str, Any]:
    assert job.work
    values = {
        "job": job.id,
        "from": [download.name for download in job.work.downloads],
        "env": {name: job.env[name] for name in varying},
    }
    return {key: value for key, value in values.items() if value}
