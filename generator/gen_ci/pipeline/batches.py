"""Packs a large pipeline's jobs into fewer jobs of the workflow, each with a `strategy.matrix`.

GitHub starts and waits for such a job as a whole. So jobs share a batch only if they
need the same batches and are licensed alike, and a small pipeline has no batches at all.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping

from gen_ci.pipeline.job import Job
from gen_ci.pipeline.key import BUILT_IN_JOBS

MAX_SEPARATE_JOBS = 64  # with more, the variants and shards of a core share batches
MAX_ESTIMATED_BYTES = 450_000  # with a larger workflow, cores share them too; GitHub takes 512,000
MAX_BATCH_SIZE = 256  # GitHub's limit

Batches = dict[str, tuple[str, ...]]  # the ids of the jobs in each job of the workflow


def pack(needs: Mapping[str, tuple[str, ...]], jobs: Mapping[str, Job], by_core: bool) -> Batches:
    """Each batch comes after those that it needs. A job that is alone keeps its id."""
    if len(jobs) <= MAX_SEPARATE_JOBS:
        return {job_id: (job_id,) for job_id in needs}
    groups = _groups(needs, jobs, by_core=True)
    if not by_core and sum(_bytes(group, jobs) for group in groups) > MAX_ESTIMATED_BYTES:
        groups = _groups(needs, jobs, by_core=False)

    stems = [_stem(group, jobs) for group in groups]
    uses, numbers = Counter(stems), Counter[str]()
    taken = {job_id.lower() for job_id in (*needs, *BUILT_IN_JOBS)}
    batches = {}
    for group, stem in zip(groups, stems, strict=True):
        name = stem
        if len(group) > 1:
            while name.lower() in taken or (name == stem and uses[stem] > 1):
                numbers[stem] += 1
                name = f"{stem[:90]}-{numbers[stem]}"
            taken.add(name.lower())
        batches[name] = tuple(group)
    return batches


def _groups(
    needs: Mapping[str, tuple[str, ...]], jobs: Mapping[str, Job], by_core: bool
) -> list[list[str]]:
    groups: dict[Hashable, list[str]] = defaultdict(list)
    group_of: dict[str, int] = {}
    numbers: dict[Hashable, int] = {}
    counts = Counter[Hashable]()
    for job_id, needed in needs.items():
        kind: Hashable = job_id
        if job := jobs.get(job_id):
            waits_for = frozenset(group_of[need] for need in needed)
            downloads = sum(bool(jobs[need].stage.artifacts) for need in needed if need in jobs)
            kind = by_core and job.key.core, waits_for, downloads, _what_the_workflow_says(job)
        counts[kind] += 1
        part = kind, (counts[kind] - 1) // MAX_BATCH_SIZE
        groups[part].append(job_id)
        group_of[job_id] = numbers.setdefault(part, len(numbers))
    return list(groups.values())


def _bytes(group: list[str], jobs: Mapping[str, Job]) -> int:
    """Somewhat more than the batch takes in the workflow."""
    if not (job := jobs.get(group[0])):
        return 2000
    own = job.stage.before, job.stage.after, job.stage.env, job.stage.submodules, job.container
    steps = 2900 + 1000 * job.keeps_cache + 600 * bool(job.cached_archives) + len(repr(own))
    return steps + len(group) * (2 + min(len(job.needs), 8)) * (30 + len(job.id))


def _what_the_workflow_says(job: Job) -> Hashable:
    """All that can differ between a stage's jobs, and that `strategy.matrix` does not fill in."""
    access = job.licensed, job.tools.uses_store, tuple(job.secrets), job.cached_archives
    # An expression can make a variable empty, but cannot leave it unset, as one with `$ENV{}` is.
    # The gate excludes an entry by its values, so those must hold no expression.
    settings = job.environment if job.stage.before else ()
    variables = tuple((name, "${{" in text and text, "$ENV{" in text) for name, text, _ in settings)
    machine = repr(job.runner), job.concurrency_group
    return job.key.stage, job.tools.name, access, machine, variables, bool(job.ignore)


def _stem(group: list[str], jobs: Mapping[str, Job]) -> str:
    """What the ids of the jobs have in common, such as `build-m4-gcc`."""
    if len(group) == 1:
        return group[0]
    keys = [jobs[job_id].key for job_id in group]
    first, cores = keys[0], {key.core for key in keys}
    values = (set(each) for each in zip(*(key.variant for key in keys), strict=False))
    shared = tuple(each.pop() for each in values if len(each) == 1)
    return first._replace(
        core=first.core if len(cores) == 1 else None, variant=shared, shard=None
    ).id
