import pytest

from gen_ci.errors import InvalidFileError
from gen_ci.pipeline.project import load
from gen_ci.results.model import JobResult

PROFILE = {"instructions": 100, "functions": {}, "digest": "0"}


@pytest.mark.parametrize(("limit", "allowed"), [("0", 0), ("1KiB", 1024), ("0.7%", 7), ("2 %", 20)])
@pytest.mark.parametrize("over", [0, 1])
def test_a_size_limit_holds_to_the_byte(make, limit, allowed, over):
    after = make.image(ram=1000 + allowed + over)
    assert len(make.compared([make.image(ram=1000)], [after], size=limit).comparison.faults) == over


def test_the_limit_holds_each_region_and_their_sum(make):
    def faults(**after):
        before = [make.image(ram=1000, rom=1000)]
        return make.compared(before, [make.image(**after)], size="100").comparison.faults

    moved = "app in region ram grew by 500 bytes (50.00%); the limit is 100"
    assert faults(ram=1500, rom=500) == [moved]
    assert faults(ram=1060, rom=1060) == ["app grew by 120 bytes (6.00%); the limit is 100"]


@pytest.mark.parametrize(("limit", "faults"), [(None, 0), ("10", 0), ("9", 1), ("0.9%", 1)])
def test_an_operator_is_held_to_the_limit_though_its_case_is_faster(make, limit, faults):
    before, after = ({"c": case, "c add": add} for case, add in [(9000, 1000), (8000, 1010)])
    result = make.compared([make.test(before)], [make.test(after)], cycles=limit)
    fault = f"add c add grew by 10 instructions (1.00%); the limit is {limit}"
    assert result.comparison.faults == [fault] * faults


def test_the_count_of_expect_cycles_is_compared(make):
    before, after = ([make.test({"c": 5}, cycles=count)] for count in (100, 103))
    faults = make.compared(before, after, cycles="2%").comparison.faults
    assert faults == ["add grew by 3 cycles (3.00%); the limit is 2%"]


def test_what_is_not_comparable_is_marked_and_breaks_no_limit(make):
    few, many = {"c": 1}, {"c": 1000}
    before = [make.test(few, name) for name in ("input", "unit", "gone", "cases", "mute")]
    after = [
        make.test(many, "input", inputs="other"),
        make.test(many, "unit", cost_unit="cycles"),
        make.test(many, "new"),
        make.test(few | {"d": 1000}, "cases"),
        make.test({}, "mute"),
        make.test({}, "never counts"),
        make.image(ram=1000),
    ]
    comparison = make.compared(before, after, size="0", cycles="0").comparison
    assert comparison.faults == []
    assert {each.name: each.reason for each in comparison.not_comparable} == {
        "app": "a new image",
        "input": "its inputs changed",
        "unit": "its unit changed",
        "new": "a new test",
        "cases d": "a new count",
        "mute": "it no longer prints a count",
        "gone": "a removed test",
    }


def test_a_jobs_only_image_may_change_its_name(make):
    result = make.compared([make.image("v1", ram=1)], [make.image("v2", ram=9)], size="0")
    assert "v2 in region ram grew by 8" in result.comparison.faults[0]


def test_a_program_and_its_library_may_change_their_names_together(make):
    before = [make.image("fw-1.2", ram=1), make.image("libfw-1.2.a", ram=1)]
    after = [make.image("fw-1.3", ram=9), make.image("libfw-1.3.a", ram=5)]
    changes = make.compared(before, after).comparison.images
    assert {each.name: each.total.change for each in changes} == {"fw-1.3": 8, "libfw-1.3.a": 4}


def test_a_limit_with_nothing_to_hold_fails_even_with_no_baseline(make):
    assert len(make.compared([], [], size="1", cycles="1").comparison.faults) == 2
    assert len(make.compared("it did not build", [], size="1").comparison.faults) == 1


def test_result_json_has_the_changes_and_no_symbol_table(make):
    symbols = {f"s{number}": number for number in range(1, 100)}
    before = make.image(ram=1, symbols=symbols | {"steady": 1})
    after = make.image(ram=1, symbols={"_ZN3dsp5tableE": 500, "steady": 1})
    text = make.compared([before], [after]).model_dump_json()
    assert '"name":"dsp::table","before":0,"after":500,"broken_limit":null,"change":500' in text
    assert "steady" not in text
    (image,) = JobResult.model_validate_json(text).comparison.images
    assert (image.symbols[1].change, image.more_symbols) == (-99, 80)


@pytest.mark.parametrize(
    "limit", ["size: -1", "size: 1kB", "size: '%'", "cycles: 1KiB", "cycles: 1.5"]
)
def test_a_limit_that_cannot_be_read_is_refused(write_matrix, limit):
    matrix = write_matrix(f"stages: {{s: {{run: make, compare: {{{limit}}}}}}}")
    with pytest.raises(InvalidFileError, match="or per cent, such as"):
        load(matrix)


@pytest.mark.parametrize(
    ("at_the_base", "limit", "says"),
    [
        ({"unprofiled": "no QEMU"}, "stack", "the base has no profile: no QEMU"),
        ({"unprofiled": "no QEMU"}, "cycles", "the base has no profile: no QEMU"),
        ({"profile": PROFILE | {"no_stack": "tasks"}}, "stack", "the base has no peak: tasks"),
    ],
)
def test_a_base_that_gives_no_figure_does_not_pass_a_limit(make, at_the_base, limit, says):
    def faults(before, **settings):
        head = make.test({}, profile=PROFILE | {"stack": 9000})
        result = make.compared([before], [head], **settings, **{limit: "0"})
        return result.comparison.faults

    (fault,) = faults(make.test({}, **at_the_base))
    assert fault.startswith(f"`compare.{limit}` cannot be checked for add: {says}")
    assert faults(make.test({}, **at_the_base), accepted_growth="it moves to QEMU") == []
    assert faults(make.test({}, **at_the_base, faults=["it crashed"])) == []
