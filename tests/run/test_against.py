"""`gen-ci run --against`: the base is built in the job's folder, and leaves no trace there."""

import json
import subprocess

import pytest

from rig.git import commit_all, git

MATRIX = """
    stages:
      data: {run: cp count.txt given.txt, artifacts: given.txt}
      build:
        setup: echo setup >> $MARKS/steps
        %s
        artifacts: &app %s
        compare: true
      test:
        needs: [build, data]
        compare: true
        tests: {t: {program: *app, expect: {contains: done}}}
"""
BUILDS = [("run: make", "app"), ("cmake: {}", "cmake-out/app")]
MAIN = r"""
    #include <stdio.h>
    int steps(void);
    int main(void) { printf("# cost loop: %d instructions\ndone\n", steps()); }
"""


@pytest.fixture
def base(write, tmp_path):
    write("main.c", MAIN), write("count.txt", "1")
    write("steps.c", "int steps(void) { return 100; }")
    write("Makefile", "app: $(patsubst %.c,%.o,$(wildcard *.c)); cc -o $@ $^\n")
    lists = "cmake_minimum_required(VERSION 3.21)\nproject(x C)\nfile(GLOB all *.c)\n"
    write("CMakeLists.txt", lists + "add_executable(app ${all})")
    return commit_all(tmp_path)


@pytest.fixture
def comparison(tmp_path):
    def read(job):
        file = tmp_path / "gen-ci-out/reports" / job / "result.json"
        return json.loads(file.read_text())["comparison"]

    return read


@pytest.mark.parametrize("build", BUILDS)
def test_an_uncommitted_edit_is_compared_and_the_head_stays(
    run, base, write, tmp_path, marks, folder_of, build
):
    write("steps.c", "int steps(void) { return 150; }")
    result = run(MATRIX % build, "--against", "HEAD")
    assert (result.returncode, "+50" in result.stdout) == (0, True), result.stderr
    assert (marks / "steps").read_text() == "setup\n"
    log = (tmp_path / "gen-ci-out/reports/build/base.log").read_text()
    assert ("steps.c" in log, "main.c" in log) == (True, False)  # only what changed is compiled
    assert "150" in (tmp_path / "steps.c").read_text()
    for job in ("build", "test"):
        (app,) = folder_of(job).rglob("app")
        assert b"150" in subprocess.check_output([app])
    # The next run must not take the base's objects for its own.
    assert (
        run(
            MATRIX.replace("done}", "loop: 150}").replace("loop: 150", '"loop: 150"') % build
        ).returncode
        == 0
    )


@pytest.mark.parametrize("build", BUILDS)
def test_files_that_only_one_side_has(run, base, write, tmp_path, folder_of, build):
    (tmp_path / "steps.c").unlink()
    write("moved.c", "int steps(void) { return 90; }")
    result = run(MATRIX % build, "--against", base)
    assert (result.returncode, "-10" in result.stdout) == (0, True), result.stderr
    assert sorted(file.name for file in folder_of("build").glob("*.c")) == ["main.c", "moved.c"]


def test_a_base_that_is_missing_or_broken_fails_nothing(run, base, write, tmp_path, comparison):
    assert run(MATRIX % BUILDS[0], "--against", "nowhere").returncode == 0
    assert comparison("build")["no_baseline"] == "there is no commit 'nowhere'"

    write("steps.c", "#error broken")
    broken = commit_all(tmp_path)
    write("steps.c", "int steps(void) { return 1; }")
    assert run(MATRIX % BUILDS[0], "--against", broken).returncode == 0
    assert "the base fails: `make` exited with 2" in comparison("build")["no_baseline"]
    assert "build has no artifacts of the base" in comparison("test")["no_baseline"]


def test_growth_past_a_limit_fails_the_job(run, base, write, tmp_path):
    write("steps.c", "char table[5000] = {1}; int steps(void) { return table[0]; }")
    result = run(MATRIX.replace("true", "{size: 1KiB}", 1) % BUILDS[0], "--against", base)
    assert result.returncode == 1
    assert not list(tmp_path.glob("gen-ci-out/artifacts/build.*"))


def test_a_pull_request_is_compared_in_its_checkout(
    run, base, write, write_matrix, tmp_path, marks
):
    git(tmp_path, "switch", "--quiet", "--create", "topic")
    write("steps.c", "char table[5000] = {1}; int steps(void) { return table[0]; }")
    write_matrix(MATRIX % BUILDS[0])
    commit_all(tmp_path)
    git(tmp_path, "switch", "--quiet", "main")
    git(tmp_path, "merge", "--quiet", "--no-ff", "--no-edit", "topic")
    in_job = {"GITHUB_ACTIONS": "true", "GITHUB_EVENT_NAME": "pull_request", "RUNNER_TEMP": marks}
    result = run(MATRIX % BUILDS[0], "build", env=in_job)
    assert (result.returncode, "table" in result.stdout) == (0, True), result.stderr
    assert git(tmp_path, "status", "--porcelain", "--untracked-files=no") == ""
    assert b"loop: 1 " in subprocess.check_output([tmp_path / "app"])
    assert (tmp_path / f"gen-ci-out/artifacts/build.{base[:12]}.tar").exists()


def test_against_needs_a_stage_that_compares(run):
    result = run("stages: {s: {run: 'true'}}", "--against", "HEAD")
    assert (result.returncode, "compare: true" in result.stderr) == (2, True)
