"""Caches save time, and cannot change a verdict."""

import json
import shutil

import pytest

CMAKE = "cmake_minimum_required(VERSION 3.21)\nproject(x C)\nadd_executable(a a.c)\n"


@pytest.fixture(autouse=True)
def project(write, need, marks, monkeypatch):
    need("ccache")
    monkeypatch.setenv("CCACHE_DIR", str(marks / "ccache"))
    write("CMakeLists.txt", CMAKE)
    write("a.c", '#include <stdio.h>\nint main(void) { puts("built for " CORE); }\n')
    # As with xt-clang, only the environment says which core this compiler builds for.
    write(marks / "cc", '#!/bin/sh\nexec cc -DCORE=\\"$TARGET\\" "$@"\n')
    monkeypatch.setenv("CC", str(marks / "cc"))


@pytest.fixture
def hits(tmp_path):
    def read(job):
        result = json.loads((tmp_path / "gen-ci-out/reports" / job / "result.json").read_text())
        return result["cache_hits"], result["cache_misses"]

    return read


def test_it_hits_across_job_folders_and_never_across_cores(run, hits):
    result = run(
        """
        cores: {a: {env: {TARGET: hifi}}, b: {env: {TARGET: vision}}}
        stages:
          one: {cores: all, cmake: {options: {CMAKE_BUILD_TYPE: Debug}}, run: $GEN_CI_BUILD/a}
          two: {cores: a, cmake: {options: {CMAKE_BUILD_TYPE: Debug}}}
          off: {cores: a, cmake: {}, cache: false}
        """,
        "-j1",
    )
    assert "built for hifi" in result.stderr
    assert "built for vision" in result.stderr
    assert [hits(job)[0] > 0 for job in ("one-a", "one-b", "two-a")] == [False, False, True]
    assert hits("off-a") == (0, 0)


def test_a_script_that_calls_it_is_keyed_on_what_setup_exports(run):
    matrix = """
        stages:
          s:
            setup: echo TARGET=$WANTED >> $GITHUB_ENV
            run: rm -f a.o; ccache $CC -c a.c; cc a.o; ./a.out
    """
    for core in ("hifi", "vision"):
        assert f"built for {core}" in run(matrix, env={"WANTED": core}).stderr


def test_a_cache_that_cannot_be_written_only_costs_time(run, marks):
    (marks / "file").touch()
    env = {"CCACHE_DIR": marks / "file/x", "CCACHE_TEMPDIR": marks / "file/y"}
    result = run("stages: {s: {cmake: {}}}", env=env)
    assert result.returncode == 0, result.stderr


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
    assert ("\nfrom-before\n" in fresh_job(matrix), hits("s")[0]) == (False, 0)
    assert ("\nfrom-before\n" in fresh_job(matrix), hits("s")[1]) == (True, 0)
    for file in filter(
        lambda path: path.is_file(), tmp_path.glob("gen-ci-out/cache/ccache/*/**/*")
    ):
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
