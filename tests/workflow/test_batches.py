"""A pipeline too large for one job of the workflow each."""

import json

import pytest
import yaml

from gen_ci.changes.skips import skipped_batches, skipped_jobs
from gen_ci.pipeline.project import load
from gen_ci.pipeline.trust import Event
from gen_ci.workflow.plan import plan
from gen_ci.workflow.render import render
from gen_ci.workflow.strategy import excluded
from rig import REPOSITORY

LARGE = REPOSITORY / "tests/workflow/golden/variants.yaml"


def legs(job):
    return job["strategy"]["matrix"]["include"] if "strategy" in job else [{"job": job["name"]}]


def pipeline(cores, values):
    names = ", ".join(f"cortex-m{number}: {{}}" for number in range(cores))
    return f"""
        repository: acme/fw
        toolchains: {{gcc: {{}}, armclang: {{secrets: CODE}}}}
        cores: {{{names}}}
        stages:
          build:
            cores: all
            variants:
              cc: {{gcc: {{toolchain: gcc}}, armclang: {{toolchain: armclang}}}}
              config: {[f"config-{number}" for number in range(values)]}
            cmake: {{}}
            artifacts: cmake-out/app
          test: {{needs: build, run: x}}
          report: {{needs: build, cores: [], run: x}}
    """


@pytest.mark.parametrize(("cores", "values"), [(1, 300), (25, 10), (125, 2)])
def test_500_builds_and_their_tests_fit(write_matrix, cores, values):
    project = load(write_matrix(pipeline(cores, values)))
    jobs = yaml.load(render(project), yaml.CSafeLoader)["jobs"]
    assert set(jobs["result"]["needs"]) == set(jobs) - {"result"}
    batch_of = {leg["job"]: name for name in project.batches for leg in legs(jobs[name])}
    assert batch_of.keys() == project.jobs.keys()
    assert len(batch_of) == 4 * cores * values + 1
    for name in project.batches:
        assert len(legs(jobs[name])) <= 256
        for leg in legs(jobs[name]):
            assert ("armclang" in leg["job"]) == ("environment" in jobs[name])
            if leg["job"].startswith("test"):
                assert leg["from"] == [leg["job"].replace("test", "build")]
                assert batch_of[leg["from"][0]] in jobs[name]["needs"]
    patterns = [
        step["with"]["pattern"]
        for step in jobs["report"]["steps"]
        if "pattern" in step.get("with", ())
    ]
    gathered = [name for pattern in patterns for name in pattern.strip("{}").split(",")]
    assert gathered == [job for job in project.jobs if job.startswith("build")]


def test_a_batch_runs_only_the_entries_that_a_change_affects():
    project = load(LARGE)
    skipped = skipped_jobs(project, Event("pull_request", changed=("flags/small.txt",)))
    left_out = json.loads(excluded(plan(project).jobs, skipped))["test-m4-gcc"]
    jobs = yaml.safe_load(render(project))["jobs"]
    assert "excluded" in jobs["gate"]["outputs"]
    assert "['test-m4-gcc']" in jobs["test-m4-gcc"]["strategy"]["matrix"]["exclude"]
    assert "test-m4-gcc" not in skipped_batches(project, skipped)
    for entry in jobs["test-m4-gcc"]["strategy"]["matrix"]["entry"]:
        assert ({"entry": entry} in left_out) == ("-O2-" in entry["job"])


@pytest.mark.parametrize(
    ("outcome", "code"), [("success", 0), ("failure", 1), ("cancelled", 1), ("skipped", 1)]
)
def test_result_is_as_strict_with_a_batch(gen_ci, outcome, code):
    project = load(LARGE)
    skipped = skipped_batches(project, skipped_jobs(project, Event("pull_request", "fork")))
    needs = {
        name: {"result": "skipped" if name in skipped else "success"} for name in project.batches
    }
    needs["gate"] = {"result": "success", "outputs": {"skipped": json.dumps(skipped)}}
    needs["test-m4-gcc"]["result"] = outcome
    assert gen_ci("-f", LARGE, "job", "result", env={"NEEDS": json.dumps(needs)}).returncode == code


@pytest.mark.parametrize(("outcome", "code"), [("success", 0), ("failure", 1)])
def test_result_judges_a_batch_that_ran_in_part(gen_ci, outcome, code):
    project = load(LARGE)
    skipped = skipped_jobs(project, Event("pull_request", changed=("flags/small.txt",)))
    outputs = {"skipped": "{}", "excluded": excluded(plan(project).jobs, skipped)}
    needs = {name: {"result": "success"} for name in project.batches}
    needs["gate"] = {"result": "success", "outputs": outputs}
    needs["test-m4-gcc"]["result"] = outcome
    done = gen_ci("-f", LARGE, "job", "result", env={"NEEDS": json.dumps(needs)})
    assert done.returncode == code
    assert "Traceback" not in done.stderr


def test_a_variable_that_only_some_values_leave_to_gen_ci_run(write_matrix):
    matrix = f"""
        stages:
          a:
            variants:
              sdk: {{fixed: {{env: {{SDK: /sdk}}}}, home: {{env: {{SDK: "$ENV{{HOME}}"}}}}}}
              number: {list(range(40))}
            before: [run: x]
            run: x
    """
    jobs = yaml.safe_load(render(load(write_matrix(matrix))))["jobs"]
    assert jobs["a-fixed"]["env"]["SDK"] == "/sdk"
    assert "SDK" not in jobs["a-home"]["env"]
