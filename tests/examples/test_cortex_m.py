"""The cortex-m preset, which is also where gen-ci reads the real Unity."""

import json

import pytest

from rig import INSTALLED

FIXTURES = """\
#include "unity_fixture.h"
void setUp(void) {}
void tearDown(void) {}
TEST_GROUP(sums);
TEST_SETUP(sums) {}
TEST_TEAR_DOWN(sums) {}
TEST(sums, right) { TEST_ASSERT_EQUAL(2, 1 + 1); }
TEST(sums, wrong) { TEST_ASSERT_EQUAL(3, 1 + 1); }
IGNORE_TEST(sums, later) {}
static void all(void) {
  RUN_TEST_CASE(sums, right);
  RUN_TEST_CASE(sums, wrong);
  RUN_TEST_CASE(sums, later);
}
int main(void) { return UnityMain(2, (const char*[]){"test", "-v"}, all); }
"""
FIXTURE_BUILD = """
set(extension ${unity_SOURCE_DIR}/extras/fixture/src)
target_sources(test_fixtures PRIVATE ${extension}/unity_fixture.c)
target_include_directories(test_fixtures PRIVATE ${extension})
"""


@pytest.fixture
def unity(gen_ci, need):
    for program in ("arm-none-eabi-gcc", "qemu-system-arm", "ccache"):
        need(program)
    assert gen_ci("init", "cortex-m").returncode == 0
    return {"UNITY_DIR": need(INSTALLED / "unity")}


def test_each_verdict_of_unity_is_read(unity, run, edit, tmp_path):
    edit("src/crc32.c", "0xedb88320", "0xedb88321")
    edit("tests/test_ring.c", "  uint8_t byte;", '  TEST_IGNORE_MESSAGE("later");\n  uint8_t byte;')
    (tmp_path / "tests/test_fixtures.c").write_text(FIXTURES)
    edit("tests/CMakeLists.txt", "endforeach()\n", f"endforeach()\n{FIXTURE_BUILD}")
    result = run(env=unity)
    assert result.jobs == {"build-m4": "passed", "test-m4": "failed"}, result.log

    tests = json.loads((tmp_path / "gen-ci-out/reports/test-m4/result.json").read_text())["tests"]
    cases = {case["name"]: case for test in tests for case in test["cases"]}
    assert {name: case["verdict"] for name, case in cases.items()} == {
        "test_the_standard_check_value": "failed",
        "test_no_bytes": "passed",
        "test_bytes_leave_in_their_order": "skipped",
        "test_a_full_ring_takes_no_more": "passed",
        "sums.right": "passed",
        "sums.wrong": "failed",
        "sums.later": "skipped",
    }
    failed = cases["test_the_standard_check_value"]
    assert (failed["file"], failed["line"]) == ("tests/test_crc32.c", 8)
    assert failed["message"].startswith("Expected 0xCBF43926 Was 0x")


def test_the_tests_are_profiled_and_the_budget_holds(unity, run, edit, tmp_path):
    assert run(env=unity).returncode == 0
    reports = tmp_path / "gen-ci-out/reports/test-m4"
    profile = json.loads((reports / "result.json").read_text())["tests"][0]["profile"]
    assert profile["functions"]["crc32"] > 9 * 8  # an instruction for each bit, at least
    assert 0 < profile["stack"] < 2048
    assert "SF:src/ring.c" in (reports / "coverage.info").read_text()

    edit("matrix.yaml", "size: 64KiB", "size: 4KiB")
    result = run(env=unity)
    assert result.jobs == {"build-m4": "failed", "test-m4": "skipped"}, result.log
    assert "bytes over the budget of region flash on m4" in result.log
