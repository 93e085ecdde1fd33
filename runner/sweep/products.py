"""Cases for the quantised matrix products."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

import torch

from sweep.case import Case, Recipes, int32, label
from sweep.draw import Draw, fixed_point
from sweep.references import Multiplier, for_kernel, for_reference

ROWS, DEPTH, COLUMNS = 3, 7, 5

Types = Sequence[tuple[torch.dtype, torch.dtype]]  # of the two operands
INT8, UINT8 = (torch.int8, torch.int8), (torch.uint8, torch.uint8)
MIXED = torch.int16, torch.int8


def linear(types: Types, leading: Sequence[int], draw: Draw, *, per_tensor: bool) -> Iterator[Case]:
    for dtype, weight_dtype in types:
        x = draw.quantized(dtype, *leading, DEPTH)
        weight = draw.quantized(weight_dtype, 2 * COLUMNS + 1, DEPTH)
        size = math.sqrt(DEPTH) * x.magnitude * weight.magnitude
        bias = draw.integers(torch.int32, len(weight.values), among=range(-int(size), int(size)))
        whole = int if per_tensor else int32
        multiplier, shift = map(whole, fixed_point(draw.gain(size, dtype)))
        operands = x.values, weight.values, bias, x.zero_point
        middle = whole(weight.zero_point), Multiplier(multiplier), shift
        yield Case(label(dtype), (*operands, *middle, draw.zero_point(dtype), None))


def linear_per_channel(draw: Draw) -> Iterator[Case]:
    """The reference takes one multiplier, so it computes each output channel apart."""
    [case] = linear([INT8], (2, ROWS), draw, per_tensor=True)
    x, weight, bias, x_zero, weight_zero, _, shift, *output = case.arguments
    pairs = [fixed_point(draw.scale(2.0 ** (shift - draw.randint(0, 2)))) for _ in weight]
    channels = []
    for at, (multiplier, own_shift) in enumerate(pairs):
        operands = x, weight[at : at + 1], bias[at : at + 1], x_zero, weight_zero
        one = for_reference([*operands, Multiplier(multiplier), own_shift, *output])
        channels.append(torch.ops.cadence.quantized_linear.per_tensor(*one))
    multipliers, shifts = (int32(*each) for each in zip(*pairs, strict=True))
    arguments = x, weight, bias, x_zero, int32(weight_zero), multipliers, shifts, *output
    yield Case("int8", arguments, expected=torch.cat(channels, dim=-1))


def linear_as_referenced(draw: Draw) -> Iterator[Case]:
    """The kernel and the reference get the very same multiplier."""
    for case in linear([INT8], (ROWS,), draw, per_tensor=True):
        yield case._replace(arguments=tuple(for_kernel(case.arguments)))


def matmul(
    types: Types, draw: Draw, *, sizes: Sequence[int] = (ROWS, DEPTH, COLUMNS)
) -> Iterator[Case]:
    rows, depth, columns = sizes
    for dtype, other_dtype in types:
        for transposed in False, True:
            x = draw.quantized(dtype, 2, 2, rows, depth)
            y = draw.quantized(other_dtype, 2, 2, depth, columns)
            gain = draw.gain(math.sqrt(depth) * x.magnitude * y.magnitude, dtype)
            operands = x.values, x.zero_point, y.values.mT if transposed else y.values, y.zero_point
            bias = torch.zeros(columns, dtype=torch.int32)  # the backend supports no other
            multiplier, shift = fixed_point(gain)
            output = Multiplier(multiplier), shift, draw.zero_point(dtype)
            arguments = *operands, bias, *output, transposed
            yield Case(label(dtype) + "_transposed" * transposed, arguments)


def _linears(name: str, leading: Sequence[int], types: Types) -> Recipes:
    per_tensor = partial(partial, linear, per_tensor=True)
    return {
        name: partial(linear, types, leading, per_tensor=False),
        f"{name}.per_tensor": per_tensor(types, leading),
        f"{name}_asym8sxasym8s_asym8s.per_tensor": per_tensor([INT8], leading),
        f"{name}_asym8uxasym8u_asym8u.per_tensor": per_tensor([UINT8], leading),
    }


RECIPES: Recipes = {
    **_linears("cadence.quantized_linear", (2, ROWS), [INT8, UINT8, MIXED]),
    "cadence.quantized_linear-per_channel": linear_per_channel,
    "cadence.quantized_linear.per_tensor-reference_sign": linear_as_referenced,
    **_linears("cadence.quantized_fully_connected", (1,), [INT8, UINT8]),
    # The kernel also takes mixed types, but the backend refuses to export them.
    "cadence.quantized_matmul": partial(matmul, [INT8, UINT8, (torch.int16, torch.int16)]),
    "cadence.quantized_matmul_asym8sxasym8s_asym8s": partial(matmul, [INT8]),
    "cadence.quantized_matmul_asym8uxasym8u_asym8u": partial(matmul, [UINT8]),
}
