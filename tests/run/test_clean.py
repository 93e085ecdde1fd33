"""Each run starts clean, so nothing that an earlier one left can change its verdict."""

import json
import os

import pytest

from gen_ci.cli.main import main

CMAKE = "cmake_minimum_required(VERSION 3.21)\nproject(x C)\n"
TEST = "tests: {t: {program: %s, expect: {contains: sum 3}}}"
BUILDS = {
    "make": ("run: make", "app"),
    "ninja": ("cmake: {}", "cmake-out/app"),
    "makefiles": ("cmake: {env: {CMAKE_GENERATOR: Unix Makefiles}}", "cmake-out/app"),
}


@pytest.fixture(params=BUILDS)
def build(request, run, write):
    write(
        "main.c", '#include <stdio.h>\nint one(void);\nint main() { printf("sum %d", one() + 2); }'
    )
    write("one.c", '#include "one.h"\nint one(void) { return ONE; }')
    write("one.h", "#define ONE 1")
    write("Makefile", "all: app\napp: main.o one.o; cc -o app $^\n")
    write("CMakeLists.txt", CMAKE + "file(GLOB sources *.c)\nadd_executable(app ${sources})\n")
    how, program = BUILDS[request.param]

    def call():
        return run(f"stages: {{s: {{{how}, {TEST % program}}}}}")

    first = call()
    assert first.returncode == 0, first.stderr
    return call


def test_an_edit_that_keeps_the_size_and_date_of_a_header_counts(build, write, tmp_path):
    before = (tmp_path / "one.h").stat()
    os.utime(write("one.h", "#define ONE 5"), ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "sum 7" in build().stderr


def test_a_deleted_source_is_gone_with_its_object(build, tmp_path):
    (tmp_path / "one.c").unlink()
    assert build().returncode == 1


def test_a_program_that_is_no_longer_built_does_not_pass(build, tmp_path):
    for name in ("Makefile", "CMakeLists.txt"):
        (tmp_path / name).write_text((tmp_path / name).read_text().replace("app", "other"))
    assert "there is no program" in build().stderr


def test_cores_share_nothing(run):
    result = run("""
        cores: {a: {}, b: {}}
        stages:
          build: {cores: all, run: test -e app || echo $GEN_CI_CORE > app, artifacts: app}
          test: {needs: build, run: test $(cat app) = $GEN_CI_CORE}
    """)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("declared", ["artifacts: out/app", "artifacts: out", "artifacts: out/a*"])
def test_a_declared_output_must_be_made_by_this_run(run, declared):
    matrix = f"stages: {{s: {{run: 'printenv SKIP || (mkdir -p out; touch out/app)', {declared}}}}}"
    assert run(matrix).returncode == 0
    assert "is missing" in run(matrix, env={"SKIP": 1}).stderr


def test_a_variable_that_the_script_passes_to_make_counts(run, write):
    write("Makefile", "board: ; echo $(BOARD) > board\n")
    matrix = "stages: {s: {run: make BOARD=$WANTED; grep $WANTED board}}"
    assert [run(matrix, env={"WANTED": name}).returncode for name in ("evk", "fpga")] == [0, 0]


def test_the_half_made_target_of_a_failed_script_does_not_pass_next_time(run, write):
    write("Makefile", "table: ; echo half > table; false\n")
    assert [run("stages: {s: {run: make}}").returncode for _ in range(2)] == [1, 1]


def test_a_script_that_needs_a_fresh_checkout_gets_one(run):
    matrix = "stages: {s: {setup: git init -q a; git clone -q a b, run: mkdir build}}"
    assert [run(matrix).returncode for _ in range(2)] == [0, 0]


def test_a_by_product_that_the_build_does_not_remake_is_still_made(run, write):
    write("a.c", "int main() {}")
    write(
        "CMakeLists.txt",
        CMAKE + "add_executable(a a.c)\nadd_custom_command(TARGET a POST_BUILD COMMAND cp a a.bin)",
    )
    for notes in ("one", "two"):
        write("notes", notes)
        assert run("stages: {s: {cmake: {}, artifacts: cmake-out/a.bin}}").returncode == 0


def test_a_file_that_the_toolchain_file_includes_counts(run, write):
    write("CMakeLists.txt", CMAKE + 'message(STATUS "flags ${CMAKE_C_FLAGS}")')
    write("board.cmake", "include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)")
    for flag in ("-DCPU=4", "-DCPU=7"):
        write("common.cmake", f"set(CMAKE_C_FLAGS_INIT {flag})")
        assert f"flags {flag}" in run("stages: {s: {cmake: {toolchain_file: board.cmake}}}").stderr


def test_a_changed_artifact_is_rebuilt_from_whatever_its_date(run, write):
    write("Makefile", "copy: given.c; cp given.c copy\n")
    matrix = """
        stages:
          a: {run: echo $VALUE > given.c; touch -d @0 given.c, artifacts: given.c}
          b: {needs: a, run: make; grep $VALUE copy}
    """
    assert [run(matrix, env={"VALUE": value}).returncode for value in (1, 2)] == [0, 0]


def test_setup_runs_again_on_the_sources_as_they_are(run, write):
    write("wanted", "a b")
    write("source", "old")
    matrix = """
        stages:
          s:
            setup: touch $(cat wanted); echo patched >> source
            run: test -e b; test "$(cat source)" = oldpatched
    """
    assert [run(matrix).returncode for _ in range(2)] == [0, 0]
    write("wanted", "a")
    assert run(matrix).returncode == 1


def test_what_setup_put_beside_the_folder_is_gone(run):
    assert [run("stages: {s: {run: mkdir ../sdk}}").returncode for _ in range(2)] == [0, 0]


def test_a_failure_is_final(run, marks):
    matrix = "stages: {s: {run: 'touch left; echo ran >> $MARKS/ran; mkdir $MARKS/once'}}"
    assert [run(matrix).returncode for _ in range(2)] == [0, 1]
    assert (marks / "ran").read_text() == "ran\nran\n"


def test_no_source_is_newer_than_another(run, write):
    write("Makefile", "parser.c: parser.y; false\n")
    write("parser.c", "")
    for grammar in ("one", "two"):
        write("parser.y", grammar)
        assert run("stages: {s: {run: make}}").returncode == 0


def test_what_a_script_did_to_its_repository_is_gone(run, write):
    write("tracked", "")
    matrix = """
        stages:
          s:
            run: |
              git ls-files --error-unmatch tracked
              test ! -e .git/modules/sdk
              git rm -q --cached tracked
              mkdir -p .git/modules/sdk
    """
    assert [run(matrix).returncode for _ in range(2)] == [0, 0]


def test_an_unexpected_exception_leaves_a_result(write_matrix, tmp_path, monkeypatch):
    write_matrix("stages: {s: {run: 'true'}}")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["gen-ci", "run"])
    monkeypatch.setattr("gen_ci.run.work.Work.build", lambda _: 1 / 0)
    assert main() == 3
    result = json.loads((tmp_path / "gen-ci-out/reports/s/result.json").read_text())
    assert result["verdict"] == "failed"
    assert "ZeroDivisionError" in result["reason"]
