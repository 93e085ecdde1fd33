"""Cases for quantising, for the quantised elementwise operators, and for layer norm."""

from collections.abc import Iterator, Sequence
from functools import partial

import torch

from sweep.case import EIGHT_BITS, Case, Recipes, float32, int32, label
from sweep.draw import Draw, fixed_point, power_of_two, span
from sweep.references import Multiplier

SHAPE = 2, 3, 7
Types = Sequence[torch.dtype]
WIDTHS = {
    "asym8s": torch.int8,
    "asym8u": torch.uint8,
    "asym16s": torch.int16,
    "asym16u": torch.uint16,
    "asym32s": torch.int32,
}


def _limits(dtype: torch.dtype) -> tuple[int, int, torch.dtype]:
    return torch.iinfo(dtype).min, torch.iinfo(dtype).max, dtype


def quantize(types: Types, draw: Draw) -> Iterator[Case]:
    for dtype in types:
        scale, zero_point = draw.scale(), draw.zero_point(dtype)
        steps = draw.integers(torch.int32, *SHAPE, among=span(dtype)) - zero_point
        x = (steps + draw.floats(*SHAPE, low=-0.45, high=0.45)) * scale
        x[0, 0, :2] = float32(-1e5, 1e5) * scale  # beyond all but int32
        yield Case(label(dtype), (x, scale, zero_point, *_limits(dtype)))
    halves = torch.arange(-4.5, 5) / 4  # which round to the even neighbour
    yield Case("ties", (halves, 0.25, draw.zero_point(types[0]), *_limits(types[0])))


def dequantize(types: Types, draw: Draw) -> Iterator[Case]:
    for dtype in types:
        x = draw.quantized(dtype, *SHAPE)
        yield Case(label(dtype), (x.values, draw.scale(), x.zero_point, *_limits(dtype)))


def requantize(draw: Draw, *, per_tensor: bool) -> Iterator[Case]:
    types = [torch.int8, torch.uint8, torch.int16, torch.uint16]
    whole, real = (int, float) if per_tensor else (int32, float32)
    for source, target in zip(types, types[1:] + types[:1], strict=True):
        x, out_scale = draw.quantized(source, *SHAPE), 0.125
        before = real(draw.gain(x.magnitude, target) * out_scale), whole(x.zero_point)
        after = real(out_scale), whole(draw.zero_point(target))
        yield Case(f"{label(source)}_to_{label(target)}", (x.values, *before, *after, target))


def binary(types: Types, out_scale: float, draw: Draw) -> Iterator[Case]:
    for dtype in types:
        for name, shape in ("", SHAPE), ("_broadcast", (3, 1)):
            x, y = draw.quantized(dtype, *SHAPE), draw.quantized(dtype, *shape)
            operands = x.values, draw.scale(), x.zero_point, y.values, draw.scale(), y.zero_point
            yield Case(label(dtype) + name, (*operands, out_scale, draw.zero_point(dtype)))


def relu(
    types: Types, draw: Draw, *, per_tensor: bool = True, is_wide: bool = False
) -> Iterator[Case]:
    """In a wide case, some int8 values are more than 127 steps above the zero point."""
    for dtype in types:
        zero_point = span(dtype)[draw.randint(20, 60) if is_wide else draw.randint(133, 150)]
        whole = int if per_tensor else int32
        multiplier, shift = map(whole, fixed_point(draw.scale(0.5)))
        x = draw.integers(dtype, *SHAPE)
        output = draw.zero_point(dtype), Multiplier(multiplier), shift
        yield Case(label(dtype), (x, whole(zero_point), *output))


def layer_norm(draw: Draw, *, per_tensor: bool) -> Iterator[Case]:
    width, out_scale = SHAPE[-1], power_of_two(0.03)
    # The second epsilon is so large that its sign and place in the formula show in the result.
    for dtype, epsilon in zip(EIGHT_BITS, (1e-5, 0.75), strict=True):
        is_near_tie = True
        while is_near_tie:  # the square root is inexact, so a tie could round either way
            x, scale = draw.quantized(dtype, *SHAPE), draw.scale()
            affine = [draw.floats(width, low=-1.5, high=1.5) for _ in range(2)]
            real = (x.values.float() - x.zero_point) * scale
            steps = torch.layer_norm(real, [width], *affine, epsilon) / out_scale
            is_near_tie = bool(((steps % 1 - 0.5).abs() < 0.002).any())
        given = (
            (scale, x.zero_point) if per_tensor else (float32(scale), torch.tensor([x.zero_point]))
        )
        output = out_scale, draw.zero_point(dtype)
        yield Case(label(dtype), (x.values, *given, [width], *affine, epsilon, *output))


RECIPES: Recipes = {
    "cadence.quantize_per_tensor": partial(quantize, list(WIDTHS.values())),
    "cadence.dequantize_per_tensor": partial(dequantize, list(WIDTHS.values())),
    **{
        f"cadence.{recipe.__name__}_per_tensor_{width}": partial(recipe, [dtype])
        for recipe in (quantize, dequantize)
        for width, dtype in WIDTHS.items()
    },
    "cadence.requantize": partial(requantize, per_tensor=False),
    "cadence.requantize.per_tensor": partial(requantize, per_tensor=True),
    "cadence.quantized_add.per_tensor": partial(binary, EIGHT_BITS, 2**-4),
    "cadence.quantized_add_asym8sxasym8s_asym8s.per_tensor": partial(binary, [torch.int8], 2**-4),
    "cadence.quantized_add_asym8uxasym8u_asym8u.per_tensor": partial(binary, [torch.uint8], 2**-4),
    "cadence.quantized_mul.per_tensor": partial(binary, EIGHT_BITS, 2**-3),
    "cadence.quantized_relu": partial(relu, EIGHT_BITS, per_tensor=False),
    "cadence.quantized_relu-wide": partial(relu, [torch.int8], per_tensor=False, is_wide=True),
    "cadence.quantized_relu.per_tensor": partial(relu, EIGHT_BITS, is_wide=True),
    "cadence.quantized_relu_asym8s_asym8s.per_tensor": partial(relu, [torch.int8], is_wide=True),
    "cadence.quantized_relu_asym8u_asym8u.per_tensor": partial(relu, [torch.uint8], is_wide=True),
    "cadence.quantized_layer_norm": partial(layer_norm, per_tensor=False),
    "cadence.quantized_layer_norm.per_tensor": partial(layer_norm, per_tensor=True),
}
