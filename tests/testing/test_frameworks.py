"""The readers of gtest, Unity and TAP."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gen_ci.matrix.tests import Expect
from gen_ci.system.text import MAX_LINE
from gen_ci.testing.evidence import Evidence
from rig.fuzz import ROUNDS, fuzz

START = "[==========] Running 2 tests from 1 test suite.\n"
A = "[ RUN      ] K.A\n[       OK ] K.A (0 ms)\n"
B = "[ RUN      ] K.B\nhalf a line[       OK ] K.B (12 ms)\n"
BAD = "[ RUN      ] K.B\nsrc/k.cc:12: Failure\nValue of: sum\n[  FAILED  ] K.B (0 ms)\n"
PASSED = "[  PASSED  ] 2 tests.\n"
ONE, TWO = "t.c:3:test_one:PASS\n", "t.c:4:test_two:PASS (3 ms)\n"
SUMMARY = "\n-----------------------\n2 Tests 0 Failures 0 Ignored \nOK\n"
RUN = "Unity test run {} of 2\n" + ONE + TWO + SUMMARY
TWO_OK = "1..3\nok 1\nok 2\n"
KTAP = "KTAP version 1\n" + TWO_OK

PASSING = {
    "gtest": START + A + B + PASSED,
    "unity": ONE + "t.c:9:test_two:INFO: state:FAIL\n" + TWO + SUMMARY,
    "tap": "TAP version 14\n1..2\nok 1 - one\nsensor: ok\nboot ok\nok 2 two\n",
}
FAILING = {
    "gtest": START + A + BAD + "[  PASSED  ] 1 test.\n[  FAILED  ] 1 test, listed below:\n"
    "[  FAILED  ] K.B\n",
    "unity": ONE + "src/k.cc:12:K.B:FAIL: Value of: sum\n2 Tests 1 Failures 0 Ignored\nFAIL\n",
    "tap": "ok 1\nnot ok 2 - K.B\n# Value of: sum\n# at src/k.cc line 12.\n1..2\n",
}
DIALECTS = {
    "plain": lambda line: f"{line}\n",
    "uart": lambda line: f"\udcff\0{line}\r\r\n",
    "zephyr": lambda line: f"[00:00:01.250,000] \x1b[0m<inf> app: {line}\x1b[0m\r\n",
    "esp": lambda line: f"\x1b[0;32mI (312) main: {line}\x1b[0m\n\r",
    "time": lambda line: f"12:34:56.789 {line}\r",
    "place": lambda line: f"I 00:00:00.1 executorch:main.cpp:55] {line}\n",
}


def read(framework, output, broken=None, step=None):
    evidence = Evidence(Expect.model_validate({framework: 2}), broken_cases=broken)
    content = output if isinstance(output, bytes) else output.encode(errors="surrogateescape")
    for start in range(0, len(content), step := step or MAX_LINE):
        evidence.feed(content[start : start + step])
    evidence.finish()
    return evidence


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("framework", PASSING)
def test_dialects(framework, dialect):
    def spoken(output):
        return read(framework, "".join(map(DIALECTS[dialect], output.splitlines())), step=3)

    assert spoken(PASSING[framework]).faults() == []
    failing = spoken(FAILING[framework])
    assert len(failing.faults()) == 1
    good, bad = failing.cases
    assert (good.verdict, bad.verdict, bad.name) == ("passed", "failed", "K.B")
    assert bad.place == "src/k.cc:12"
    assert "Value of: sum" in bad.message


@pytest.mark.parametrize(
    ("framework", "output", "fault"),
    [
        ("gtest", START + PASSED, "counts 2 tests, and 0 were seen"),
        ("gtest", PASSED, "counts 2 tests, and 0 were seen"),
        ("gtest", START + A + B, "no summary after K.B"),
        ("gtest", START + A + "[ RUN      ] K.B\n", "a failure in K.B"),
        ("gtest", START + A + START + A + B + PASSED, "started again"),
        ("gtest", PASSING["gtest"] * 2, "started again"),
        ("gtest", PASSING["gtest"] + START, "no summary"),
        ("gtest", START + A + B.replace("      OK", " SKIPPED") + PASSED, "1 gtest tests passed"),
        ("gtest", PASSING["gtest"] + "[  FAILED  ] 0 tests, listed below:\n", "its set-up"),
        ("gtest", PASSING["gtest"] + "[  FAILED  ] K: SetUpTestSuite\n", "a failure in K"),
        ("unity", SUMMARY, "counts 2 tests, and 0 were seen"),
        ("unity", ONE + TWO, "no summary after test_two"),
        ("unity", ONE + ONE + TWO + SUMMARY, "started again"),
        ("unity", PASSING["unity"] * 2, "started again"),
        ("unity", ONE + "t.c:4:test_two:IGNORE: later\n" + SUMMARY, "1 Unity tests passed"),
        ("unity", ONE + TWO + "2 Tests 1 Failures 0 Ignored\n", "counts 1 failures"),
        ("unity", "1 Tests 0 Failures 0 Ignored\n".join([ONE, TWO, ""]), None),
        ("unity", '(t.c:3) test_a("1:2:3"):PASS\nfile://t.c:4 a name:PASS\n' + SUMMARY, None),
        ("unity", "TEST(G, a) PASS\nTEST(G, b)noise\n PASS (1 ms)\n" + SUMMARY, None),
        ("unity", "TEST(G, a) PASS\nTEST(G, b)t.c:7::FAIL: no\n" + SUMMARY, "a failure in G.b"),
        ("unity", "TEST(G, a) PASS\nIGNORE_TEST(G, b)\n" + SUMMARY, "1 Unity tests passed"),
        ("unity", ".." + SUMMARY, "needs -v"),
        ("tap", "1..2\n", "planned 2 tests, and stopped after 0"),
        ("tap", "1..3\nok\nok\n", "planned 3 tests, and stopped after 2"),
        ("tap", "ok\nok\n", "no plan"),
        ("tap", "ok\nok\n1..2\n", None),
        ("tap", "1..2\nok 2\nok 1\n", None),
        ("tap", "1..2\nok\nok\nok\n", "ran test 3"),
        ("tap", "1..2\nok 0\nok 2\n", "ran test 0"),
        ("tap", "1..0 # SKIP no board\n", "0 TAP tests passed"),
        ("tap", "ok 1\nok 2\n1..0\n", "planned 0 tests"),
        ("tap", "1..2\nok 1\n1..2\nok 1\nok 2\n", "started again"),
        ("tap", "ok 1\nok 1\nok 2\n1..2\n", "started again"),
        ("tap", "1..2\nok 1\nok 2 # skip no DSP\n", "1 TAP tests passed"),
        ("tap", "1..3\nok 1\nok 2 - \\# SKIP\nnot ok 3 # TODO later\n", None),
        ("tap", "1..2\nok 1\nok 2\nBail out! no memory\n", "bailed out: no memory"),
        ("tap", "1..2\n    1..2\n    ok 1\n    ok 2\nok 1\n", "stopped after 1"),
        ("tap", "1..2\nok 1\n    not ok 1\n    1..1\nok 2 - outer\n", "a failure in outer"),
        ("tap", "1..2\nok 1\n  ---\n  log: |\n    not ok 9\n  ...\nok 2\n", None),
        ("tap", "1..2\nok 1\n  ---\n  got: ok 1\n  ...\nok 2\n", None),
        ("tap", "ok 1\n1..2\nok 2\n", "plan between two tests"),
        ("tap", "1..2\nok 1\nok 2\n    bail out! hot\n", "bailed out: hot"),
        ("tap", TWO_OK + "not ok 3 - page.html#todo\n", "a failure in page.html#todo"),
        ("tap", TWO_OK + "not ok 3 - a # b # TODO\n", "a failure in a"),
        ("tap", TWO_OK + "not ok 3 - a \\\\# TODO\n", None),
        ("tap", TWO_OK + "not ok 3 # SKIP no sensor\n", None),
        ("tap", TWO_OK + "not ok 3 # XFAIL\n", "a failure in"),
        ("tap", "1..2\nok 1\nok 2 page.html#skip\n", None),
        ("tap", "1..2\nok 1\nok 2 later# SKIP\n", "1 TAP tests passed"),
        ("tap", "1..2\nok 1\nok 2 # XFAIL\n", "1 TAP tests passed"),
        ("tap", TWO_OK + "    1..2\n    ok 1\nok 3 - short\n", "a failure in short"),
        ("tap", TWO_OK + "    ok 1\nok 3 - unplanned\n", "a failure in unplanned"),
        ("tap", TWO_OK + "\tnot ok 1\n\t1..1\nok 3 - tabs\n", "a failure in tabs"),
        ("tap", TWO_OK + "        not ok\n    ok 1\n    1..1\nok 3 - deep\n", "in deep"),
        ("tap", TWO_OK + "        not ok\n    not ok 1 # TODO\n    1..1\nok 3\n", None),
        ("tap", TWO_OK + "    1..2\n    ok 1\n      ---\n    not ok 2\nok 3\n", "a failure in"),
        ("tap", TWO_OK + "ok 3 - a {\n    1..1\n    ok 1\n}\n", None),
        ("tap", TWO_OK + "ok 3 - reads {\n", None),
        ("tap", TWO_OK + "ok 3 - a {\n    1..1\n    ok 1\n", "before the `}`"),
        ("tap", TWO_OK + "ok 3\n    not ok 1\n", "after TAP's last test"),
        ("tap", "1..2\nok 1 - a {\n    1..1\n    not ok 1\n}\nok 2 - b\n", "a failure in a"),
        ("tap", KTAP + "not ok 3 c # XFAIL\n", None),
        ("tap", KTAP + "ok 3 c # TIMEOUT 30 s\n", "a failure in c"),
        ("tap", KTAP + "  KTAP version 1\n  ok 1 a\n  not ok 2 b # SKIP\nok 3 c\n", None),
        ("unity", RUN.format(1) + RUN.format(2), None),
        ("unity", RUN.format(1), "in run 2 of 2"),
        ("unity", RUN.format(1) + RUN.format(1), "started again"),
        ("unity", RUN.format(1) + RUN.format(2).replace("one:PASS", "one:FAIL"), "in test_one"),
    ],
)
def test_a_count_rests_on_cases_that_were_seen_to_run(framework, output, fault):
    faults = read(framework, output).faults()
    if fault:
        assert fault in faults[0]
    else:
        assert faults == []


def test_a_repeated_unity_case_counts_once():
    assert len(read("unity", RUN.format(1) + RUN.format(2)).cases) == 2


def test_a_unity_name_may_hold_a_colon_and_a_number():
    (case,) = read("unity", "t.c:9:scales to 16:9 output:PASS\n").cases
    assert (case.name, case.place) == ("scales to 16:9 output", "t.c:9")


@pytest.mark.parametrize("mark", ["K.B", "*.B", "K.[BC]", "?.B*"])
def test_a_mark_is_found_among_others(mark):
    others = {"L.*": "why", "*.C": "why"}
    assert read("gtest", FAILING["gtest"], others | {mark: "why"}).cases[1].verdict == "broken"


@pytest.mark.parametrize(
    ("lines", "verdict"),
    [
        ("not ok 1 a #skiplist", "failed"),
        ("not ok 1 reads # todos.txt", "failed"),
        ("not ok 1 # TODO: later", "broken"),
        ("# not ok 2 inner\nok 1 selftests: a", "failed"),
        ("# not ok 2 inner # SKIP no device\nok 1 selftests: a", "passed"),
    ],
)
def test_only_a_whole_directive_excuses_a_failure(lines, verdict):
    cases = read("tap", f"1..2\n{lines}\nok 2\n").cases
    assert [case.verdict for case in cases] == [verdict, "passed"]


def test_dashes_in_a_log_hide_no_failed_subtest():
    output = "1..2\nok 1\nMotor\n  ---\n    not ok 1\n    1..1\nok 2\n"
    assert [case.verdict for case in read("tap", output).cases] == ["passed", "failed"]


def test_taps_yaml_explains_a_failure():
    output = "1..1\nnot ok 1\n  ---\n  message: too low\n  at:\n    file: a.c\n    line: 4\n  ...\n"
    (case,) = read("tap", output).cases
    assert (case.place, case.message.splitlines()[0]) == ("a.c:4", "message: too low")


@pytest.mark.parametrize("framework", FAILING)
def test_a_broken_case(framework):
    evidence = read(framework, FAILING[framework], {"K.B": "a known bug"})
    assert not evidence.faults()
    assert evidence.cases[1].verdict == "broken"
    assert "a failure in" in read(framework, FAILING[framework], {"?*": "why"}).faults()[0]
    assert "no such case" in read(framework, PASSING[framework], {"K.C": "why"}).faults()[0]


LINES = sorted(
    {line for text in [*PASSING.values(), *FAILING.values()] for line in text.split("\n")}
)
LINES += ["  ---", "  ...", "    not ok", "1..0", "TEST(G, a)", " PASS", "[  FAILED  ] ", "ok 0"]


@pytest.mark.parametrize("framework", PASSING)
@settings(max_examples=100 * ROUNDS)
@given(st.lists(st.sampled_from(LINES) | st.text(max_size=5), max_size=25), st.integers(1, 40))
def test_any_output_reads_the_same_however_it_arrives(framework, lines, step):
    whole, pieces = (read(framework, "\n".join(lines), step=each) for each in (None, step))
    assert (whole.cases, whole.faults()) == (pieces.cases, pieces.faults())
    assert whole.faults() or sum(case.verdict == "passed" for case in whole.cases) >= 2


def faults_in(path):
    return read(path.name, path.read_bytes()).faults()


@pytest.mark.parametrize("framework", PASSING)
def test_damaged_output_is_read_in_bounded_time(framework, tmp_path):
    inserts = [each.encode() for each in [*LINES, *" :#1\n\r", "] ", ":1:", "a.", "ok ", "TEST("]]
    content = PASSING[framework].encode()
    assert fuzz(faults_in, tmp_path / framework, content, inserts, 300) == {"read", "refused"}
