"""The edges of tolerances, budgets and limits."""

import pytest

from gen_ci.matrix.tests import Cycles, Values
from gen_ci.system.text import MAX_LINE
from gen_ci.testing.numbers import Costs, CycleCount, Numbers

BOTH = {"tolerance": 1, "relative_tolerance": 0.25}


def compared(printed, equal, **tolerances):
    check = Numbers(Values(equal=equal.split(), pattern=r"(\S+)", **tolerances), equal.split())
    for line in printed.split("\n"):
        check.read(f"{line}\n")
    return check


@pytest.mark.parametrize(
    ("equal", "tolerances", "inside", "outside"),
    [
        ("0.0", {}, "1e-8 -1e-8", "1.01e-8 -1.01e-8"),
        ("1000.0", {}, "1000.0099 999.9901", "1000.0101 999.9899"),
        ("-1000.0", {}, "-1000.0099 -999.9901", "-1000.0101 -999.9899 1000.0"),
        ("1000000", {}, "+1000000 1000000.0", "1000001 999999"),
        ("8.0", {"tolerance": 0.5}, "8.5 7.5", "8.501 7.499"),
        ("8.0", {"tolerance": 0}, "8.00", "8.000000001"),
        ("8.0", {"relative_tolerance": 0.25}, "10.0 6.0", "10.001 5.999"),
        ("0.0", {"relative_tolerance": 0.25}, "-0.0", "1e-12"),
        ("-8.0", BOTH, "-11.0 -5.0", "-11.001 -4.999"),
        ("-8", BOTH, "-11 -5", "-12 -4"),
        ("8", {"tolerance": 2}, "10 6 9", "11 5"),
        ("8", {"relative_tolerance": 0.25}, "10 6", "11 5"),
        ("inf", BOTH, "+inf", "-inf nan 1"),
        ("nan", BOTH, "NaN", "inf 1"),
    ],
)
def test_the_edge_of_a_tolerance(equal, tolerances, inside, outside):
    for printed in inside.split():
        assert list(compared(printed, equal, **tolerances).faults()) == []
    for printed in outside.split():
        faults = list(compared(printed, equal, **tolerances).faults())
        assert faults == [f"value 0 is {printed}, not {equal}"]


def test_values_are_counted_across_lines_and_the_first_of_equal_errors_is_named():
    assert list(compared("1\n2 4\n6 7 7", "1 2 3 4 5 6").faults()) == [
        "value 2 is 4, not 3",
        "4 of 6 values differ, and the largest error is 2, where value 3 is 6, not 4",
    ]
    assert len(list(compared("1 3", "1 2").faults())) == 2


@pytest.mark.parametrize(("printed", "decided"), [("1", False), ("1 9", True), ("1 2 3", True)])
def test_values_are_decided_once_all_have_come(printed, decided):
    assert compared(printed, "1 2").decided is decided


def test_the_longest_line_that_is_read():
    assert not list(compared("1".rjust(MAX_LINE), "1").faults())
    assert "too long" in next(compared("1".rjust(MAX_LINE + 1), "1").faults())


@pytest.mark.parametrize(
    ("output", "budget", "count", "decided", "faults"),
    [
        ("c=0", None, 0, True, []),
        ("c=99 c=5", 100, 99, True, []),
        ("c=100", 100, 100, True, []),
        ("c=5 c=228", 100, 228, True, ["128 cycles over the budget of 100"]),
        ("c=x c=y", 100, None, True, ["the cycle count is x, not a whole number"]),
        ("none", 100, None, False, [r"no line matches the pattern of the cycle count, c=(\S+)"]),
    ],
)
def test_the_edge_of_a_cycle_budget(output, budget, count, decided, faults):
    check = CycleCount(Cycles(pattern=r"c=(\S+)", budget=budget))
    check.read(f"{output}\n")
    assert (check.count, check.decided, list(check.faults())) == (count, decided, faults)


def test_costs_in_two_units_are_refused_in_either_order():
    for units in (("cycles", "instructions"), ("instructions", "cycles")):
        costs = Costs()
        costs.read("".join(f"# cost a: 1 {unit}\n" for unit in units))
        assert list(costs.faults()) == ["some costs are in cycles, and some in instructions"]


def test_the_limit_on_costs_counts_names():
    costs = Costs()
    costs.read("".join(f"# cost {name}: 1 cycles\n" for name in [*range(100_000), 0]))
    assert (len(costs.by_name), costs.by_name["0"], list(costs.faults())) == (100_000, 2, [])
    costs.read("# cost another: 1 cycles\n")
    assert list(costs.faults()) == ["the output has costs of more than 100,000 names"]
