"""A path that a build wrote into an artifact finds the same files here as on GitHub."""

import shutil
import sys

import pytest

from rig.act import OFFLINE
from rig.git import commit_all, git

PYTHON = "{}.{}".format(*sys.version_info)
PROJECT = """
    cmake_minimum_required(VERSION 3.21)
    project(x C)
    add_library(steps SHARED steps.c)
    add_executable(app main.c)
    target_link_libraries(app steps)
    enable_testing()
    add_test(NAME data COMMAND grep good ${CMAKE_SOURCE_DIR}/vectors/data.txt)
"""
MAIN = r"""
    #include <stdio.h>
    int steps(void);
    int main(void) { printf("# cost loop: %d instructions\ndone\n", steps()); }
"""


@pytest.fixture(autouse=True)
def program(write):
    write(".gitignore", "/gen-ci-out")
    write("CMakeLists.txt", PROJECT)
    write("main.c", MAIN)
    write("steps.c", "int steps(void) { return 100; }")
    write("vectors/data.txt", "good")


@pytest.fixture
def on_github(run, tmp_path, marks):
    """on_github(matrix, *jobs) runs each in a fresh checkout, and gives the last exit code."""

    def call(matrix, *jobs):
        commit_all(tmp_path)
        git(tmp_path, "clean", "-ffdxq")
        for job in jobs:
            git(tmp_path, "clean", "-ffdxq", "--exclude=/gen-ci-out")
            shutil.rmtree(tmp_path / "gen-ci-out/build", ignore_errors=True)
            result = run(
                matrix, job, env=OFFLINE | {"GITHUB_ACTIONS": "true", "RUNNER_TEMP": marks}
            )
            assert job == jobs[-1] or result.returncode == 0, result.stderr
        return result.returncode

    return call


@pytest.mark.parametrize("options", [["test"], ["--incremental"]])
def test_a_test_reads_the_data_as_it_is_now(run, write, options):
    matrix = """
        stages:
          build: {cmake: {}, artifacts: cmake-out, ignore: [/vectors/]}
          test: {needs: build, run: ctest --test-dir cmake-out --no-tests=error}
    """
    assert run(matrix).returncode == 0
    write("vectors/data.txt", "bad")
    rerun = run(matrix, *options)
    assert run(matrix).returncode == 1
    assert rerun.returncode == 1, rerun.stderr


def test_the_base_loads_its_own_library(run, write, write_matrix, tmp_path):
    matrix = """
        stages:
          build: {cmake: {}, artifacts: cmake-out}
          test:
            needs: build
            compare: {cycles: 10}
            tests: {t: {program: cmake-out/app, expect: {contains: done}}}
    """
    write_matrix(matrix)
    commit_all(tmp_path)
    write("steps.c", "int steps(void) { return 900; }")
    result = run(matrix, "--against", "HEAD")
    assert "grew by 800" in result.stderr, result.stdout + result.stderr


def test_a_library_that_the_middle_job_drops_is_missed(run, on_github):
    matrix = """
        stages:
          build: {cmake: {}, artifacts: cmake-out}
          package: {needs: build, run: mkdir dist && cp cmake-out/app dist, artifacts: dist}
          test: {needs: package, run: dist/app}
    """
    here = run(matrix).returncode
    assert on_github(matrix, "build", "package", "test") == 1
    assert here == 1


WRITER = """
    add_test(NAME write COMMAND sh ${CMAKE_SOURCE_DIR}/write.sh
             WORKING_DIRECTORY ${CMAKE_BINARY_DIR})
    add_test(NAME check COMMAND grep ok ${CMAKE_BINARY_DIR}/out.txt)
"""


def test_what_a_test_writes_in_the_build_folder_is_in_cmake_out(run, write, on_github):
    write("CMakeLists.txt", PROJECT + WRITER)
    write("write.sh", "echo ok > out.txt")
    matrix = """
        stages:
          build: {cmake: {}, artifacts: cmake-out}
          test: {needs: build, run: ctest --test-dir cmake-out, artifacts: cmake-out/out.txt}
    """
    here = run(matrix)
    assert on_github(matrix, "build", "test") == 0
    assert here.returncode == 0, here.stderr


def test_a_test_does_not_find_what_the_last_run_wrote(run, write):
    write("CMakeLists.txt", PROJECT + WRITER)
    write("write.sh", 'test -n "$BROKEN" || echo ok > out.txt')
    matrix = """
        stages:
          build: {cmake: {}, artifacts: cmake-out}
          test: {needs: build, run: ctest --test-dir cmake-out}
    """
    assert run(matrix).returncode == 0
    rerun = run(matrix, "test", env={"BROKEN": 1})
    assert run(matrix, env={"BROKEN": 1}).returncode == 1
    assert rerun.returncode == 1


def test_an_interrupted_build_does_not_break_the_next_test(run, marks):
    matrix = """
        stages:
          build:
            setup: if test -e $MARKS/stop; then kill -INT $PPID; sleep 20; fi
            cmake: {}
            artifacts: cmake-out
          test: {needs: build, run: cmake-out/app}
    """
    assert run(matrix).returncode == 0
    (marks / "stop").touch()
    assert run(matrix).returncode == 130
    (marks / "stop").unlink()
    result = run(matrix, "test")
    assert result.returncode == 0, result.stderr


def pipeline(artifacts, command):
    return f"""
        stages:
          build: {{cmake: {{}}, artifacts: {artifacts}}}
          test: {{needs: build, run: {command}}}
    """


@pytest.mark.parametrize(
    ("artifacts", "command", "exit_code"),
    [
        ("cmake-out", "ctest --test-dir cmake-out --no-tests=error", 0),
        ("[cmake-out/app, cmake-out/*.so]", "cmake-out/app", 0),
        ("cmake-out/app", "cmake-out/app", 1),
    ],
)
def test_a_laptop_and_github_agree(run, on_github, artifacts, command, exit_code):
    matrix = pipeline(artifacts, command)
    assert run(matrix).returncode == exit_code
    assert run(matrix, "test").returncode == exit_code  # which leaves the build out
    assert on_github(matrix, "build", "test") == exit_code


@pytest.mark.parametrize("command", ["'true'", "kill -KILL $PPID"])
def test_the_build_gets_its_files_back(run, tmp_path, command):
    matrix = pipeline("cmake-out/app", command)
    run(matrix)
    library = tmp_path / "gen-ci-out/build/build/libsteps.so"
    assert library.exists() == (command == "'true'")
    assert run(matrix, "build", "--incremental").returncode == 0
    assert library.exists()


@pytest.mark.parametrize(
    ("pack", "unpack"),
    [("cat", "cat"), ("gzip", "zcat"), ("./hex binary ihex", "./hex ihex binary")],
)
def test_each_receiver_finds_its_own_folder(run, write, pack, unpack):
    write("hex", "#!/bin/sh\ncat > in; objcopy -I $1 -O $2 in out; cat out")
    look = f"echo $$ > mine; sleep 0.3; grep -x $$ $({unpack} < path)/mine"
    matrix = f"""
        stages:
          build: {{run: pwd | {pack} > path, artifacts: path}}
          one: {{needs: build, run: {look}}}
          two: {{needs: build, run: {look}}}
    """
    result = run(matrix, "-j2")
    assert result.returncode == 0, result.stderr


def test_jobs_that_share_no_path_run_side_by_side(run):
    """`build` is the start of the ids in the paths that they do receive."""
    meet = "touch $MARKS/{}; timeout 20 sh -c 'until test -e $MARKS/{}; do sleep 0.1; done'"
    matrix = f"""
        stages:
          build: {{run: echo 1 > model, artifacts: model}}
          build-a: {{needs: build, run: pwd > path, artifacts: path}}
          build-b: {{needs: build, run: pwd > path, artifacts: path}}
          one: {{needs: build-a, run: {meet.format("one", "two")}}}
          two: {{needs: build-b, run: {meet.format("two", "one")}}}
    """
    assert run(matrix, "-j2").returncode == 0


def test_the_path_of_a_jobs_own_files_is_the_same_in_the_next_job(run, on_github):
    """CMake writes the path of Python into CTest's files."""
    matrix = f"""
        stages:
          build: {{python: "{PYTHON}", run: command -v python > path, artifacts: path}}
          test: {{python: "{PYTHON}", needs: build, run: test $(cat path) -ef $(command -v python)}}
    """
    assert run(matrix, env=OFFLINE).returncode == 0
    assert on_github(matrix, "build", "test") == 0


def test_a_copy_of_a_project_builds_again(run, gen_ci, tmp_path, tmp_path_factory):
    assert (
        run(pipeline("cmake-out, ignore: [/vectors/]", "ctest --test-dir cmake-out")).returncode
        == 0
    )
    copy = shutil.copytree(tmp_path, tmp_path_factory.mktemp("copy") / "x", symlinks=True)
    (copy / "vectors/data.txt").write_text("bad")
    matrix = copy / "matrix.yaml"
    assert gen_ci("-f", matrix, "run", "test").returncode == 1


def test_a_suppliers_daemon_does_not_disturb_the_link(run, write):
    write("daemon", '#!/bin/sh\nuntil test -e $MARKS/go; do sleep 0.1; done; mkdir -p "$1/logs"')
    matrix = """
        stages:
          build:
            run: setsid -f timeout 20 ./daemon $PWD >/dev/null 2>&1; sleep 0.3; echo 1 > a
            artifacts: a
          test: {needs: build, run: touch $MARKS/go; sleep 1}
    """
    result = run(matrix)
    assert result.returncode == 0, result.stderr


def test_a_path_in_a_hex_image_leads_to_the_receiver(run, write):
    """As a semihosted firmware's path of its vectors does."""
    write("data.txt", "good")
    matrix = """
        stages:
          build:
            run: printf $PWD/data.txt > p; objcopy -I binary -O ihex p app.hex
            artifacts: app.hex
          test:
            needs: build
            run: objcopy -I ihex -O binary app.hex p; grep good $(cat p)
    """
    result = run(matrix)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("command", ["ctest --test-dir cmake-out", "cmake-out/app"])
def test_a_build_that_is_handed_on_twice_still_runs(run, write, on_github, command):
    write("CMakeLists.txt", PROJECT + "add_test(NAME app COMMAND app)")
    matrix = f"""
        stages:
          build: {{cmake: {{}}, artifacts: cmake-out}}
          sign: {{needs: build, run: {command}, artifacts: cmake-out}}
          test: {{needs: sign, run: {command}}}
    """
    assert run(matrix).returncode == 0
    assert on_github(matrix, "build", "sign", "test") == 0


def test_the_path_of_the_roots_parent_makes_jobs_take_turns(run):
    look = "echo $$ > ../mine; grep -x $$ $(cat path)/mine; sleep 1"
    matrix = f"""
        stages:
          build: {{run: realpath .. > path, artifacts: path}}
          one: {{needs: build, run: {look}}}
          two: {{needs: build, run: {look}}}
    """
    result = run(matrix, "-j2")
    assert result.returncode == 0, result.stderr


def test_a_path_of_a_supplier_is_shown_as_the_users_own(run, tmp_path):
    matrix = """
        stages:
          build: {run: pwd > path, artifacts: path}
          test: {needs: build, run: 'echo "$(cat path)/main.c:1: wrong"; false'}
    """
    assert f"{tmp_path}/main.c:1: wrong" in run(matrix).stderr


def test_an_encoded_path_never_leads_to_another_receivers_folder(run):
    wait = "timeout 20 sh -c 'until test -e $MARKS/{}; do sleep 0.1; done'"
    look = "test -e $(base64 -d path)/library && found=1; touch $MARKS/looked; test $found"
    matrix = f"""
        stages:
          build: {{run: pwd | base64 > path, artifacts: path}}
          one: {{needs: build, run: touch library $MARKS/made; {wait.format("looked")}}}
          two: {{needs: build, run: {wait.format("made")}; {look}}}
    """
    result = run(matrix, "-j2")
    assert result.returncode == 1
    assert "gen-ci: two:" in result.stderr
