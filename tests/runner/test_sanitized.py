"""The runner under ASan and UBSan, with a small HiFi family that calls the models."""

import re
from pathlib import Path

import pytest

from gen_ci.resources import RUNNER
from gen_ci.testing.frameworks.tap import Tap
from rig.pte import compile_bundle, compile_program, data, method, scalar, tensor

CHECKOUT = Path(__file__).with_name("checkout")
OPERATOR = CHECKOUT / "backends/cadence/hifi/operators/op_probe.cpp"
# Each of the operator's ways ends in a comment with its name.
WAYS = {
    found[2]: (int(found[1]), line)
    for line, text in enumerate(OPERATOR.read_text().splitlines(), 1)
    if (found := re.search(r"case (\d):.*// (\w+)", text))
}


@pytest.fixture(scope="module")
def cases(configure, run, executorch, tmp_path_factory):
    """The verdict of each way, as gen-ci reads it from one run of one bundle."""
    folder = tmp_path_factory.mktemp("sanitized")
    configured = configure(
        RUNNER,
        folder,
        CMAKE_CXX_FLAGS="-g1 -fsanitize=address,undefined -fno-sanitize=vptr -fno-sanitize-recover",
        CMAKE_PREFIX_PATH=executorch,
        RUNNER_EXECUTORCH_SOURCE=CHECKOUT,
        RUNNER_KERNELS="cadence_ops_lib",
        RUNNER_DSP="ON",
        RUNNER_DSP_MODELS=CHECKOUT / "models",
    )
    assert configured.returncode == 0, configured.stderr
    built = run("ninja", "-C", folder)
    assert built.returncode == 0, built.stdout
    assert "warning: xa_nn_undeclared has no model" in built.stdout

    unplanned = tensor("FLOAT", [3], offset=None)
    call = "test::probe.out", [0, 1, 2, 2]
    methods = [
        method([unplanned, scalar("Int", way), unplanned], [0], [2], call, name=name)
        for name, (way, _) in WAYS.items()
    ]
    doubling = [([data("FLOAT", [1, 2, 3])], [data("FLOAT", [2, 4, 6])])]
    bundle = compile_bundle(compile_program(folder, *methods), **dict.fromkeys(WAYS, doubling))
    result = run(folder / "runner", "--model_path", bundle)
    assert result.returncode == 1
    reader = Tap(1, {})
    reader.read(result.stdout)
    reader.finish()
    return {case.name.removesuffix("/0"): case for case in reader.cases}


@pytest.mark.parametrize("way", ["right", "added"])
def test_our_models_and_the_repositorys_serve_the_operator(cases, way):
    assert cases[way].verdict == "passed"


@pytest.mark.parametrize(
    ("way", "report"),
    [
        ("past_output", "heap-buffer-overflow"),
        ("past_input", "heap-buffer-overflow"),
        ("past_scratch", "heap-buffer-overflow"),
        ("overflow", "signed integer overflow"),
        ("refused", "it requires count > 0"),
    ],
)
def test_a_report_fails_its_case_on_the_operators_line(cases, way, report):
    case = cases[way]
    assert (case.verdict, case.file, case.line) == ("failed", str(OPERATOR), WAYS[way][1])
    assert report in case.message.splitlines()[1]


def test_a_kernel_cannot_count_on_a_cleared_output(cases):
    assert cases["adds_to_output"].verdict == "failed"
    assert "3 of 3 elements differ" in cases["adds_to_output"].message


@pytest.mark.parametrize("way", ["undeclared", "declared_here"])
def test_a_function_with_no_model_is_named_and_skips_only_its_case(cases, way):
    assert cases[way].verdict == "skipped"
    assert cases[way].message.startswith(f"xa_nn_{way} has no model")


def test_the_board_has_32_bit_pointers_and_stops_at_undefined_behaviour(build, run, tmp_path):
    project = "cmake_minimum_required(VERSION 3.28)\nproject(p C)\nadd_executable(shift shift.c)\n"
    (tmp_path / "CMakeLists.txt").write_text(project)
    (tmp_path / "shift.c").write_text(
        "int main(int count, char** words) { return count << count * 8 * sizeof words; }"
    )
    board = RUNNER / "boards/sanitized-host/toolchain.cmake"
    result = run(build(tmp_path, tmp_path / "out", CMAKE_TOOLCHAIN_FILE=board) / "shift")
    assert result.returncode == 1
    assert "shift exponent 32 is too large" in result.stderr
