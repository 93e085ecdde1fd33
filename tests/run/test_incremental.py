"""`--incremental`, and a stage that is named alone: what runs again, and what is left out."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from gen_ci.resources import PACKAGE

GEN_CI = Path(sys.executable).with_name("gen-ci")
CMAKE = "cmake_minimum_required(VERSION 3.21)\nproject(x C)\nadd_executable(app main.c one.c)\n"
BUILDS = {
    "make": ("run: make", "app"),
    "ninja": ("cmake: {}", "cmake-out/app"),
    "makefiles": ("cmake: {env: {CMAKE_GENERATOR: Unix Makefiles}}", "cmake-out/app"),
}
PIPELINE = """
    stages:
      build:
        ignore: [/tests/]
        setup: echo setup >> $MARKS/ran; mkdir sdk; echo KEPT=1 >> $GITHUB_ENV
        run:
          - echo build >> $MARKS/ran; test -d sdk; test $KEPT = 1
          - if test -e $MARKS/hang; then touch $MARKS/hanging; sleep 60; fi
          - rm -rf out; cp -rp src out
        artifacts: out
      test:
        needs: build
        run: echo test >> $MARKS/ran; grep -L ok out/* | (! grep .)
"""


@pytest.fixture
def ran(run, write, marks):
    """ran(*arguments) gives the exit code, and the scripts that ran."""
    write("src/a", "ok")

    def call(*arguments, matrix=PIPELINE, **env):
        (marks / "ran").write_text("")
        return run(matrix, *arguments, env=env).returncode, (marks / "ran").read_text().split()

    return call


@pytest.mark.parametrize("build", BUILDS)
def test_only_an_edited_source_is_compiled_whatever_its_date(run, write, folder_of, build):
    write("main.c", '#include <stdio.h>\nint one(void);\nint main() { printf("is %d", one()); }')
    write("one.c", "int one(void) { return 7; }")
    write("Makefile", "app: main.o one.o; cc -o app $^\n")
    write("CMakeLists.txt", CMAKE)
    matrix = "stages: {s: {%s, tests: {t: {program: %s, expect: {contains: is 1}}}}}"
    assert run(matrix % BUILDS[build]).returncode == 1
    (main,) = folder_of("s").rglob("main*.o")
    compiled = main.stat().st_mtime_ns

    os.utime(write("one.c", "int one(void) { return 1; }"), (0, 0))
    write("README", "any other edit")
    result = run(matrix % BUILDS[build], "--incremental")
    assert (result.returncode, main.stat().st_mtime_ns) == (0, compiled)
    assert "cmake -S" not in result.stderr
    assert "this run was incremental" in result.stderr.splitlines()[-1]


def test_a_job_is_left_out_until_a_file_a_variable_or_an_artifact_changes(ran, run, write):
    assert ran("--incremental") == (0, ["setup", "build", "test"])
    assert "left out build, test" in run(PIPELINE, "--incremental").stderr.splitlines()[-1]
    write("tests/new", "")
    assert ran("--incremental") == (0, ["test"])
    write("tests/new", "")
    assert ran("--incremental") == (0, [])
    assert ran("--incremental", BOARD=2) == (0, ["build", "test"])
    write("src/a", "wrong")
    assert ran("--incremental", BOARD=2) == (1, ["build", "test"])
    assert ran("--incremental", BOARD=2) == (1, ["test"])


def test_a_deleted_source_or_artifact_is_gone(ran, write):
    wrong = write("src/b", "wrong")
    assert ran() == (1, ["setup", "build", "test"])
    wrong.unlink()
    assert ran("--incremental") == (0, ["build", "test"])


def test_a_changed_setup_starts_clean_unless_it_may_not_run(ran):
    ran()
    changed = PIPELINE.replace("mkdir sdk", "mkdir sdk more")
    # Otherwise two quick builds give the same artifact, and `test` is rightly left out.
    changed = changed.replace("cp -rp src out", "cp -rp src out; echo ok * > out/listing")
    assert ran("--no-setup", matrix=changed) == (0, ["build", "test"])
    assert ran("--incremental", matrix=changed) == (0, ["setup", "build", "test"])


def test_setup_runs_again_once_a_variable_changes(ran):
    ran()
    changed = PIPELINE.replace("ignore: [/tests/]", "ignore: [/tests/]\n        env: {SDK: '2'}")
    assert ran("--incremental", "build", matrix=changed) == (0, ["setup", "build"])


def test_an_edit_to_a_file_that_setup_patched_is_patched_again(ran, write):
    matrix = "stages: {s: {setup: echo patched >> src/a, run: cp src/a $MARKS/ran}}"
    ran(matrix=matrix)
    write("notes", "")
    assert ran("--incremental", matrix=matrix) == (0, ["okpatched"])
    write("src/a", "new")
    assert ran("--incremental", matrix=matrix) == (0, ["newpatched"])


def test_a_server_that_setup_starts_is_started_again(ran, write):
    matrix = "stages: {s: {setup: sleep 60 & echo $! > server, run: kill -0 $(cat server)}}"
    ran(matrix=matrix)
    write("notes", "")
    assert ran("--incremental", matrix=matrix)[0] == 0


def test_a_named_stage_first_renews_the_artifacts_that_are_missing_or_outdated(ran, write):
    assert ran("test") == (0, ["setup", "build", "test"])
    write("tests/new", "")
    assert ran("test") == (0, ["test"])
    write("src/a", "wrong")
    assert ran("test") == (1, ["setup", "build", "test"])


def test_a_clean_run_takes_no_artifacts_of_an_incremental_one(ran):
    ran("build", "--incremental")
    assert ran("test") == (0, ["setup", "build", "test"])


def test_a_named_stage_fails_if_this_machine_cannot_renew_its_artifacts(ran, write):
    matrix = PIPELINE.replace("ignore:", "secrets: KEY\n        ignore:")
    ran("build", matrix=matrix, KEY="0123456789")
    assert ran("test", matrix=matrix) == (0, ["test"])
    write("src/a", "ok, and edited")
    assert ran("test", matrix=matrix) == (3, [])


def test_an_interrupted_job_keeps_its_last_artifacts(ran, tmp_path, marks):
    ran()
    (marks / "hang").touch()
    with subprocess.Popen([GEN_CI, "run"], cwd=tmp_path, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not (marks / "hanging").exists():
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
    assert process.returncode == 130
    assert ran("test") == (0, ["test"])


@pytest.mark.parametrize("option", ["--incremental", "--no-setup"])
def test_a_family_that_is_newly_ignored_is_checked_by_a_clean_build(run, write, option):
    matrix = """
        layout: {backend: be}
        cores: {a: {family: hifi}, b: {family: %s}}
        stages: {build: {cores: [a], run: make}}
    """
    write("Makefile", "out: ; cp be/vision/b.c out")
    write("be/vision/b.c", "int b;")
    assert run(matrix % "other").returncode == 0
    assert "it read be/vision/b.c" in run(matrix % "vision", option).stderr


@pytest.mark.parametrize("toolchain", ["{installed: {variable: SDK}, path: bin}", "{}"])
def test_a_job_runs_again_once_its_compiler_is_upgraded(ran, tmp_path_factory, toolchain):
    matrix = f"""
        toolchains: {{t: {toolchain}}}
        cores: {{c: {{toolchain: t}}}}
        stages: {{s: {{cores: all, run: vendor-cc}}}}
    """
    programs = tmp_path_factory.mktemp("sdk") / "bin"
    programs.mkdir()
    is_on_path = toolchain == "{}"
    env = {"PATH": f"{programs}:{os.environ['PATH']}"} if is_on_path else {"SDK": programs.parent}

    def install(version):
        (programs / "new").write_text(f"#!/bin/sh\necho {version} >> $MARKS/ran")
        (programs / "new").chmod(0o755)
        (programs / "new").rename(programs / "vendor-cc")

    install("old")
    assert ran("--incremental", matrix=matrix, **env) == (0, ["old"])
    assert ran("--incremental", matrix=matrix, **env) == (0, [])
    install("new")
    assert ran("--incremental", matrix=matrix, **env) == (0, ["new"])


def test_a_job_runs_again_once_gen_ci_is_upgraded(ran, tmp_path_factory):
    installed = tmp_path_factory.mktemp("site") / "lib"
    shutil.copytree(PACKAGE, installed / "gen_ci")
    options = {"matrix": "stages: {s: {run: echo s >> $MARKS/ran}}", "PYTHONPATH": installed}
    assert ran("--incremental", **options) == (0, ["s"])
    assert ran("--incremental", **options) == (0, [])
    (installed / "gen_ci/__init__.py").write_text('"""The next release."""')
    assert ran("--incremental", **options) == (0, ["s"])


def test_no_setup_keeps_what_setup_made_when_attributes_change(run, write):
    matrix = "stages: {s: {setup: touch sdk, run: test -f sdk}}"
    assert run(matrix).returncode == 0
    write(".gitattributes", "*.png binary\n")
    result = run(matrix, "--no-setup")
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("name", [".gitattributes", "config"])
def test_setup_patches_again_after_a_run_without_it_undid_the_patch(run, write, name):
    matrix = "stages: {s: {setup: echo patched >> config, run: grep patched config}}"
    write("config", "plain\n")
    assert run(matrix).returncode == 0
    write(name, "*.png binary\n")
    assert run(matrix, "--incremental", "--no-setup").returncode == 1
    assert run(matrix, "--incremental").returncode == 0
