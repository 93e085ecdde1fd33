"""Symbols' names, as two builds share them and as a report shows them."""

import pytest

from gen_ci.image.names import demangled, steady


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("table.3", "table.4", "table"),
        ("_ZN3dsp5scaleEi$isra$0", "_ZN3dsp5scaleEi$isra$1", "dsp::scale(int) (.isra)"),
        ("_ZN1a1f17h0123456789abcdefE", "_ZN1a1f17hfedcba9876543210E.llvm.12", "a::f"),
        (
            "_ZN13_$LT$a..B$GT$1f17h0123456789abcdefE",
            "_ZN13_$LT$a..B$GT$1f17hfedcba9876543210E",
            "<a::B>::f",
        ),
        ("_RINvCsj6gjteTz5uu_1b1flEB2_", "_RINvCs1234abc_1b1flEB2_", "b::f::<i32>"),
        ("_Reset", "_Reset", "_Reset"),
    ],
)
def test_two_builds_know_a_symbol_by_one_name(old, new, shown):
    assert steady(old) == steady(new)
    assert demangled(steady(new)) == shown
