import json

import pytest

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
    assert (result.returncode, "try `gen-ci plan`" in result.stderr) == (2, True)
