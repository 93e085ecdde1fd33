"""The models of nnlib, called directly, against results worked out from what each call means."""

import ctypes
import faulthandler
import math
import multiprocessing
import re
import signal
from ctypes import c_float, c_int, c_int8, c_uint8

import pytest

from gen_ci.resources import RUNNER

HALF = 1 << 30  # as a multiplier. With a shift of 1, it scales by 1.
FIRST, LAST = 1, 0  # where a format has its channels


def array(kind):
    return lambda *values: (kind * len(values))(*values)


floats, ints, int8, uint8 = map(array, (c_float, c_int, c_int8, c_uint8))
SCRATCH = ints(*[0] * 64)


@pytest.fixture(scope="module")
def library(run, need, tmp_path_factory):
    file = tmp_path_factory.mktemp("dsp") / "models.so"
    options = "-std=c++17", "-Wall", "-Werror", "-shared", "-fPIC"
    sources = set(RUNNER.glob("dsp/*.cpp")) - {RUNNER / "dsp/check_declarations.cpp"}
    built = run(need("g++"), *sources, *options, "-o", file)
    assert built.returncode == 0, built.stderr
    return ctypes.CDLL(file)


def test_every_declared_function_is_defined(library):
    declared = re.findall(r"xa_nn_\w+", (RUNNER / "dsp/nnlib.h").read_text())
    assert len(declared) == 63
    assert [name for name in declared if not hasattr(library, name)] == []


A, B = floats(7, -7, 1.5), floats(2, 2, -4)
COLUMN, ROW, GRID = ints(1, 1, 2, 1), ints(1, 1, 1, 3), ints(1, 1, 2, 3)
SIX = int8(1, 2, 3, 4, 5, 6)

# Each has a function, what it writes to its first argument, and its other arguments.
RESULTS = [
    ("elm_sub_f32xf32_f32", floats(5, -9, 5.5), A, B, 3),
    ("elm_fmod_f32xf32_f32", floats(1, -1, 1.5), A, B, 3),
    ("elm_remainder_f32xf32_f32", floats(1, 1, -2.5), A, B, 3),
    ("elm_div_mode_f32xf32_f32", floats(3, -3, 0), A, B, 3, 0),
    ("elm_div_mode_f32xf32_f32", floats(3, -4, -1), A, B, 3, 1),
    ("elm_compare_f32xf32_f32", int8(1, 0, 1), A, floats(7, 2, -4), 3, 0),
    ("elm_compare_f32xf32_f32", int8(0, 1, 0), A, floats(7, 2, -4), 3, 3),
    ("elm_atan2_f32", floats(math.pi / 2), floats(1), floats(0), 1),
    ("elm_select_32x32_32", ints(1, 4), ints(1, 2), ints(3, 4), uint8(1, 0), 2),
    (
        "elm_sub_broadcast_4D_f32xf32_f32",
        floats(3, 17, 8.5, 13, 27, 18.5),
        *(GRID, floats(10, 20), COLUMN, A, ROW),
    ),
    ("vec_softmax_f32_f32", floats(0.25, 0.75), floats(0, math.log(3)), 2),
    ("elm_quantize_f32_asym8s", int8(127, -11, 6), floats(1e9, -7, 1.4), c_float(0.5), 3, 3),
    ("elm_dequantize_asym8s_f32", floats(-1, -0.5), SIX, 3, c_float(0.5), 2),
    # Only the lower limit rectifies.
    ("vec_relu_asym8s_asym8s", int8(6, 16), int8(-6, 14), 2, HALF, 0, 10, -128, 127, 2),
    ("vec_relu_asym8s_asym8s", int8(10, 16), int8(-6, 14), 2, HALF, 0, 10, 10, 127, 2),
    ("broadcast_8_8", int8(1, 1, 1, 2, 2, 2), ints(2, 3), SIX, ints(2, 1), 2),
    (
        "transpose_8_8",
        int8(1, 4, 2, 5, 3, 6),
        *(ints(3, 1, 2), SIX, ints(1, 2, 3), ints(2, 0, 1), 3, 3),
    ),
    (
        "reduce_mean_4D_f32_f32",
        floats(2, 5),
        *(ints(2), floats(*SIX), ints(2, 3), ints(1), 1, 2, 1, SCRATCH),
    ),
    (
        "matmul_asym8sxasym8s_asym8s",  # [[0 1 2] [3 4 5]] times [2 1 1] and [1 1 0]
        int8(8, 30, 6, 22),
        *(SIX, int8(0, -1, -1, -1, -1, -2), ints(0, 10), 2, 3, 3, 2, 3, 2, 1, -1, 2, HALF, 1, 5),
    ),
    (
        "conv2d_per_chan_sym8sxasym8s",  # two groups of one channel, padded on the left
        int8(10, 31, 53, 102, 104, 106),
        *(SIX, int8(1, 10, 0, 2), ints(0, 200), 1, 3, 2, 1, 2, 1, 1, 1, 2, 1, 1, 1, 0, 1, 3),
        *(0, ints(HALF, HALF), ints(1, 0), 0, FIRST, SCRATCH),
    ),
    (
        "conv2d_depthwise_per_chan_sym8sxasym8s",  # two planes, with a window of 1 by 2
        int8(21, 4, 32, 5),
        *(int8(1, 10, 1, 0), SIX, ints(0, 0), 1, 3, 2, 1, 2, 1, 1, 1, 0, 0, 1, 2),
        *(0, ints(HALF, HALF), ints(1, 1), 0, FIRST, LAST, SCRATCH),
    ),
    (
        "maxpool_8",  # the padding is never the largest
        int8(-3, -1),
        *(int8(-3, -1, -2), 1, 3, 1, 1, 2, 2, 1, 1, 0, 1, 2, LAST, LAST, SCRATCH),
    ),
]


@pytest.mark.parametrize("case", RESULTS, ids=lambda case: case[0])
def test_results(library, case):
    name, expected, *arguments = case
    out = type(expected)()
    library[f"xa_nn_{name}"](out, *arguments)
    assert list(out) == pytest.approx(list(expected))


# Each has a function, a part of its message, and its arguments after the output.
REFUSALS = [
    ("elm_add_f32xf32_f32", "count > 0", A, B, 0),
    ("elm_div_mode_f32xf32_f32", "mode == 0", A, B, 3, -1),
    ("elm_add_broadcast_4D_f32xf32_f32", "out_size == largest_in_size", GRID, A, ROW, B, ROW),
    ("elm_dequantize_asym8s_f32", "fits<int8_t>(zero_point)", SIX, 128, c_float(1), 2),
    ("broadcast_8_8", "rank <= 8", ints(*[1] * 9), SIX, ints(*[1] * 9), 9),
    ("transpose_8_8", "in_shape[order[axis]]", ints(2, 3), SIX, ints(2, 3), ints(1, 0), 2, 2),
    ("transpose_8_8", "std::count(order", ints(3, 2), SIX, ints(2, 3), ints(-1, 0), 2, 2),
    (
        "fully_connected_asym8uxasym8u_asym8u",  # the zero point, where its negation belongs
        "fits<T>(-vector_bias)",
        *(SIX, SIX, ints(0, 0), 3, 2, 128, 0, HALF, 0, 0),
    ),
    (
        "fully_connected_asym8sxasym8s_asym8s",
        "multiplier > 0",
        *(SIX, SIX, ints(0, 0), 3, 2, 0, 0, -HALF, 0, 0),
    ),
    ("maxpool_8", "fits_in(image)", SIX, 1, 3, 1, 1, 4, 1, 1, 1, 0, 1, 2, LAST, LAST, SCRATCH),
]


@pytest.mark.parametrize("case", REFUSALS, ids=lambda case: case[0])
def test_a_wrong_argument_ends_the_process_with_the_rule(library, capfd, case):
    name, rule, *arguments = case

    def refuse():
        faulthandler.disable()  # or pytest's own handler reports the abort
        library[f"xa_nn_{name}"](floats(*[0] * 8), *arguments)

    call = multiprocessing.get_context("fork").Process(target=refuse)
    call.start()
    call.join()
    headline = capfd.readouterr().err.partition("\n")[0]
    assert call.exitcode == -signal.SIGABRT
    assert headline.startswith("ERROR: the library refuses this call")
    assert rule in headline
