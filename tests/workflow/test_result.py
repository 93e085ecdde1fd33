import json
import re

import pytest

from gen_ci.pipeline.project import load

MATRIX = """
    stages:
      build: {run: x}
      test: {needs: build, run: x}
      late: {needs: maybe, run: x}
    jobs:
      maybe: {if: github.event_name == 'push', steps: [{run: x}]}
"""


@pytest.mark.parametrize(
    ("results", "excused", "code", "expected"),
    [
        ({}, {}, 0, "passed"),
        ({"build": "failure", "test": "skipped"}, {}, 1, "did not pass: build, test"),
        ({"test": "cancelled"}, {}, 1, "did not pass: test"),
        ({"drift": "failure"}, {}, 1, "did not pass: drift"),
        ({"drift": "skipped"}, {}, 1, "it should have run"),
        ({"test": "skipped"}, {}, 1, "it should have run"),
        ({"test": "skipped"}, {"test": "nothing changed"}, 0, "nothing changed"),
        ({"test": "failure"}, {"test": "nothing changed"}, 1, "did not pass: test"),
        ({"maybe": "skipped", "late": "skipped"}, {}, 0, "its own `if` is false"),
        ({"maybe": "failure", "late": "skipped"}, {}, 1, "did not pass: maybe, late"),
        ({"test": None}, {}, 1, "the workflow is stale"),
    ],
)
def test_the_last_job(write_matrix, gen_ci, results, excused, code, expected):
    write_matrix(MATRIX)
    results = (
        dict.fromkeys(("gate", "drift", "build", "test", "maybe", "late"), "success") | results
    )
    needs = {job: {"result": result, "outputs": {}} for job, result in results.items() if result}
    needs["gate"]["outputs"]["skipped"] = json.dumps(excused)
    result = gen_ci("job", "result", env={"NEEDS": json.dumps(needs)})
    assert result.returncode == code
    assert expected in result.stdout + result.stderr


def test_outside_a_workflow(write_matrix, gen_ci):
    write_matrix(MATRIX)
    result = gen_ci("job", "gate")
    assert result.returncode == 2
    assert "try `gen-ci plan`" in result.stderr


@pytest.mark.parametrize("folder", ["build.reports", "."])
def test_it_says_why_a_job_failed_and_totals_the_cases(write_matrix, gen_ci, tmp_path, folder):
    write_matrix(MATRIX)
    message = "Expected 1\n```\n::error::forged\n\x1b[2J"
    cases = [
        {"name": "adds", "verdict": "passed"},
        {"name": "<b>", "verdict": "failed", "file": "a.c", "line": 7, "message": message},
    ]
    test = {"name": "unit", "seconds": 1, "faults": ["x"], "cases": cases}
    files = {
        folder: {"job": "build", "verdict": "failed", "reason": "1 of 1 failed", "tests": [test]},
        "late.reports": {"job": "late", "verdict": "passed"},
        "stranger.reports": {"job": "stranger", "verdict": "failed", "tests": [test]},
        "test.reports": "damaged",
    }
    for name, content in files.items():
        (reports := tmp_path / "gen-ci-out/reports" / name).mkdir(parents=True, exist_ok=True)
        (reports / "result.json").write_text(json.dumps(content))
    needs = {job: {"result": "failure"} for job in ("build", "test", "maybe", "late")}
    summary = tmp_path / "summary"
    env = {"NEEDS": json.dumps(needs), "GITHUB_STEP_SUMMARY": summary, "GITHUB_ACTIONS": "true"}
    result = gen_ci("job", "result", env=env)
    assert "did not pass: " in result.stderr
    assert re.search(r"(?m)^build +failed +1 of 1 failed$", result.stdout)
    assert re.search(r"(?m)^late +failed +a step outside", result.stdout)
    assert re.search(r"(?m)^test +failed +see its log$", result.stdout)
    assert "2 cases: 1 passed, 1 failed" in result.stdout
    assert not re.search(r"(?m)^\s*::|\x1b", result.stdout)
    assert "````text\na.c:7: <b>\n  Expected 1\n" in summary.read_text()


def judge_with_reports(gen_ci, tmp_path, needs, reports):
    for report in reports:
        (folder := tmp_path / f"gen-ci-out/reports/{report['job']}.reports").mkdir(parents=True)
        (folder / "result.json").write_text(json.dumps(report))
    needs = {job: {"result": result} for job, result in needs.items()}
    return gen_ci("job", "result", env={"NEEDS": json.dumps(needs)})


@pytest.mark.parametrize(
    ("second", "fault"),
    [
        ({"test_names": "ab", "tests": "b"}, None),
        (None, "s-2of2 left no report"),
        ({"test_names": "ab", "tests": ""}, "b ran in 0 shards"),
        ({"test_names": "ab", "tests": "ab"}, "a ran in 2 shards"),
        ({"test_names": "abc", "tests": "b"}, "c ran in 0 shards"),
    ],
)
def test_each_test_ran_in_one_shard(write_matrix, gen_ci, tmp_path, second, fault):
    write_matrix("stages: {s: {shards: 2, tests: {t: {each: t/*, expect: {tap: 1}}}}}")
    shards = {"s-1of2": {"test_names": "ab", "tests": "a"}, "s-2of2": second}
    reports = [
        {
            "job": job,
            "verdict": "passed",
            "test_names": list(shard["test_names"]),
            "tests": [{"name": name, "seconds": 1} for name in shard["tests"]],
        }
        for job, shard in shards.items()
        if shard
    ]
    result = judge_with_reports(gen_ci, tmp_path, dict.fromkeys(shards, "success"), reports)
    assert result.returncode == bool(fault)
    assert (fault or "passed") in result.stdout


def test_it_names_the_failed_job_of_a_batch(write_matrix, gen_ci, tmp_path):
    batches = load(write_matrix("stages: {s: {shards: 70, run: x, junit: a.xml}}")).batches
    assert len(batches) == 1
    reports = [{"job": "s-7of70", "verdict": "failed", "reason": "it broke"}]
    result = judge_with_reports(gen_ci, tmp_path, dict.fromkeys(batches, "failure"), reports)
    assert result.returncode == 1
    assert re.search(r"(?m)^s-7of70 +failed +it broke$", result.stdout)
