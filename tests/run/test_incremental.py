"""Builds are incremental, yet give the verdict of a clean build."""

import os

import pytest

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


def test_only_an_edited_source_is_compiled_whatever_its_date(build, write, folder_of):
    (main,) = folder_of("s").rglob("main*.o")
    compiled, file = main.stat().st_mtime_ns, write("one.c", "int one(void) { return 7; }")
    os.utime(file, (0, 0))
    assert "sum 9" in build().stderr
    assert main.stat().st_mtime_ns == compiled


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
    assert [run(matrix).returncode for _ in range(3)] == [0, 0, 0]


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


def test_what_setup_made_or_patched_stays_for_no_setup(run, write):
    write("source", "old"), write("config.h", "1")
    matrix = """
        stages:
          s:
            setup: mkdir -p sdk; touch sdk/lib; echo patched >> source
            run: test -e sdk/lib; test "$(cat source)" = oldpatched
    """
    assert [run(matrix).returncode for _ in range(2)] == [0, 0]
    write("config.h", "2")
    assert run(matrix, "--no-setup").returncode == 0
    assert run(matrix.replace("; touch sdk/lib", "")).returncode == 1


def test_cmake_configures_again_unless_only_code_was_edited(run, write):
    write("CMakeLists.txt", CMAKE + 'file(READ version.h v)\nmessage(STATUS "is ${v}$ENV{TAG}")')
    write("a.c", "1"), write("version.h", "1")
    matrix = "stages: {s: {cmake: {}}}"
    assert "-- is 1\n" in run(matrix).stderr
    write("a.c", "2")
    assert "-- is" not in run(matrix).stderr
    write("version.h", "2")
    assert "-- is 2\n" in run(matrix).stderr
    assert "-- is 2b\n" in run(matrix, env={"TAG": "b"}).stderr
