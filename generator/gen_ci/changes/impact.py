"""Which of some changed paths can affect each job."""

import os
from collections.abc import Collection
from functools import cache
from pathlib import Path

from gen_ci.changes import named_paths
from gen_ci.changes.ignore import ignore_lists, ignored, patterns_of
from gen_ci.changes.path_set import PathSet
from gen_ci.pipeline.project import Project
from gen_ci.system.git import submodule_urls


def affecting(project: Project, ids: set[str], changed: Collection[str]) -> dict[str, set[str]]:
    """The paths that affect each of these jobs, and each job that they need."""
    paths, wanted, matrix = PathSet(changed), project.with_needs(ids), project.matrix
    target = cache(lambda pattern: _link_target(project.root, pattern))

    def reached_by(named: set[str]) -> set[str]:
        return paths.overlapping({*named, *map(target, named)})

    everywhere = reached_by(named_paths.named_by_the_pipeline(project))
    submodules = paths.overlapping(submodule_urls(project.root))
    of_stage = cache(lambda name: named_paths.named_by_stage(matrix.stages[name]))
    not_ignored = cache(lambda patterns: set(changed) - ignored(patterns, changed))

    found: dict[str, set[str]] = {}
    handed_on: dict[str, set[str]] = {}  # from each job to the jobs that need it
    for job_id in filter(wanted.__contains__, project.needs):
        shared = everywhere.union(*(handed_on[need] for need in project.needs[job_id]))
        if not (job := project.jobs.get(job_id)):
            named = named_paths.named_by_raw_job(matrix.jobs[job_id])
            handed_on[job_id] = shared | reached_by(named)
            continue
        shared |= reached_by(of_stage(job.key.stage) | named_paths.named_by_job(job))
        # Raw steps may check out any submodule, and a job cannot tell what it read in those.
        if job.stage.submodules in (True, "recursive") or job.follows_raw_steps:
            shared |= submodules
        found[job_id] = shared | not_ignored(patterns_of(ignore_lists(project, job)))
        # Whatever a job reads can reach later jobs through its artifacts.
        handed_on[job_id] = found[job_id] if job.stage.artifacts else shared
    return found


def _link_target(root: Path, path: str) -> str:
    """Where a path leads, if that is below the root. No job sees what raw steps read by a link."""
    if not os.path.exists(root / path):  # noqa: PTH110 (pathlib raises if a word is too long)
        return path
    target = (root / path).resolve()
    return target.relative_to(root).as_posix() if root in target.parents else path
