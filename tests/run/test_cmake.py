"""CMake stages, with the real CMake, Ninja and compilers."""

import json
import os
import shutil
import sys
import tarfile
from pathlib import Path

import pytest

from rig import REPOSITORY

HEAD = "cmake_minimum_required(VERSION 3.28)\n"

# Needs no compiler, so it configures at once. Each variable's value ends up in a file.
RECORDER = f"""{HEAD}project(recorder NONE)
foreach(name A B C D E F GEN_CI_OPERATORS CMAKE_GENERATOR CMAKE_COMMAND)
  file(WRITE "${{CMAKE_BINARY_DIR}}/seen/${{name}}" "${{${{name}}}}")
endforeach()
"""


@pytest.fixture
def seen(write, tmp_path):
    write("CMakeLists.txt", RECORDER)
    return lambda name, job="s": (tmp_path / "gen-ci-out/build" / job / "seen" / name).read_text()


def test_a_build_is_incremental_and_handed_on_as_cmake_out(gen_ci, write, write_matrix, tmp_path):
    root = tmp_path / "mon dépôt"
    lists = f"""{HEAD}project(demo C)
        add_executable(app main.c)
        add_executable(broken missing-main.c)
        file(CREATE_LINK ${{CMAKE_BINARY_DIR}}/app ${{CMAKE_BINARY_DIR}}/alias SYMBOLIC)
    """
    write(root / "src/CMakeLists.txt", lists)
    write(root / "src/missing-main.c", "")
    write(root / "src/main.c", "#include <stdio.h>\nint main(int c, char** v) { puts(v[1]); }")
    write(root / "cmake-out/mine", "the user's own build")
    write_matrix(
        """
        stages:
          build:
            cmake: {source: src, targets: app}
            tests:
              own:
                program: cmake-out/app
                args: --file=cmake-out/x
                expect: {contains: --file=gen-ci-out/build/build/x}
            artifacts: [cmake-out/app, cmake-out/alias]
          test:
            needs: build
            tests: {t: {program: cmake-out/alias, args: hello, expect: {contains: hello}}}
        """,
        root / "matrix.yaml",
    )
    first = gen_ci("run", cwd=root)
    write(root / "notes", "")
    second = gen_ci("run", "build", "--no-setup", cwd=root)
    assert first.returncode == second.returncode == 0, first.stderr
    assert "ninja: no work to do" in second.stderr
    assert (root / "cmake-out/mine").exists()
    with tarfile.open(root / "gen-ci-out/artifacts/build.tar") as archive:
        links = {member.name: member.linkname for member in archive}
    assert links == {"cmake-out/app": "", "cmake-out/alias": "app"}


def test_the_output_of_a_removed_rule_is_not_handed_on(run, write):
    def build(file):
        write(
            "CMakeLists.txt",
            f"""{HEAD}project(x NONE)
            add_custom_command(OUTPUT {file} COMMAND touch {file})
            add_custom_target(image ALL DEPENDS {file})
            """,
        )
        return run("stages: {s: {cmake: {}, artifacts: cmake-out/old.bin}}")

    assert build("old.bin").returncode == 0
    assert "the artifact cmake-out/old.bin is missing" in build("new.bin").stderr


def test_options_arrive_as_typed_and_the_core_has_the_last_word(run, seen):
    values = {"A": 'a b;c="d" $x #é\\', "B": "'quoted'", "C": " padded ", "D": ""}
    options = json.dumps(values | {"E:STRING": "stage", "F": "$ENV{GEN_CI_CORE}"})
    result = run(f"""
        cores: {{a: {{cmake: {{E: 010}}}}}}
        stages: {{s: {{cores: a, cmake: {{options: {options}}}}}}}
    """)
    assert result.returncode == 0, result.stderr
    assert {name: seen(name, "s-a") for name in "ABCDEF"} == values | {"E": "010", "F": "a"}


def test_nothing_lingers_in_the_cache(run, write, seen):
    def configure(options, toolchain, env):
        write("t.cmake", f'set(B {toolchain} CACHE STRING "")\nset(C "$ENV{{X}}" CACHE STRING "")')
        stage = f"{{env: {{X: {env}}}, cmake: {{toolchain_file: t.cmake, options: {options}}}}}"
        assert run(f"stages: {{s: {stage}}}").returncode == 0
        return seen("A"), seen("B"), seen("C")

    assert configure("{A: ON}", 1, 1) == ("ON", "1", "1")
    assert configure("{}", 1, 1) == ("", "1", "1")
    assert configure("{}", 2, 1) == ("", "2", "1")
    assert configure("{}", 2, 2) == ("", "2", "2")


def test_cmake_env_reaches_cmake_and_the_build_alone(run, write):
    write(
        "CMakeLists.txt",
        f"""{HEAD}project(x NONE)
        message(STATUS "configure=$ENV{{FLAGS}}")
        add_custom_target(show ALL COMMAND printenv FLAGS)
        """,
    )
    result = run("""
        stages:
          s:
            env: {FLAGS: -O2}
            setup: test "$FLAGS" = -O2
            cmake: {env: {FLAGS: "$ENV{FLAGS} -fno-rtti"}}
            run: test "$FLAGS" = -O2
    """)
    assert result.returncode == 0, result.stderr
    assert result.stderr.count("-O2 -fno-rtti\n") == 2


def test_a_failed_attempt_leaves_no_option_behind(run, write, seen):
    write("CMakeLists.txt", RECORDER + "if(A)\nmessage(FATAL_ERROR no)\nendif()")
    assert run("stages: {s: {cmake: {options: {A: ON}}}}").returncode == 1
    assert run("stages: {s: {cmake: {}}}").returncode == 0


def test_it_brings_cmake_and_ninja_and_not_its_python(run, seen, folder_of):
    matrix = "stages: {s: {cmake: {}, run: command -v python3 > python || true}}"
    assert run(matrix, env={"PATH": "/usr/bin:/bin"}).returncode == 0
    assert seen("CMAKE_GENERATOR") == "Ninja"
    assert Path(seen("CMAKE_COMMAND")).is_relative_to(Path(sys.prefix).resolve())
    assert (folder_of("s") / "python").read_text() in ("/usr/bin/python3\n", "")

    assert run(matrix, env={"CMAKE_GENERATOR": "Unix Makefiles"}).returncode == 0
    assert seen("CMAKE_GENERATOR") == "Unix Makefiles"


def test_models_choose_the_operators_beside_the_users_own_include(run, write, seen, tmp_path):
    shutil.copy(REPOSITORY / "tests/models/add.pte", tmp_path)
    write("own.cmake", "set(A included)")  # the runner's tests cover the selection itself
    options = "{CMAKE_PROJECT_INCLUDE: own.cmake}"
    result = run(f"stages: {{s: {{cmake: {{models: add.pte, options: {options}}}}}}}")
    assert (seen("GEN_CI_OPERATORS"), seen("A")) == ("aten::add.out", "included"), result.stderr
    cache = (tmp_path / "gen-ci-out/build/s/CMakeCache.txt").read_text()
    assert f"own.cmake;{REPOSITORY}/runner/cmake/select_operators.cmake" in cache


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("source: nowhere", "stages.s.cmake.source: there is no CMakeLists.txt"),
        ("toolchain_file: no.cmake", "stages.s.cmake.toolchain_file: there is no file"),
        ("models: CMakeLists.txt", "is not an ExecuTorch model"),
    ],
)
def test_a_wrong_path_is_named(run, seen, settings, message):
    result = run(f"stages: {{s: {{cmake: {{{settings}}}}}}}")
    assert result.returncode == 2
    assert message in result.stderr


def test_a_preset_gives_the_generator_the_cache_and_the_builds_environment(run, write, seen):
    write("CMakeLists.txt", RECORDER + "add_custom_target(show ALL COMMAND printenv BOARD)")
    preset = {"name": "fw", "generator": "Unix Makefiles", "binaryDir": "elsewhere"}
    preset |= {"cacheVariables": {"A": "preset", "B": "preset"}, "environment": {"BOARD": "evk-1"}}
    write("CMakePresets.json", json.dumps({"version": 3, "configurePresets": [preset]}))
    result = run("stages: {s: {cmake: {preset: fw, options: {B: matrix}}}}")
    assert "\nevk-1\n" in result.stderr
    assert [seen(name) for name in ("A", "B", "CMAKE_GENERATOR")] == [
        "preset",
        "matrix",
        "Unix Makefiles",
    ]


@pytest.mark.parametrize("wanted", ["Release", "MinSizeRel"])
def test_a_multi_config_generator_builds_the_type_that_was_asked_for(run, write, wanted):
    write("CMakeLists.txt", RECORDER + "add_custom_target(t ALL COMMAND echo built-as-$<CONFIG>)")
    settings = (
        f"env: {{CMAKE_GENERATOR: Ninja Multi-Config}}, options: {{CMAKE_BUILD_TYPE: {wanted}}}"
    )
    assert f"\nbuilt-as-{wanted}\n" in run(f"stages: {{s: {{cmake: {{{settings}}}}}}}").stderr


def test_a_later_job_has_ctest(run, write, marks):
    """Even on a machine with no CMake of its own."""
    for program in Path("/usr/bin").iterdir():
        if program.name not in ("cmake", "ctest"):
            (marks / program.name).symlink_to(program)
    lists = "cmake_minimum_required(VERSION 3.21)\nproject(x NONE)\nenable_testing()\n"
    write("CMakeLists.txt", lists + "add_test(NAME t COMMAND true)")
    matrix = """
        stages:
          build: {cmake: {}, artifacts: cmake-out}
          test: {needs: build, run: ctest --test-dir cmake-out}
    """
    result = run(matrix, env={"PATH": marks})
    assert result.returncode == 0, result.stderr


def test_a_later_job_keeps_the_tools_on_the_users_path(run, write, marks):
    write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.21)\nproject(x NONE)")
    shutil.copy(write("pinned", "#!/bin/sh\necho pinned"), marks / "ninja")
    matrix = """
        stages:
          build: {cmake: {}, artifacts: cmake-out}
          test: {needs: build, run: ninja --version | grep pinned}
    """
    result = run(matrix, env={"PATH": f"{marks}:{os.environ['PATH']}"})
    assert result.returncode == 0, result.stderr
