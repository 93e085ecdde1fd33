"""`--test` and `--failed` across the jobs of a pipeline."""

import pytest

MATRIX = """
    x-test: &test {program: check, expect: {contains: ok}}
    stages:
      build:
        run: echo build >> $MARKS/ran; test -z "${BREAK-}"; cp verdicts given
        tests: {smoke: {<<: *test, args: smoke, program: smoke}}
        artifacts: given
      docs: {run: echo docs >> $MARKS/ran}
      test:
        needs: build
        tests: {a: {<<: *test, args: a}, b: {<<: *test, args: b}}
"""


@pytest.fixture
def ran(run, write, marks):
    write("check", "#!/bin/sh\necho $1 >> $MARKS/ran; grep -q $1 given && echo ok")
    write("smoke", "#!/bin/sh\necho smoke >> $MARKS/ran; echo ok")
    write("verdicts", "a")

    def call(*arguments, **env):
        (marks / "ran").write_text("")
        code = run(MATRIX, *arguments, env=env).returncode
        return code, sorted((marks / "ran").read_text().split())

    return call


def test_the_artifacts_of_a_partial_run_never_pass_for_tested_ones(ran):
    assert ran("--test", "a") == (0, ["a", "build"])
    assert ran("test") == (1, ["a", "b", "build", "smoke"])
    assert ran("--test", "a") == (0, ["a"])
    assert ran("--test", "nothing") == (2, [])


def test_failed_tests_are_remembered_until_they_pass(ran, write):
    assert ran("--failed") == (2, [])
    assert ran() == (1, ["a", "b", "build", "docs", "smoke"])
    assert ran("--failed", BREAK=1) == (1, ["build"])
    write("verdicts", "a b")
    assert ran("--failed") == (0, ["b", "build"])
    assert ran("--failed") == (2, [])
