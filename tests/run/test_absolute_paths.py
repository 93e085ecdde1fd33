"""A path that a build wrote into an artifact finds the same files here as on GitHub."""

import shutil

import pytest

from rig.git import commit_all, git

PROJECT = """
    cmake_minimum_required(VERSION 3.21)
    project(x C)
    add_library(data SHARED data.c)
    target_compile_definitions(data PRIVATE DATA="${CMAKE_SOURCE_DIR}/data.txt")
    add_executable(app main.c)
    target_link_libraries(app data)
    enable_testing()
    add_test(NAME app COMMAND app)
"""


def pipeline(artifacts, command):
    return f"""
        stages:
          build: {{cmake: {{}}, artifacts: {artifacts}}}
          test: {{needs: build, run: {command}}}
    """


@pytest.fixture(autouse=True)
def program(write):
    write(".gitignore", "/gen-ci-out")
    write("CMakeLists.txt", PROJECT)
    write("main.c", "int has_data(void); int main(void) { return !has_data(); }")
    write("data.c", '#include <stdio.h>\nint has_data(void) { return !!fopen(DATA, "r"); }')
    write("data.txt", "")


@pytest.mark.parametrize(
    ("artifacts", "command", "exit_code"),
    [
        ("cmake-out", "ctest --test-dir cmake-out --no-tests=error", 0),
        ("[cmake-out/app, cmake-out/*.so]", "cmake-out/app", 0),
        ("cmake-out/app", "cmake-out/app", 1),
    ],
)
def test_a_laptop_and_github_agree(run, tmp_path, marks, artifacts, command, exit_code):
    matrix = pipeline(artifacts, command)
    assert run(matrix).returncode == exit_code
    assert run(matrix, "test").returncode == exit_code  # which leaves the build out

    commit_all(tmp_path)
    git(tmp_path, "clean", "-ffdxq")
    in_a_job = {"GITHUB_ACTIONS": "true", "RUNNER_TEMP": marks}
    assert run(matrix, "build", env=in_a_job).returncode == 0
    shutil.rmtree(tmp_path / "gen-ci-out/build")
    assert run(matrix, "test", env=in_a_job).returncode == exit_code


@pytest.mark.parametrize("command", ["'true'", "kill -KILL $PPID"])
def test_the_build_gets_its_files_back(run, tmp_path, command):
    matrix = pipeline("cmake-out/app", command)
    run(matrix)
    library = tmp_path / "gen-ci-out/build/build/libdata.so"
    assert library.exists() == (command == "'true'")
    assert run(matrix, "build", "--incremental").returncode == 0
    assert library.exists()
