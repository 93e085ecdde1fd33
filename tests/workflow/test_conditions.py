"""A stage's `if` and `optional`: in the workflow, in its last job, and on a laptop."""

import json
import re

import pytest
import yaml

MATRIX = """
    repository: acme/firmware
    stages:
      build: {run: 'true'}
      release: {needs: build, if: "github.ref_type == 'tag' || vars.ALWAYS", run: 'true'}
      sign: {if: '${{ true || true }}', secrets: KEY, run: 'true'}
      next: {optional: true, run: 'false'}
      next-test: {needs: next, optional: true, run: 'true'}
    jobs:
      tell: {needs: next, steps: [{run: x}]}
      tell-maybe: {needs: next, if: vars.TELL, steps: [{run: x}]}
"""
JOBS = "gate", "drift", "build", "release", "sign", "next", "next-test", "tell", "tell-maybe"
HIDDEN_FAILURE = {"result": "success", "outputs": {"failed": "true"}}


def test_the_workflow(write_matrix, gen_ci, tmp_path):
    write_matrix(MATRIX)
    assert gen_ci().returncode == 0
    jobs = yaml.safe_load((tmp_path / ".github/workflows/demo.yml").read_text())["jobs"]
    assert jobs["release"]["if"] == "${{ github.ref_type == 'tag' || vars.ALWAYS }}"
    assert jobs["sign"]["if"] == "${{ needs.gate.outputs.licensed == 'true' && (true || true) }}"
    assert [job for job in jobs if "continue-on-error" in jobs[job]] == ["next", "next-test"]
    assert "runs by its `if`" in gen_ci("plan", "--event", "push").stdout


def test_a_plan_knows_that_no_pull_request_is_a_tag(write_matrix, gen_ci):
    write_matrix(MATRIX.replace(" || vars.ALWAYS", ""))
    plan = json.loads(gen_ci("plan", "--event", "pull-request", "--format", "json").stdout)
    skipped = {job["id"]: job["reason"] for job in plan["jobs"] if not job["runs"]}
    assert skipped == {"release": "no pull request makes its `if` true"}


@pytest.mark.parametrize(
    ("results", "code", "expected"),
    [
        ({"release": "skipped"}, 0, "its own `if` is false"),
        ({"release": "failure"}, 1, "did not pass: release\n"),
        ({"build": "skipped", "release": "skipped"}, 1, "did not pass: build, release\n"),
        ({"next": HIDDEN_FAILURE, "tell-maybe": "skipped"}, 0, "failed   optional: see its log"),
        ({"next": "cancelled", "next-test": "skipped"}, 0, "optional: it needs next"),
        ({"next": "cancelled", "tell": "skipped"}, 1, "did not pass: tell\n"),
        ({"next": HIDDEN_FAILURE, "build": "failure"}, 1, "did not pass: build\n"),
    ],
)
def test_the_last_job_excuses_no_other_job(write_matrix, gen_ci, results, code, expected):
    write_matrix(MATRIX)
    results = dict.fromkeys(JOBS, "success") | results
    needs = {job: {"result": it} if isinstance(it, str) else it for job, it in results.items()}
    result = gen_ci("job", "result", env={"NEEDS": json.dumps(needs)})
    assert result.returncode == code
    assert expected in result.stdout + result.stderr


def test_on_a_laptop(write_matrix, gen_ci):
    write_matrix(MATRIX)
    whole = gen_ci("run")
    assert whole.returncode == 0
    assert "next failed, which `optional` allows" in whole.stderr
    assert re.search("release +skipped +only GitHub can tell its `if`", whole.stdout)
    assert (gen_ci("run", "release").returncode, gen_ci("run", "next").returncode) == (0, 1)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("if: always()", "if: vars.B", "stages.a.if: a stage runs only if its needs have passed"),
        ("if: 'true) || (true'", "if: vars.B", "stages.a.if: "),
        ("if: secrets.KEY", "if: vars.B", "stages.a.if: "),
        ("if: '${{ vars.A }} && vars.B'", "if: vars.B", "makes a condition always true"),
        ("if: vars.A", "if: needs.c.outputs.x", "unknown job among its needs 'c'"),
        ("if: vars.A", "optional: true", "stages.b.needs: it is skipped whenever 'a' is"),
        ("optional: true", "if: vars.B", "stages.b.needs: 'a' may fail"),
    ],
)
def test_what_is_refused(write_matrix, gen_ci, first, second, expected):
    write_matrix(f"stages: {{a: {{run: x, {first}}}, b: {{needs: a, run: x, {second}}}}}")
    result = gen_ci()
    assert result.returncode == 2
    assert expected in result.stderr


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ("{reports: b}", "unknown stage among its needs 'b'"),
        ("{artifacts: a}", "the stage 'a' has no `artifacts`"),
        ("{artifacts: a, if: x}", "takes the name of one stage, and no other key"),
    ],
)
def test_a_raw_job_gets_files_only_from_a_stage_that_has_them(write_matrix, gen_ci, step, expected):
    write_matrix(
        f"stages: {{a: {{run: x}}, b: {{run: x}}}}\njobs: {{c: {{needs: a, steps: [{step}]}}}}"
    )
    result = gen_ci()
    assert result.returncode == 2
    assert expected in result.stderr
