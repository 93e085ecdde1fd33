"""What a base commit's run, or a run that ended early, may leave for the head or the next run."""

import json

import pytest

from rig.git import commit_all

CONFIGURED = """
    stages:
      build:
        setup: test ! -e $MARKS/offline
        cmake: {}
        run: cp $GEN_CI_BUILD/seen.txt $MARKS
        compare: true
"""
MAIN = r"""
    #include <stdio.h>
    char table[%d] = {1};
    int main(void) { printf("# cost loop: %d instructions\n%s\n"); }
"""


@pytest.fixture
def version(write, tmp_path):
    """A project that reads a file while CMake configures it, which no build tool notices."""
    write("CMakeLists.txt", """
        cmake_minimum_required(VERSION 3.21)
        project(x NONE)
        file(READ version.txt version)
        file(WRITE ${CMAKE_BINARY_DIR}/seen.txt ${version})
    """)  # fmt: skip
    file = write("version.txt", "old")
    commit_all(tmp_path)
    return file


def test_the_next_run_does_not_build_with_the_configuration_of_the_base(run, version, marks):
    version.write_text("new")
    assert run(CONFIGURED, "--against", "HEAD").returncode == 0
    assert run(CONFIGURED).returncode == 0
    assert (marks / "seen.txt").read_text() == "new"


def test_an_edit_still_counts_after_a_run_that_never_configured(run, version, marks):
    assert run(CONFIGURED).returncode == 0
    version.write_text("new")
    (marks / "offline").touch()
    assert run(CONFIGURED).returncode == 1
    (marks / "offline").unlink()
    assert run(CONFIGURED).returncode == 0
    assert (marks / "seen.txt").read_text() == "new"


def test_a_source_that_only_an_aborted_run_copied_does_not_stay(run, write):
    matrix = "stages: {s: {run: test ! -e extra.c, env: {A: '$ENV{NEEDED}'}}}"
    assert run(matrix, env={"NEEDED": "1"}).returncode == 0
    extra = write("extra.c", "")
    assert "NEEDED" in run(matrix).stderr
    extra.unlink()
    assert run(matrix, env={"NEEDED": "1"}).returncode == 0


@pytest.mark.parametrize("in_actions", [False, True])
def test_the_scripts_of_the_base_write_none_of_the_jobs_reports(
    run, version, tmp_path, marks, in_actions
):
    matrix = """
        stages:
          s:
            run: |
              mkdir -p gen-ci-out/reports/s
              cp version.txt gen-ci-out/reports/s
              touch gen-ci-out/reports/s/$(cat version.txt)
              echo "version=$(cat version.txt)" | tee -a $GITHUB_OUTPUT $GITHUB_STEP_SUMMARY
            compare: true
    """
    version.write_text("new")
    commit_all(tmp_path)
    files = {name: marks / name for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
    in_job = {"GITHUB_ACTIONS": "true", "RUNNER_TEMP": marks, **files} if in_actions else {}
    assert run(matrix, "--against", "HEAD^", env=in_job).returncode == 0
    reports = tmp_path / "gen-ci-out/reports/s"
    assert "version=old" in (reports / "base.log").read_text()
    assert ((reports / "version.txt").read_text(), (reports / "old").exists()) == ("new", False)
    for file in files.values() if in_actions else ():
        assert ("version=new" in file.read_text(), "version=old" in file.read_text()) == (1, 0)


@pytest.mark.parametrize(
    ("memory", "says", "reason"),
    [("1MiB", "wrong", "1 of 1 tests failed"), ("16KiB", "done", "does not hold app")],
)
def test_a_head_that_fails_is_still_compared(run, write, tmp_path, memory, says, reason):
    matrix = """
        cores:
          c:
            memory: {ram: {origin: 0x400000, size: %s}}
            simulator: {command: [env, "{program}"]}
        stages:
          s:
            cores: all
            run: cc -no-pie -Wl,-z,noseparate-code -o app main.c
            artifacts: app
            compare: {size: 1KiB}
            tests: {t: {program: app, expect: {contains: done}}}
    """
    write("main.c", MAIN % (100, 100, "done"))
    commit_all(tmp_path)
    write("main.c", MAIN % (50_100, 150, says))
    assert run(matrix % memory, "--against", "HEAD").returncode == 1
    result = json.loads((tmp_path / "gen-ci-out/reports/s-c/result.json").read_text())
    comparison = result["comparison"]
    assert reason in result["reason"].partition("\n")[0]
    assert "grew by" in result["reason"]
    assert comparison["images"][0]["total"]["change"] >= 49_000
    slower = [count["change"] for test in comparison["tests"] for count in test["counts"]]
    assert (slower, comparison["not_comparable"]) == ([50] if says == "wrong" else [], [])
    assert not list(tmp_path.glob("gen-ci-out/artifacts/*"))


def test_a_named_stage_is_tested_again_on_a_new_build_or_says_that_it_is_not(run, write):
    matrix = """
        stages:
          build: {run: cp source app, artifacts: app}
          test: {needs: build, tests: {t: {program: app, expect: {contains: done}}}}
    """
    write("source", "#!/bin/sh\necho done")
    assert "earlier run" not in run(matrix).stderr
    write("source", "#!/bin/sh\necho wrong")
    assert "The artifacts of build are from an earlier run" in run(matrix, "test").stderr
    assert "lacks 'done'" in run(matrix, "test", "--test", "t").stderr


def test_the_map_beside_a_program_is_the_heads_after_a_comparison(run, write, tmp_path, folder_of):
    write("main.c", "int old_name; int main(void) { return 0; }")
    commit_all(tmp_path)
    write("main.c", "int new_name; int main(void) { return 0; }")
    matrix = (
        "stages: {s: {run: cc -o app.elf main.c -Xlinker -Map=app.map, artifacts: app.elf, %s}}"
    )
    assert run(matrix % "compare: true", "--against", "HEAD").returncode == 0
    assert "new_name" in (folder_of("s") / "app.map").read_text()
