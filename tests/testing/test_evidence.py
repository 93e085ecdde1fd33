"""The reading of a test's output."""

import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gen_ci.guard.secrets import Secrets
from gen_ci.matrix.tests import Expect
from gen_ci.steps.known_failures import CRASH_BANNERS, Symptoms
from gen_ci.system.text import MAX_LINE
from gen_ci.testing.evidence import Evidence
from gen_ci.testing.log import KEPT_BYTES, Log
from rig import REPOSITORY

TWO = {"values": {"equal": "2.0"}}
CYCLES = {"contains": "ok", "cycles": {"pattern": r"cycles: (\S+)", "budget": 1000}}
CRASH = b"*WARNING* Unhandled user exception: LoadStoreAlignmentCause\n"
START = b"[==========] Running 2 tests from 1 test suite.\n"
PASSED = b"[  PASSED  ] 2 tests.\n"


def read(expect, *chunks):
    evidence = Evidence(Expect.model_validate(expect))
    for chunk in chunks:
        evidence.feed(chunk)
    evidence.finish()
    return evidence


@pytest.mark.parametrize(
    ("expect", "output", "fault"),
    [
        (TWO, b"  [0] 2.0\n", None),
        (TWO, b"\xff\xfe\0\r\n\x1b[32m  [0] 2.000001\x1b[0m\r\n", None),
        (TWO, b"  [0] 2", None),
        (TWO, b"  [0] 2.5\n", "value 0 is 2.5, not 2.0"),
        (TWO, b"  [0] 12.0\n", "value 0 is 12.0, not 2.0"),
        (TWO, b"  [0] -2.0\n", "value 0 is -2.0"),
        (TWO, b"  [0] nan\n", "value 0 is nan"),
        (TWO, b"  [0] two\n", "value 0 is two"),
        (TWO, b"  [0] 2.0\n  [1] 2.0\n", "the number of values is 2, not 1"),
        (TWO, b"", "no line matches"),
        (TWO, b"  [0] 2.0\n" + CRASH, "the program crashed"),
        ({"values": {"equal": ["1", "2"], "pattern": r"(\d+)"}}, b"1 2\n", None),
        ({"values": {"equal": ["1", "2"]}}, b"[0] 2\n[1] 1\n", "value 0 is 2"),
        ({"values": {"equal": ["1", "2"]}}, b"[0] 1\n", "the number of values is 1, not 2"),
        ({"values": {"equal": "2", "tolerance": 0.5}}, b"[0] 2.5\n", None),
        ({"contains": "a\nb é"}, "a\r\nb é".encode(), None),
        ({"contains": "a\nb\n\nc\nd"}, b"a\r\r\nb\n\r\n\rc\r\0d", None),
        ({"contains": "ok"}, b"ok\nE: >>> ZEPHYR FATAL ERROR 2\n", "crashed: E: >>> ZEPHYR FATAL"),
        ({"contains": "ZEPHYR FATAL ERROR"}, b"ASSERTION FAIL [0]\nZEPHYR FATAL ERROR 4\n", None),
        ({"contains": "ok"}, b"ok\n# cost a: 1 cycles\n# cost b: 1 instructions\n", "some costs"),
        ({"contains": "ok"}, b"o\nk", "lacks 'ok'"),
        ({"contains": "ok", "excludes": "FAULT"}, b"ok\nFAULT", "holds 'FAULT'"),
        ({"contains": CRASH.decode()}, CRASH, None),
        (CYCLES, b"ok cycles: 1,000\n", None),
        (CYCLES, b"ok cycles: 1001\ncycles: 5\n", "1 cycles over the budget of 1,000"),
        (CYCLES, b"ok cycles: -1\n", "not a whole number"),
        (CYCLES, b"ok\n", "no line matches"),
    ],
)
def test_verdicts_whole_and_byte_by_byte(expect, output, fault):
    faults = read(expect, output).faults()
    assert faults == read(expect, *(bytes([byte]) for byte in output)).faults()
    if fault:
        assert fault in faults[0]
    else:
        assert faults == []


@pytest.mark.parametrize(
    ("printed", "equal", "tolerances", "passes"),
    [
        ("9007199254740992", "9007199254740993", {}, False),
        ("9007199254740992.0", "9007199254740993", {}, False),
        ("1" + "0" * 5000, "1" + "0" * 4999 + "1", {}, False),
        ("+" + "7" * 5000, "7" * 5000, {}, True),
        ("0xFF", "255", {}, True),
        ("101", "100", {"tolerance": 1}, True),
        ("102", "100", {"tolerance": 1}, False),
        ("110", "100", {"relative_tolerance": 0.2}, True),
        ("2.0000002", "2", {}, True),
        ("0.0", "0.000008", {}, False),
        ("1234.56702", "1234.567", {}, True),
        ("1234.56702", "1234.567", {"tolerance": 0}, False),
        ("1.00000002e+30", "1e30", {}, True),
        ("-inf", "-.inf", {}, True),
        ("Infinity", "inf", {}, True),
        ("inf", "-inf", {}, False),
        ("1e300", "inf", {"relative_tolerance": 1}, False),
        ("-nan", "nan", {}, True),
        ("1e" + "9" * 30, "1", {}, False),
    ],
    ids=lambda value: str(value)[:20],
)
def test_numbers_compare_as_what_they_are(printed, equal, tolerances, passes):
    evidence = read({"values": {"equal": equal, **tolerances}}, f"[0] {printed}\n".encode())
    assert (not evidence.faults()) == passes


def test_a_mismatch_gives_the_first_the_count_and_the_largest():
    expect = {"values": {"equal": ["1", "2", "3", "4"], "pattern": r"(\S+)"}}
    assert read(expect, b"1 2.5 13 4\n").faults() == [
        "value 1 is 2.5, not 2",
        "2 of 4 values differ, and the largest error is 10, where value 2 is 13, not 3",
    ]


def test_a_crash_banner_late_in_a_long_log():
    chunks = [b"all is well\n" * 100_000] * 2
    assert not read({"contains": "well"}, *chunks).faults()
    assert "crashed" in read({"contains": "well"}, *chunks, b"*** PANIC ***\n").faults()[0]


def test_costs_add_up_by_name():
    output = b"I: # cost conv add.out: 5 cycles\n# cost b: 1 cycles\n# cost b: 2 cycles\n"
    costs = read({"exit_code": 0}, output).costs
    assert (costs.by_name, costs.unit) == ({"conv add.out": 5, "b": 3}, "cycles")


@pytest.mark.parametrize("banner", [each for listed in CRASH_BANNERS.values() for each in listed])
def test_the_docs_list_each_crash_banner(banner):
    assert f"`{banner.strip()}`" in (REPOSITORY / "docs/tests.md").read_text()


def test_half_a_line_is_not_yet_a_value():
    evidence = Evidence(Expect.model_validate(TWO))
    evidence.feed(b"  [0] 2")
    assert not evidence.complete
    evidence.feed(b".5\n")
    assert evidence.complete


def test_a_very_long_line_can_hold_a_phrase_and_cannot_fake_a_value():
    chunks = b"x" * MAX_LINE + b"o", b"k", b"x" * (MAX_LINE + 1), b"[0] 2.0\n"
    assert not read({"contains": "ok"}, *chunks).faults()
    assert "too long" in read(TWO, *chunks).faults()[0]


@pytest.mark.parametrize(
    ("line", "remedy"),
    [
        ("( TurboXim ) *ERROR* Unable to get license", "take --turbo out"),
        ("FLEXnet Licensing error:-8,130", "no licence"),
        ("there is no Xtensa core registered as the default", "give the core a `config`"),
        ("kernel 'aten::add.out' not found.", "gen-ci model"),
    ],
)
def test_a_known_failure_gets_its_one_remedy(line, remedy):
    symptoms = Symptoms()
    symptoms.read(line)
    (found,) = symptoms.remedies
    assert remedy in found


@pytest.mark.parametrize(("length", "remedy"), [(46, "no licence"), (47, "name is too long")])
def test_a_missing_feature_is_put_down_to_a_long_host_name(monkeypatch, length, remedy):
    monkeypatch.setattr("socket.gethostname", lambda: "h" * length)
    symptoms = Symptoms()
    symptoms.read("No such feature exists.\nFLEXnet Licensing error:")
    (found,) = symptoms.remedies
    assert remedy in found


WORDS = [START, PASSED, CRASH, b"[  FAILED  ] ", b"[ RUN      ] ", b"  [0] ", b"cycles: ", b"ok"]
WORDS += [b"2.0", b"nan", b"1e999", b"9" * 5000, b"\n", b"\r", b"\x1b[", b"0m", b"\xc3", b"\xa9"]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(WORDS) | st.binary(max_size=8), max_size=30), st.integers(1, 9))
def test_any_output_gets_the_same_verdict_however_it_arrives(words, step):
    expect, output = TWO | CYCLES | {"gtest": 1, "excludes": "nan"}, b"".join(words)
    step += len(output) // 50
    pieces = (output[start : start + step] for start in range(0, len(output), step))
    assert read(expect, output).faults() == read(expect, *pieces).faults()


@pytest.mark.parametrize("unit", [b"\xff", b"  [0] 2.0" + b" " * 90 + b"\n", PASSED + CRASH * 9])
def test_memory_does_not_grow_with_the_output(unit):
    chunk = unit * (MAX_LINE // len(unit))
    evidence, log = Evidence(Expect.model_validate(TWO | CYCLES | {"gtest": 1})), Log()
    tracemalloc.start()
    for _ in range(200):
        evidence.feed(chunk)
        log.add(chunk)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * KEPT_BYTES < 100 * len(chunk)


def test_no_half_of_a_secret_survives_where_a_log_is_cut():
    secrets, log = Secrets(), Log()
    secrets.add("the secret", "QQQQZZZZ")
    log.add(b"." * (KEPT_BYTES - 4) + b"QQQQZZZZ" * 1000 + b"." * (KEPT_BYTES - 7) + b"end")
    text = log.text(secrets)
    assert "left out 7,992 bytes" in text
    assert text.endswith("end")
    assert not {"Q", "Z"} & set(text)
