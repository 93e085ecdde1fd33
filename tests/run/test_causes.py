"""A failure is shown on the user's own file and line."""

import re
import sys

import pytest


@pytest.fixture
def in_job(tmp_path, marks):
    return {
        "GITHUB_ACTIONS": "true",
        "GITHUB_WORKSPACE": tmp_path,
        "GITHUB_STEP_SUMMARY": marks / "summary",
    }


def marked(result):
    return re.findall(r"(?m)^::error file=([^,:]+),line=(\d+)", result.stderr)


def test_an_assertion_in_an_included_file(run, write, in_job):
    write("tests/unity/wrapper.c", '#include "unity.h"\n#include "../body.c"\n')
    write("tests/unity/unity.h", "#define TEST_ASSERT(x)\n#define TEST_ASSERT_TRUE(x)\n")
    write("tests/body.c", "void body(void) {\n  TEST_ASSERT_TRUE(0);\n}\n")
    write(
        "say",
        """
        #!/bin/sh
        echo /elsewhere/tests/unity/wrapper.c:2:test_body:FAIL: Expected TRUE
        seq -f "wrapper.c:%g:test_more:PASS" 50
        echo 51 Tests 1 Failures 0 Ignored
        """,
    )
    result = run("stages: {s: {tests: {t: {program: say, expect: {unity: 1}}}}}", env=in_job)
    assert marked(result) == [("tests/body.c", "2")]
    for text in (result.stderr, in_job["GITHUB_STEP_SUMMARY"].read_text()):
        assert re.search(r"tests/body.c:2: test_body\n +Expected TRUE", text)


@pytest.mark.parametrize(
    ("source", "build", "place", "message"),
    [
        ("int main() {\n  return missing;\n}", "", ("src/a.c", "2"), "undeclared"),
        ("int f();\nint main() {\n  return f();\n}", "", ("src/a.c", "3"), "undefined reference"),
        ("int size_t;\n#include <stddef.h>", "", ("src/a.c", "2"), "stddef.h"),
        ("", "add_library(b gone.c)", ("CMakeLists.txt", "4"), "Cannot find source file"),
    ],
)
def test_errors_of_a_real_build(run, write, in_job, source, build, place, message):
    write("src/a.c", source)
    write(
        "CMakeLists.txt",
        f"cmake_minimum_required(VERSION 3.20)\nproject(a C)\nadd_executable(a src/a.c)\n{build}",
    )
    result = run("stages: {s: {cmake: {options: {CMAKE_C_FLAGS: -g}}}}", env=in_job)
    assert marked(result)[0] == place
    summary = in_job["GITHUB_STEP_SUMMARY"].read_text()
    assert message in summary
    assert "exited with" not in summary


def test_the_cases_of_pytest(run, write, in_job, tmp_path):
    write(
        "py/test_a.py",
        """
        import pytest
        def test_good(): pass
        def test_skips(): pytest.skip("no board")
        def test_bad():
            assert 1 + 1 == 3
        """,
    )
    script = f"{sys.executable} -m pytest -p no:hypothesispytest --junitxml=../out.xml"
    result = run(f"stages: {{s: {{directory: py, run: {script}, junit: out.xml}}}}", env=in_job)
    assert marked(result) == [("py/test_a.py", "5")]
    assert "assert (1 + 1) == 3" in in_job["GITHUB_STEP_SUMMARY"].read_text()
    assert "3 cases: 1 passed, 1 failed, 1 skipped" in result.stdout
    assert (tmp_path / "gen-ci-out/reports/s/junit.xml").read_text().count("<testcase") == 3


def test_the_cases_of_ctest_even_if_its_exit_code_is_lost(run, write, in_job):
    write("a.c", "\n\n")
    write(
        "CTestTestfile.cmake",
        """
        add_test(good true)
        add_test(bad sh -c "echo a.c:1:one:PASS; echo a.c:2:two:FAIL: too low; exit 1")
        add_test(unbuilt ./gone)
        add_test(skips sh -c "exit 77")
        set_tests_properties(skips PROPERTIES SKIP_RETURN_CODE 77)
        """,
    )
    result = run("stages: {s: {run: ctest --output-junit o.xml || true, junit: o.xml}}", env=in_job)
    assert (result.returncode, marked(result)) == (1, [("a.c", "2")])
    assert "4 cases: 1 passed, 2 failed, 1 skipped" in result.stdout


@pytest.mark.parametrize(
    ("script", "fault"),
    [
        ("cp old.xml new.xml", None),
        ("exit 0", "this run wrote no JUnit file"),
        ("head -c 45 old.xml > new.xml", "new.xml is not XML"),
        (
            "sed 's|<testcase name=.b./>||' old.xml > new.xml",
            "1 JUnit cases passed, and at least 2",
        ),
        ("sed 's|suite>|suite errors=\"1\">|' old.xml > new.xml", "counts failures"),
    ],
)
def test_only_whole_files_of_this_run_count(run, write, script, fault):
    write("old.xml", '<testsuite><testcase name="a"/><testcase name="b"/></testsuite>')
    write("script", script)
    result = run("stages: {s: {run: sh script, junit: {files: '*.xml', at_least: 2}}}")
    assert result.returncode == bool(fault)
    assert (fault or "s passed") in result.stderr
