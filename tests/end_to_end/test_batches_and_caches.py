"""A workflow with a `strategy.matrix`, and one with a cache, under act."""

import json

import pytest

from rig.expressions import pull_request
from rig.git import commit_all


@pytest.fixture
def project(gen_ci, gen_ci_repository, tmp_path):
    def make(matrix, **files):
        folder = tmp_path / "project"
        folder.mkdir()
        source, commit = gen_ci_repository
        files["matrix.yaml"] = f"name: Demo\ntool: git+{source.as_uri()}@{commit}\n{matrix}"
        for name, text in files.items():
            (folder / name).write_text(text)
        assert gen_ci(cwd=folder).returncode == 0
        commit_all(folder)
        return folder

    return make


BATCHES = f"""
triggers: {{schedule: 0 3 * * *, inputs: {{word: hello}}}}
stages:
  build:
    variants: {{opt: [O2, Os]}}
    env: {{WORD: "${{{{ inputs.word }}}}"}}
    run: echo "$WORD-$GEN_CI_VARIANT_OPT" > out
    artifacts: out
  test:
    needs: build
    run: grep hello-O2 out
  soak: # these are skipped, and make the pipeline large enough for batches
    nightly: true
    variants: {{seed: {list(range(70))}}}
    run: "false"
"""


def test_each_job_of_a_batch_gets_its_own_artifacts_and_verdict(project, run_workflow, tmp_path):
    run = run_workflow(project(BATCHES), tmp_path / "act", "acme/firmware")
    passed = dict.fromkeys(("gate", "drift", "build-O2", "build-Os", "test-O2"), "success")
    assert run.results == passed | {"test-Os": "failure", "result": "failure"}
    assert "did not pass: test-Os\n" in run.logs["result"].replace("\r", "")


def test_a_miss_and_then_a_hit(project, run_workflow, need, tmp_path):
    need("ccache")
    # A hit needs the same folder. GitHub gives a job the same one on every run, and act does not.
    script = f"cp a.c {tmp_path} && cd {tmp_path} && ccache cc -c a.c"
    folder = project(f"stages: {{build: {{run: {script}}}}}", **{"a.c": "int a;"})

    def hit_rate(name, event, payload):
        caches = {"RIG_CACHES": tmp_path / "caches"}
        run = run_workflow(folder, tmp_path / name, "a/b", event, payload, env=caches, job="build")
        result = json.loads((run.artifacts / "build.reports/result.json").read_text())
        return result["cache_hits"] / (result["cache_hits"] + result["cache_misses"])

    request = pull_request("a/b")
    request["pull_request"]["base"] = {"ref": "main"}
    push = {"ref": "refs/heads/main", "repository": {"default_branch": "main"}}
    assert hit_rate("first", "pull_request", request) == 0
    assert hit_rate("main", "push", push) == 0  # not from the pull request's
    assert hit_rate("next", "pull_request", request | {"number": 8}) > 0
