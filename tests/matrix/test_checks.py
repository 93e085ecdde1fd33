"""A slip in typing a check is refused, and never disarms it."""

import pytest

from gen_ci.errors import InvalidFileError
from gen_ci.pipeline.project import load


def load_test(write_matrix, *lines):
    body = "".join(f"\n        {line}" for line in lines)
    return load(write_matrix(f"stages:\n  s:\n    tests:\n      t:{body}"))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("excludes: \u201cFAIL\u201d", "for a quote"),
        ("excludes: [ok, \u2018FAIL\u2019]", "for a quote"),
        ("excludes: FAIL, ERROR", r"write a list as \[a, b\]"),
        ("excludes: -FAIL -ERROR", r"write a list as \[a, b\]"),
        ("values: {equal: 1 2 3}", r"a list such as \[1, 2\]"),
        ("values: {equal: [1, two]}", "not 'two'"),
        ("values: {equal: []}", "equal: is empty"),
        ("values: {equal: 1, tolerance: inf}", "expected a finite number, not 'inf'"),
        ("values: {equal: 1, tolerance: nan}", "expected a finite number, not 'nan'"),
        ("values: {equal: 1, tolerance: -1}", "should be greater than or equal to 0"),
        ("values: {equal: ../a.txt}", "leaves the repository"),
    ],
)
def test_slips_in_a_check(write_matrix, line, message):
    with pytest.raises(InvalidFileError, match=message):
        load_test(write_matrix, "program: p", "expect:", "  contains: a", f"  {line}")


def test_quoted_text_is_taken_as_it_is(write_matrix):
    lines = "program: p", "expect:", "  contains: Hello, world", '  excludes: "\u201ca, b"'
    expect = load_test(write_matrix, *lines).jobs["s"].tests["t"].expect
    assert (expect.contains, expect.excludes) == (["Hello, world"], ["\u201ca, b"])


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([], "missing key 'program'"),
        (["program: p", "args: --in={each}"], "needs the key `each`"),
        (["program: p", "each: a/*"], "every match would run the same command"),
        (["program: p", "broken: true"], "expected the reason in words"),
    ],
)
def test_slips_in_a_test(write_matrix, lines, message):
    with pytest.raises(InvalidFileError, match=message):
        load_test(write_matrix, *lines, "expect: {tap: 1}")
