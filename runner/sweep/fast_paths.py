"""Cases for the branches of HiFi's and Vision's operators.

Most of those operators call a library for some types, ranks and arguments, and loop by themselves
for the rest. The cases here lie on both sides of each such test.
"""

from collections.abc import Iterator, Sequence
from functools import partial

import torch

from sweep import aten
from sweep.aten import SHAPE, Operand, positive, signed, whole
from sweep.case import EIGHT_BITS, Case, Recipe, Recipes, label, map_tensors
from sweep.convolutions import PADDED, PLAIN, Convolution, Window, convolve, departures, plainest
from sweep.draw import Draw

# nnlib broadcasts up to four dimensions, and a tensor of none has a loop of its own.
PAIRS = {
    "same_shape": (SHAPE, SHAPE),
    "first_grows": ((2, 1, 7), SHAPE),
    "second_grows": (SHAPE, (1, 3, 1)),
    "both_grow": ((2, 1, 3, 5), (2, 4, 1, 5)),
    "last_grows": ((2, 3, 1), SHAPE),
    "lower_rank": ((3, 1), SHAPE),
    "five_dimensions": ((2, 1, 3, 2, 1), (2, 2, 1, 2, 3)),
    "scalar_first": ((), SHAPE),
    "scalar_second": (SHAPE, ()),
}
SAME_RANK = "first_grows", "second_grows", "both_grow"
FOUR_DIMENSIONS = "both_grow", "lower_rank", "five_dimensions"


def pairs(
    names: Sequence[str], x: Operand = signed, y: Operand = signed, **keywords: str
) -> Recipe:
    return lambda draw: [
        Case(name, (x(draw, *PAIRS[name][0]), y(draw, *PAIRS[name][1])), keywords) for name in names
    ]


def divisor(draw: Draw, *shape: int) -> torch.Tensor:
    return positive(draw, *shape) * draw.integers(torch.float32, *shape, among=(-1, 1))


def integers(draw: Draw, *shape: int) -> torch.Tensor:
    return draw.integers(torch.int32, *shape, among=[*range(-40, 0), *range(1, 40)])


def in_doubles(recipe: Recipe, draw: Draw) -> Iterator[Case]:
    """No library function takes doubles, so these cases must end up in the operator's own loop."""

    def widen(tensor: torch.Tensor) -> torch.Tensor:
        return tensor.double() if tensor.is_floating_point() else tensor

    for case in recipe(draw):
        yield case._replace(arguments=map_tensors(case.arguments, widen))


def mixed(draw: Draw) -> Iterator[Case]:
    """An operator must look at the types of both operands."""
    for order, (x, y) in {"float": (positive, integers), "int": (integers, positive)}.items():
        for case in pairs(["same_shape", "scalar_first", "scalar_second"], x, y)(draw):
            yield case._replace(name=f"{order}_first_{case.name}")


def divide_and_round(x: Operand, y: Operand, draw: Draw) -> Iterator[Case]:
    for mode in "floor", "trunc":
        for case in pairs(["same_shape", *FOUR_DIMENSIONS], x, y, rounding_mode=mode)(draw):
            yield case._replace(name=f"{mode}_{case.name}")


def clamp(draw: Draw) -> Iterator[Case]:
    for name in "same_shape", "last_grows", *SAME_RANK, *FOUR_DIMENSIONS[1:]:
        shape, limits = PAIRS[name]
        x, low, high = signed(draw, *shape), -positive(draw, *limits), positive(draw, *limits)
        yield Case(f"{name}_low", (x, low, None))
        yield Case(f"{name}_high", (x, None, high))
        yield Case(f"{name}_both", (x, low, high))


def where(draw: Draw) -> Iterator[Case]:
    for name, condition, shapes in [
        ("same_shape", SHAPE, PAIRS["same_shape"]),
        ("both_grow", (2, 4, 3, 5), PAIRS["both_grow"]),
        ("condition_grows", (3, 1), PAIRS["same_shape"]),
        ("lower_rank", SHAPE, PAIRS["lower_rank"]),
        ("scalar_second", SHAPE, PAIRS["scalar_second"]),
        ("five_dimensions", (2, 2, 3, 2, 3), PAIRS["five_dimensions"]),
    ]:
        yield Case(name, (draw.booleans(*condition), *(draw.floats(*each) for each in shapes)))


def permute(draw: Draw) -> Iterator[Case]:
    yield Case("int8", (draw.integers(torch.int8, *SHAPE), [2, 0, 1]))
    yield Case("uint8", (draw.integers(torch.uint8, 2, 3, 2, 4, 5), [3, 0, 4, 2, 1]))
    yield Case("six_dimensions", (draw.integers(torch.int8, 2, 3, 1, 2, 4, 2), [5, 3, 0, 4, 2, 1]))
    yield Case("from_the_end", (draw.floats(*SHAPE), [-1, 0, -2]))


def transpose(draw: Draw) -> Iterator[Case]:
    for dtype in *EIGHT_BITS, torch.int16:
        yield Case(label(dtype), (draw.integers(dtype, *SHAPE), -1, -3))


def concatenate(draw: Draw) -> Iterator[Case]:
    for dtype in torch.int8, torch.int16, torch.int32:
        yield Case(label(dtype), ([draw.integers(dtype, 2, size, 5) for size in (3, 0, 4)], -2))


def mean(draw: Draw) -> Iterator[Case]:
    yield Case("all", (draw.floats(*SHAPE), [0, 1, 2], False))
    yield Case("from_the_end", (draw.floats(2, 3, 4, 5), [-1, -3], True))
    yield Case("five_dimensions", (draw.floats(2, 3, 2, 4, 3), [1, 4], False))


def softmax(draw: Draw) -> Iterator[Case]:
    """Vision moves rows of up to 1,024 elements in pairs, and those of up to 2,048 one by one."""
    for shape in (7,), (3, 1024), (2, 1025), (1, 2048), (1, 2049):
        yield Case(f"row_of_{shape[-1]}", (draw.floats(*shape), -1, False))
    yield Case("first_of_four", (draw.floats(3, 2, 4, 5), 0, False))


def quantized_add(dtype: torch.dtype, draw: Draw) -> Iterator[Case]:
    ones = {"one_first": ((1,), SHAPE), "one_second": (SHAPE, (1,))}
    for name, shapes in (ones | {name: PAIRS[name] for name in FOUR_DIMENSIONS}).items():
        x, y = (draw.quantized(dtype, *shape) for shape in shapes)
        operands = x.values, draw.scale(), x.zero_point, y.values, draw.scale(), y.zero_point
        yield Case(name, (*operands, 2**-4, draw.zero_point(dtype)))


def _convolution(window: Window, dtype: torch.dtype, **shape: int) -> Convolution:
    """As nnlib takes them: int8 weights are symmetric, and channels come in eights."""
    symmetric = 0 if dtype == torch.int8 else None
    plain = Convolution(window, dtype, dtype, 8, 8, groups=1, weight_zero_point=symmetric)
    return plain._replace(**shape)


def _departures(rank: int, dtype: torch.dtype, channels_last: bool) -> Iterator[Convolution]:
    """Each differs in one way from the plainest convolution, so that each of an operator's tests
    is, in some case, the only one that keeps it from the library."""
    plain = plainest(rank)
    yield from (_convolution(window, dtype) for window in departures(plain))
    yield _convolution(plain, dtype, groups=2)
    yield _convolution(plain, dtype, groups=8, packed=channels_last and rank == 2)
    yield _convolution(plain._replace(name="one_channel"), dtype, inputs=1)


def _one_departure() -> Iterator[tuple[str, Recipe]]:
    for rank, layout in (1, "ncl"), (1, "nlc"), (2, "nchw"), (2, "nhwc"):
        last = layout.endswith("c")
        shapes = [each for dtype in EIGHT_BITS for each in _departures(rank, dtype, last)]
        recipe = partial(convolve, shapes, channels_last=last)
        yield f"conv{rank}d_{layout}.per_tensor-departures", recipe
        if rank == 2:  # the DSPs list this form only for images
            yield f"conv2d_{layout}-departures", partial(recipe, per_tensor=False)


def _convolutions() -> Iterator[tuple[str, Recipe]]:
    windows = list(zip((PLAIN, PADDED), EIGHT_BITS, strict=True))
    dense = [_convolution(window, dtype, outputs=5) for window, dtype in windows]
    depthwise = [_convolution(window, dtype, inputs=4, groups=4) for window, dtype in windows]
    packed = [each._replace(packed=True) for each in depthwise]
    yield "conv2d_nchw", partial(convolve, dense + depthwise, channels_last=False)
    yield "conv2d_nhwc", partial(convolve, dense + packed, channels_last=True)

    rows = [
        Window(name, (13,), (4,), (1,), (padding,), (1,))
        for name, padding in (("plain", 0), ("padded", 2))
    ]
    dense = [_convolution(row, dtype) for row in rows for dtype in EIGHT_BITS]
    depthwise = [_convolution(row, torch.int8, inputs=4, groups=4) for row in rows]
    for layout in "ncl", "nlc":
        recipe = partial(partial, convolve, channels_last=layout == "nlc")
        yield f"conv1d_{layout}", recipe(dense)
        yield f"depthwise_conv1d_{layout}", recipe(depthwise)


# HiFi gives these to the library if their tensors hold floats.
_FOR_FLOATS = [
    *("_softmax", "atan2", "bmm", "clamp.Tensor", "div.Tensor", "hardtanh", "maximum", "mean.dim"),
    *("minimum", "mm", "pow.Tensor_Tensor", "rsqrt", "sigmoid", "tanh", "where.self"),
]
_ATEN: Recipes = {
    "_softmax-rows": softmax,
    **{f"{op}.Tensor-shapes": pairs(list(PAIRS)) for op in ("add", "sub", "mul")},
    "div.Tensor-shapes": pairs(list(PAIRS), y=divisor),
    "div.Tensor_mode-shapes": partial(divide_and_round, signed, divisor),
    "div.Tensor_mode-integers": partial(divide_and_round, integers, integers),
    **{f"{op}-shapes": pairs(list(PAIRS)) for op in ("maximum", "minimum")},
    **{f"{op}.Tensor-shapes": pairs(list(PAIRS), y=divisor) for op in ("remainder", "fmod")},
    "atan2-shapes": pairs(SAME_RANK),
    "pow.Tensor_Tensor-shapes": pairs(SAME_RANK, x=positive),
    **{
        f"bitwise_{op}.Tensor-shapes": pairs(SAME_RANK, Draw.booleans, Draw.booleans)
        for op in ("and", "or", "xor")
    },
    **{
        f"{op}.Tensor-shapes": pairs(["both_grow"], whole, whole)
        for op in ("eq", "ne", "ge", "gt", "le", "lt")
    },
    **{
        f"{op}.Tensor-integers": pairs(["same_shape", "both_grow"], integers, integers)
        for op in ("add", "sub", "mul", "div", "fmod", "remainder")
    },
    **{f"{op}-doubles": partial(in_doubles, aten.RECIPES[f"aten.{op}"]) for op in _FOR_FLOATS},
    **{f"{op}.Tensor-mixed": mixed for op in ("add", "sub", "mul", "div", "fmod", "remainder")},
    **{f"{op}-mixed": mixed for op in ("atan2", "maximum", "minimum")},
    "bmm-tall": lambda draw: [Case("uneven", (draw.floats(2, 5, 3), draw.floats(2, 3, 4)))],
    "cat-integers": concatenate,
    "clamp.Tensor-shapes": clamp,
    "mean.dim-axes": mean,
    "permute_copy-types": permute,
    "transpose_copy.int-types": transpose,
    "where.self-shapes": where,
}
_QUANTIZED: Recipes = {
    **{f"{name}.per_tensor-library": recipe for name, recipe in _convolutions()},
    **dict(_one_departure()),
    "add_asym8sxasym8s_asym8s.per_tensor-shapes": partial(quantized_add, torch.int8),
    "add_asym8uxasym8u_asym8u.per_tensor-shapes": partial(quantized_add, torch.uint8),
}

RECIPES: Recipes = {
    **{f"aten.{name}": recipe for name, recipe in _ATEN.items()},
    **{f"cadence.quantized_{name}": recipe for name, recipe in _QUANTIZED.items()},
}
