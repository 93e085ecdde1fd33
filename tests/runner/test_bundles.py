"""Bundles on the host runtime: right ones, wrong ones and damaged ones."""

import random
import re
from math import inf, nan

import pytest

from gen_ci.resources import RUNNER
from rig.pte import compile_bundle, data, method, scalar, tensor


def adder(name="forward"):
    values = [tensor("FLOAT", [3], offset) for offset in (0, 16, 32)] + [scalar("Int", 1)]
    return method(values, [0, 1], [2], ("aten::add.out", [0, 1, 3, 2, 2]), name=name)


def addition(expected, x=(1, -2, 3.5)):
    return [data("FLOAT", x), data("FLOAT", [10, 20, 30])], [data("FLOAT", expected)]


RIGHT, WRONG = addition([11, 18, 33.5]), addition([11, 19, 30])


@pytest.fixture
def check(run, runner, make_model):
    """check(methods, *arguments, **suites) runs a new bundle."""

    def call(methods, *arguments, **suites):
        bundle = compile_bundle(make_model(*methods), **suites)
        return run(runner, "--model_path", bundle, *arguments)

    return call


@pytest.fixture
def echo(check):
    """echo(actual, expected, *arguments) runs a method that returns its input."""

    def call(actual, expected, *arguments):
        given = actual["val"]
        values = [tensor(given["scalar_type"], given["sizes"], 0, given["dim_order"])]
        return check([method(values, [0], [0])], *arguments, forward=[([actual], [expected])])

    return call


def test_every_case_of_every_method_runs_even_after_a_failure(check):
    other = addition([10, 20, 30], x=[0, 0, 0])
    result = check([adder("a #1"), adder("b")], **{"a #1": [RIGHT, WRONG, other], "b": [RIGHT]})
    assert (result.returncode, result.stderr) == (1, "")
    assert result.stdout.splitlines() == [
        "1..4",
        "ok 1 - a__1/0",
        "not ok 2 - a__1/1",
        "# method a__1, case 1, output 0: 2 of 3 elements differ; the first, [1], is 18.0, "
        "not 19.0; the largest error is 3.5",
        "ok 3 - a__1/2",
        "ok 4 - b/0",
    ]


def test_one_method(check):
    result = check([adder("a"), adder("b")], "--method=b", a=[WRONG], b=[RIGHT])
    assert (result.returncode, result.stdout) == (0, "1..1\nok 1 - b/0\n")


@pytest.mark.parametrize(
    ("dtype", "actual", "expected", "arguments", "passes"),
    [
        ("CHAR", 5, 6, ["--atol=9"], False),
        ("CHAR", 5, 6, ["--steps=1"], True),
        ("CHAR", 5, 7, ["--steps=1"], False),
        ("CHAR", -128, 127, ["--steps=1"], False),
        ("BYTE", 255, 0, ["--steps=1"], False),
        ("SHORT", -1, 0, ["--steps=1"], True),
        ("BOOL", True, False, ["--steps=1"], False),
        ("INT", 5, 6, ["--steps=1"], False),
        ("LONG", 2**62, 2**62 + 1, [], False),
        ("FLOAT", 100.0005, 100, [], True),
        ("FLOAT", 100.002, 100, [], False),
        ("FLOAT", 100.002, 100, ["--rtol=1e-4"], True),
        ("FLOAT", 0.5, 0, ["--steps=1"], False),
        ("HALF", 0.5, 0, ["--atol", "0.5"], True),
        ("DOUBLE", nan, nan, [], True),
        ("FLOAT", nan, 1, ["--atol=1e30"], False),
        ("FLOAT", 1, nan, ["--atol=1e30"], False),
        ("FLOAT", inf, inf, [], True),
        ("FLOAT", 1, inf, [], False),
    ],
)
def test_tolerances(echo, dtype, actual, expected, arguments, passes):
    result = echo(data(dtype, [actual]), data(dtype, [expected]), *arguments)
    assert (result.returncode, "\nok 1" in result.stdout) == (int(not passes), passes)


@pytest.mark.parametrize("argument", ["--atol=-1", "--rtol=1%", "--steps=nan", "--atol=inf"])
def test_a_bad_tolerance(run, runner, argument):
    result = run(runner, "--model_path=a", argument)
    assert (result.returncode, "a tolerance is a number" in result.stderr) == (2, True)


def test_shape_and_dtype_count_and_memory_format_does_not(echo):
    six = [*range(6)]
    actual = data("INT", six, [1, 2, 1, 3])
    assert "int32 [1, 2, 1, 3], not int32 [6]" in echo(actual, data("INT", six)).stdout
    assert "not int64 [1, 2, 1, 3]" in echo(actual, data("LONG", six, [1, 2, 1, 3])).stdout
    channels_last = [1, 2, 1, 3], [0, 2, 3, 1]
    assert echo(actual, data("INT", [0, 3, 1, 4, 2, 5], *channels_last)).returncode == 0
    assert echo(actual, data("INT", six, *channels_last)).returncode == 1


def test_scalar_inputs(check):
    scalars = [scalar("Int", -7), scalar("Double", 0.25), scalar("Bool", True)]
    methods = [method([*scalars, tensor("INT", [1])], [0, 1, 2, 3], [3])]
    one = data("INT", [1])
    cases = [([*scalars, one], [one]), ([scalar("Int", 8), *scalars[1:], one], [one])]
    assert "ok 1 - forward/0\nnot ok 2" in check(methods, forward=cases).stdout


def test_a_case_sees_nothing_that_an_earlier_one_left(check):
    writes = method([tensor("INT", [1])], [0], [0], name="a")
    idles = method([tensor("INT", [1])], [], [0], name="b")
    five = [data("INT", [5])]
    assert "not ok 2" in check([writes, idles], a=[(five, five)], b=[([], five)]).stdout


@pytest.mark.parametrize(
    ("case", "words"),
    [
        ((RIGHT[0][:1], RIGHT[1]), "it has 1 inputs, and the method has 2"),
        ((RIGHT[0], []), "it has 0 outputs, and the method has 1"),
        (([data("INT", [1, 2, 3])] * 2, RIGHT[1]), "cannot set an input"),
        ((RIGHT[0], [scalar("Int", 1)]), "only tensors can be compared"),
    ],
)
def test_a_case_that_does_not_fit_its_method(check, case, words):
    result = check([adder()], forward=[case])
    assert (result.returncode, "not ok 1" in result.stdout) == (1, True)
    assert words in result.stdout


@pytest.mark.parametrize(
    ("arguments", "suites", "words"),
    [
        ([], {}, "has no case"),
        ([], {"forward": []}, "has no case"),
        (["--method=other"], {"forward": [RIGHT]}, "has no case for the method 'other'"),
        ([], {"other": [RIGHT]}, "has cases for 'other', but no such method"),
        ([], {"forward": [([data("FLOAT", [1], [3])] * 2, RIGHT[1])]}, "cut off or damaged"),
        ([], {"forward": [([data("FLOAT", [1], [1], [4])] * 2, RIGHT[1])]}, "cut off or damaged"),
    ],
)
def test_a_bundle_that_can_show_nothing(check, arguments, suites, words):
    result = check([adder()], *arguments, **suites)
    assert (result.returncode, result.stdout) == (1, "")
    assert words in result.stderr


def test_damage_never_crashes_or_makes_a_wrong_case_pass(run, runner, make_model):
    program = make_model(adder())
    file = compile_bundle(program, forward=[WRONG])
    whole, chance = file.read_bytes(), random.Random(1)
    start = whole.index(program.read_bytes())
    for length in range(8, len(whole) - 4, 37):
        file.write_bytes(whole[:length])
        assert "cut off or damaged" in run(runner, "--model_path", file).stderr
    outside_the_program = [*range(start), *range(start + program.stat().st_size, len(whole))]
    for at in chance.sample(outside_the_program, 80):
        file.write_bytes(whole[:at] + chance.randbytes(1) + whole[at + 1 :])
        assert run(runner, "--model_path", file).returncode == 1


# Each reading of this clock is 1000 later than the last, and the second is past its wrap.
CADENCES_CLOCK = """
struct tms { unsigned tms_utime; };
inline void times(tms* now) { static unsigned count = -1500; now->tms_utime = count += 1000; }
"""


def test_an_embedded_bundle_on_a_clock(run, build, executorch, make_model, tmp_path):
    for header, text in {"xtensa/sim.h": "", "sys/times.h": CADENCES_CLOCK}.items():
        (tmp_path / header).parent.mkdir()
        (tmp_path / header).write_text(text)
    twice, branching = adder("twice"), adder("branching")
    twice["operators"].append({"name": "aten::mul", "overload": "out"})
    multiply = {"op_index": 1, "args": [0, 1, 2, 2]}
    [add] = twice["chains"][0]["instructions"]
    twice["chains"][0]["instructions"] = [add, add | {"instr_args": multiply}, add]
    branching["values"].append(scalar("Bool", True))
    jump = {"instr_args_type": "JumpFalseCall", "instr_args": {"cond_value_index": 4}}
    branching["chains"][0]["instructions"].insert(0, jump)
    bundle = compile_bundle(make_model(twice, branching), twice=[RIGHT], branching=[RIGHT])

    options = {"RUNNER_MODEL": bundle, "CMAKE_CXX_FLAGS": f"-I{tmp_path}"}
    runner = build(RUNNER, tmp_path / "out", CMAKE_PREFIX_PATH=executorch, **options) / "runner"
    assert run(runner).stdout.splitlines() == [
        "1..2",
        "ok 1 - twice/0",
        "# cost twice/0: 3000 cycles",
        "# cost twice/0 aten::add.out: 2000 cycles",
        "# cost twice/0 aten::mul.out: 1000 cycles",
        "ok 2 - branching/0",
        "# cost branching/0: 1000 cycles",
    ]
    plain = run(runner, "--model_path", bundle.with_suffix(".pte")).stdout
    assert re.findall(r"# cost (.*):", plain) == [
        "twice",
        "twice aten::add.out",
        "twice aten::mul.out",
    ]
