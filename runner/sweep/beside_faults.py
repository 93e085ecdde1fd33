"""Cases that keep clear of a known fault.

A case with a `broken` mark guards nothing, and some of HiFi's kernels fail all their usual cases.
The inputs here are of a kind that such a kernel gets right, so a second fault in it still shows.
"""

from collections.abc import Iterator, Sequence
from functools import partial

import torch

from sweep.aten import SHAPE, binary
from sweep.case import EIGHT_BITS, Case, Recipe, Recipes, int32, label
from sweep.convolutions import PADDED, Convolution, Window, convolve, depthwise
from sweep.draw import Draw, fixed_point, span
from sweep.products import INT8, UINT8, matmul
from sweep.references import Multiplier


def relu(types: Sequence[torch.dtype], draw: Draw, *, per_tensor: bool = True) -> Iterator[Case]:
    """HiFi rectifies at the type's minimum. The quantiser puts the output's zero point there."""
    whole = int if per_tensor else int32
    for dtype in types:
        multiplier, shift = map(whole, fixed_point(draw.scale(1)))
        x = draw.integers(dtype, *SHAPE)
        # From the upper half, or the generic kernel's difference would not fit in the type.
        zero_point = whole(span(dtype)[draw.randint(133, 150)])
        yield Case(label(dtype), (x, zero_point, span(dtype)[0], Multiplier(multiplier), shift))


def _natural(draw: Draw, *shape: int) -> torch.Tensor:
    """HiFi's remainder of integers is right if both have one sign."""
    return draw.integers(torch.int32, *shape, among=range(1, 40))


class _SevenBits(Draw):
    """HiFi takes some uint8 tensors for int8. Both types read the numbers below 128 alike."""

    def integers(self, dtype: torch.dtype, *shape: int, among: Sequence[int] = ()) -> torch.Tensor:
        return super().integers(dtype, *shape, among=among or range(128))

    def zero_point(self, dtype: torch.dtype) -> int:
        return self.randint(60, 68)

    def gain(self, magnitude: float, dtype: torch.dtype) -> float:
        return super().gain(magnitude, dtype) / 6  # so that no output reaches 0 or 128


def in_seven_bits(recipe: Recipe, draw: Draw) -> Iterator[Case]:
    yield from recipe(_SevenBits(draw.random()))


def _convolution(shape: Convolution, *, channels_last: bool) -> Recipe:
    recipe = partial(convolve, [shape._replace(weight_zero_point=0)], channels_last=channels_last)
    return partial(in_seven_bits, recipe) if shape.dtype == torch.uint8 else recipe


def _convolutions() -> Iterator[tuple[str, Recipe]]:
    uint8, unsigned = torch.uint8, "asym8uxsym8u_asym8u"
    dense = Convolution(PADDED, uint8, uint8, groups=1)
    yield f"nchw_{unsigned}.per_tensor-seven_bits", _convolution(dense, channels_last=False)
    for layout, last in ("nchw", False), ("nhwc", True):
        recipe = _convolution(depthwise(PADDED, uint8, packed=last), channels_last=last)
        yield f"{layout}_depthwise_{unsigned}.per_tensor-seven_bits", recipe

    # These kernels mix up the layouts, which are the same for a cube that gives one number.
    window = Window("cube", (3, 3), (3, 3), (1, 1), (0, 0), (1, 1))
    for dtype, types in (torch.int8, "asym8sxsym8s_asym8s"), (uint8, unsigned):
        cube = Convolution(window, dtype, dtype, inputs=3, outputs=1, groups=1, batches=16)
        yield f"nhwc_{types}.per_tensor-cube", _convolution(cube, channels_last=True)


_square = partial(partial, matmul, sizes=(5, 5, 5))  # HiFi transposes Y by the shape of X

_QUANTIZED: Recipes = {
    **{f"conv2d_{name}": recipe for name, recipe in _convolutions()},
    "matmul-square": _square([INT8, UINT8]),
    "matmul_asym8sxasym8s_asym8s-square": _square([INT8]),
    "matmul_asym8uxasym8u_asym8u-square": _square([UINT8]),
    "relu-lowest_zero_point": partial(relu, EIGHT_BITS, per_tensor=False),
    "relu.per_tensor-lowest_zero_point": partial(relu, EIGHT_BITS),
    "relu_asym8s_asym8s.per_tensor-lowest_zero_point": partial(relu, [torch.int8]),
    "relu_asym8u_asym8u.per_tensor-lowest_zero_point": partial(relu, [torch.uint8]),
}

RECIPES: Recipes = {
    "aten.remainder.Tensor-natural": binary(_natural, _natural),
    **{f"cadence.quantized_{name}": recipe for name, recipe in _QUANTIZED.items()},
}
