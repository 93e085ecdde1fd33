"""Caches save time, and cannot change what is built."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from gen_ci.steps.ccache import LAUNCHER

CMAKE = "cmake_minimum_required(VERSION 3.21)\nproject(x C)\nadd_executable(a a.c)\n"


@pytest.fixture(autouse=True)
def project(write, need, marks, monkeypatch):
    need("ccache")
    monkeypatch.setenv("CCACHE_DIR", str(marks / "ccache"))
    write("CMakeLists.txt", CMAKE)
    write("a.c", '#include <stdio.h>\nint main(void) { puts("built from " __FILE__); }\n')


@pytest.fixture
def compile_both_ways(tmp_path, marks, need):
    """compile_both_ways(options) holds the launcher to the compiler, and says "hit" or "miss"."""
    variables = {
        "CCACHE_DISABLE": "except-through-gen-ci",
        "GEN_CI_CCACHE": str(need("ccache")),
        "GEN_CI_CCACHE_FILES": str(marks),
    }

    def outcome_of(command):
        shutil.rmtree(tmp_path / "out", ignore_errors=True)
        (tmp_path / "out").mkdir()
        done = subprocess.run(
            command, shell=True, cwd=tmp_path, env=os.environ | variables, capture_output=True
        )
        files = {file.name: file.read_bytes() for file in (tmp_path / "out").iterdir()}
        return done.returncode, done.stderr, files

    def call(options="", compiler="gcc"):
        command = f"{compiler} {options} -c a.c -o out/a.o"
        assert outcome_of(f"bash '{LAUNCHER}' {command}") == outcome_of(command)
        return (marks / "log").read_text().split()[-1]

    return call


@pytest.mark.parametrize(
    "options",
    ["", "-g -Os -Wall -ffunction-sections", "-MD -MT a -MF out/deps", "-MMD -MP", "-march=native"],
)
def test_an_ordinary_compilation_hits(compile_both_ways, options):
    assert [compile_both_ways(options), compile_both_ways(options)] == ["miss", "hit"]


def test_a_c_library_chosen_by_its_specs_file_hits(compile_both_ways, need):
    compiler = f"{need('arm-none-eabi-gcc')} -mcpu=cortex-m4 --specs=picolibc.specs"
    assert [compile_both_ways("-g", compiler), compile_both_ways("-g", compiler)] == ["miss", "hit"]


def test_clang_hits_with_the_options_that_cadence_gives_it(compile_both_ways, need, write):
    clang = need("clang")
    options = "-stdlib=libc++ -fno-exceptions -fno-strict-aliasing -O3 -s -fPIC -MD -MF out/deps"
    write("a.c", USES_N)
    for number in (1, 2):
        write("n.h", f"#define N {number}")
        assert [compile_both_ways(options, clang) for _ in range(2)] == ["miss", "hit"]


def test_a_hit_repeats_the_warnings(compile_both_ways, write):
    write("a.c", "static int unused;")
    assert [compile_both_ways("-Wall"), compile_both_ways("-Wall")] == ["miss", "hit"]


USES_N = '#include "n.h"\nint n = N;\n'
FALLS = "int f(int n) { switch (n) { case 0: n++; /* %s */ case 1: n++; } return n; }"
EDITS = {  # the options, the files at first, and those that then change
    "a header that hides another": (
        "-Iboard -Isdk",
        {"a.c": USES_N, "sdk/n.h": "#define N 1", "board/other.h": ""},
        {"board/n.h": "#define N 2"},
    ),
    "__has_include": ("", {"a.c": '#if __has_include("n.h")\nint n;\n#endif'}, {"n.h": ""}),
    "a folder of headers that was missing": (
        "-Wmissing-include-dirs -Iboard",
        {"a.c": "int n;"},
        {"board/other.h": ""},
    ),
    "an invalid precompiled header": (
        "-Werror -Winvalid-pch",
        {"a.c": USES_N, "n.h": "#define N 1"},
        {"n.h.gch": "this is no precompiled header"},
    ),
    "a column": ("-g", {"a.c": "int n;"}, {"a.c": "int   n;"}),
    "a column in a system header": (
        "-g -MMD -isystem sdk",
        {"a.c": "#include <n.h>", "sdk/n.h": "int n;"},
        {"sdk/n.h": "int   n;"},
    ),
    "a comment": ("-Wextra -Werror", {"a.c": FALLS % "fall through"}, {"a.c": FALLS % "no"}),
    ".include": ("", {"a.c": r'asm(".include \"n\"");', "n": ".byte 1\n"}, {"n": ".byte 2\n"}),
    ".incbin": ("", {"a.c": r'asm(".INC" "BIN\t\"n\"");', "n": "1"}, {"n": "2"}),
    "a response file": ("@flags", {"a.c": "int n = N;", "flags": "-DN=1"}, {"flags": "-DN=2"}),
    "a specs file that another includes": (
        "-specs=./outer",
        {"a.c": "int n = N;", "outer": "%include <./inner>\n", "inner": "*cpp:\n+ -DN=1\n\n"},
        {"inner": "*cpp:\n+ -DN=2\n\n"},
    ),
}


@pytest.mark.parametrize(("options", "before", "after"), EDITS.values(), ids=EDITS)
def test_an_edit_is_seen(compile_both_ways, write, options, before, after):
    for files in (before, after):
        for name, text in files.items():
            write(name, text)
        assert compile_both_ways(options) == "miss"


def test_the_assembler_is_known_by_its_content(compile_both_ways, tmp_path, monkeypatch):
    monkeypatch.setenv("COMPILER_PATH", str(tmp_path))
    assembler = shutil.copy(shutil.which("as"), tmp_path)
    assert [compile_both_ways(), compile_both_ways()] == ["miss", "hit"]
    shutil.copy(shutil.which("false"), assembler)
    assert compile_both_ways() == "miss"


def test_a_compiler_behind_a_script_always_runs(compile_both_ways, write):
    write("cc", '#!/bin/sh\ntouch out/side-file; exec gcc "$@"')
    assert [compile_both_ways("", "./cc"), compile_both_ways("", "./cc")] == ["miss", "miss"]


def test_a_precompiled_header_is_read_again(compile_both_ways, write, tmp_path):
    write("a.c", USES_N)
    write("n.h", "#define N 0")
    compile_both_ways()
    for value in (1, 2):
        write("other.h", f"#define N {value}")
        subprocess.run(["gcc", "other.h", "-o", "n.h.gch"], cwd=tmp_path, check=True)
        assert compile_both_ways() == "miss"


def test_the_clock_is_read_again(compile_both_ways, write, monkeypatch):
    write("a.c", "char when[] = WHEN;")
    for seconds in ("0", "1000000"):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", seconds)
        assert compile_both_ways("-w -DWHEN=__DATE__") == "miss"


@pytest.mark.parametrize(
    "options",
    [
        "-fcallgraph-info",
        "-fstack-usage",
        "--coverage -frandom-seed=1",
        "-g -gsplit-dwarf",
        "-pipe -Wa,-al=out/a.lst",
        "-save-temps=obj",
        "-specs=more",
    ],
)
def test_side_files_are_written_every_time(compile_both_ways, write, options):
    write("more", "*cc1:\n+ -fcallgraph-info\n\n")
    assert [compile_both_ways(options), compile_both_ways(options)] == ["miss", "miss"]


def test_the_users_settings_cannot_change_the_command(compile_both_ways, write, marks, tmp_path):
    settings = f"base_dir={tmp_path}\ncompiler=g++\nprefix_command=true\nrun_second_cpp=false\n"
    write(marks / "ccache/ccache.conf", settings)
    write("a.c", '#include "where.h"')
    write("sdk/where.h", "char where[] = __FILE__;")
    options = f"-g -I{tmp_path}/sdk"
    assert [compile_both_ways(options), compile_both_ways(options)] == ["miss", "hit"]


@pytest.mark.parametrize("broken", ["ccache", "ccache/ccache.conf"])
def test_a_ccache_that_does_not_work_only_costs_time(compile_both_ways, write, marks, broken):
    write(marks / broken, "neither a folder nor a setting")
    assert [compile_both_ways(), compile_both_ways()] == ["miss", "miss"]


@pytest.fixture
def hits(tmp_path):
    def read(job):
        result = json.loads((tmp_path / "gen-ci-out/reports" / job / "result.json").read_text())
        return result["cache_hits"], result["cache_misses"]

    return read


def test_every_way_of_asking_for_it_hits_unless_the_stage_says_no(run, write, hits, tmp_path):
    write("own/a.c", "int main(void) {}")
    finds_it = "find_program(FOUND ccache)\nset(CMAKE_C_COMPILER_LAUNCHER ${FOUND})\n"
    write("own/CMakeLists.txt", CMAKE.replace("add_executable", finds_it + "add_executable"))
    matrix = """
        stages:
          cmake: {cmake: {}}
          script: {run: ccache cc -c a.c}
          cmake-in-script: {cmake: {targets: clean}, run: cmake -B b && cmake --build b}
          project: {cmake: {source: own}}
          refused: {cmake: {source: own}, cache: false}
    """
    for _ in range(2):
        shutil.rmtree(tmp_path / "gen-ci-out", ignore_errors=True)
        assert run(matrix).returncode == 0
    for job in ("cmake", "script", "cmake-in-script", "project"):
        assert hits(job)[0] == 1, job
    assert hits("refused") == (0, 0)


def test_a_call_that_goes_round_the_launcher_is_not_cached(run, need, marks):
    assert run(f"stages: {{s: {{run: {need('ccache')} cc -c a.c}}}}").returncode == 0
    assert not list(marks.glob("ccache/?/?/*R"))


def test_the_key_holds_what_setup_exports(run, hits):
    matrix = "stages: {s: {setup: echo TARGET=$WANTED >> $GITHUB_ENV, run: ccache cc -c a.c}}"
    for core, expected in (("hifi", (0, 1)), ("vision", (0, 1)), ("hifi", (1, 0))):
        run(matrix, env={"WANTED": core})
        assert hits("s") == expected


@pytest.fixture
def fresh_job(run, tmp_path, marks, monkeypatch):
    """fresh_job(matrix) runs it as the workflow would, on a machine that has only the cache."""
    monkeypatch.delenv("CCACHE_DIR")

    def call(matrix, **env):
        for folder in (tmp_path / "gen-ci-out/build", marks / "temp", marks / "home"):
            shutil.rmtree(folder, ignore_errors=True)
        in_job = {"GITHUB_ACTIONS": "true", "RUNNER_TEMP": marks / "temp", "HOME": marks / "home"}
        result = run(matrix, "s", env=in_job | env)
        assert result.returncode == 0, result.stderr
        return result.stderr

    return call


def test_a_job_keeps_ccache_and_its_named_folders_for_the_next_run(fresh_job, hits, tmp_path):
    matrix = """
        stages:
          s:
            cache: {folders: ~/pip}
            setup: mkdir -p ~/pip; cat ~/pip/log || true; echo from-before > ~/pip/log
            cmake: {}
    """
    assert "\nfrom-before\n" not in fresh_job(matrix)
    assert hits("s")[0] == 0
    assert "\nfrom-before\n" in fresh_job(matrix)
    assert hits("s")[1] == 0
    for file in filter(Path.is_file, tmp_path.glob("gen-ci-out/cache/ccache/*/**/*")):
        file.write_bytes(file.read_bytes()[:-9] + b"damaged!!")
    fresh_job(matrix)
    assert hits("s")[0] == 0


@pytest.mark.parametrize(
    ("public", "content", "is_kept"),
    [("false", "harmless", False), ("true", "harmless", True), ("true", "$TOKEN", False)],
)
def test_a_licensed_job_keeps_one_only_if_told_to_and_if_it_is_clear(
    fresh_job, tmp_path, public, content, is_kept
):
    fresh_job(
        f"""
        stages:
          s:
            secrets: TOKEN
            cache: {{folders: ~/pip, public: {public}}}
            run: mkdir -p ~/pip; echo {content} | gzip > ~/pip/file
        """,
        TOKEN="token-7f3a9c-5d1e",
    )
    assert (tmp_path / "gen-ci-out/cache").exists() == is_kept
