"""Which jobs restore and save a cache. Forks can read every cache."""

import pytest
import yaml

from gen_ci.pipeline.project import load
from gen_ci.workflow.render import render

STAGES, TOOLCHAINS = "gen-ci-out/cache", "gen-ci-out/downloads"


def archive(digit):
    return f"{{url: 'https://example.org/{digit}.tgz', sha256: '{str(digit) * 64}'}}"


@pytest.fixture
def jobs(write_matrix):
    def of(stage):
        path = write_matrix(f"""
            repository: acme/fw
            toolchains: {{one: {{archive: {archive(1)}}}, two: {{archive: {archive(2)}}}}}
            cores: {{a: {{toolchain: one}}, b: {{toolchain: one}}, c: {{toolchain: two}}}}
            stages: {{s: {{{stage}}}}}
        """)
        return yaml.safe_load(render(load(path)))["jobs"]

    return of


def work(job):
    (step,) = (step for step in job["steps"] if step.get("run", "").startswith("exec gen-ci run "))
    return step


def cache_steps(job, action):
    steps = (step for step in job["steps"] if f"actions/cache/{action}@" in step.get("uses", ""))
    return {step["with"]["path"]: step for step in steps}


@pytest.mark.parametrize(
    ("stage", "folders"),
    [
        ("cmake: {}", [TOOLCHAINS, STAGES]),
        ("run: x", [TOOLCHAINS, STAGES]),
        ("run: x, cache: {ccache: false}", [TOOLCHAINS]),
        ("run: x, cache: {folders: ~/pip}", [TOOLCHAINS, STAGES]),
        ("cmake: {}, cache: {ccache: false}", [TOOLCHAINS]),
        ("cmake: {}, cache: false", []),
        ("cmake: {}, secrets: KEY", []),
        ("run: x, secrets: KEY, cache: {folders: ~/pip}", []),
        ("cmake: {}, secrets: KEY, cache: {public: true}", [STAGES]),
    ],
)
def test_what_a_job_keeps(jobs, stage, folders):
    job = jobs(f"cores: a, {stage}")["s-a"]
    assert list(cache_steps(job, "restore")) == list(cache_steps(job, "save")) == folders


def test_a_licensed_job_saves_only_what_the_guard_has_passed(jobs):
    job = jobs("cores: a, cmake: {}, secrets: KEY, cache: {public: true}")["s-a"]
    passed = f"${{{{ !cancelled() && steps.{work(job)['id']}.outputs.cache == 'true' }}}}"
    assert cache_steps(job, "save")[STAGES]["if"] == passed


def test_a_toolchain_is_restored_before_the_work_and_saved_after_a_miss(jobs):
    job = jobs("cores: a, run: x")["s-a"]
    restore, save = (cache_steps(job, action)[TOOLCHAINS] for action in ("restore", "save"))
    steps = job["steps"]
    assert steps.index(restore) < steps.index(work(job)) < steps.index(save)
    assert restore["with"] == save["with"]
    assert save["if"] == f"steps.{restore['id']}.outputs.cache-hit != 'true'"
    assert restore["continue-on-error"] is save["continue-on-error"] is True


def test_jobs_share_a_toolchains_entry_only_if_their_archives_are_the_same(jobs):
    found = jobs("cores: all, run: x")
    a, b, c = (cache_steps(found[f"s-{core}"], "save")[TOOLCHAINS]["with"]["key"] for core in "abc")
    assert a == b != c
