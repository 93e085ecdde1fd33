"""Cases for torch's own operators, of which the DSP families have versions of their own."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import torch

from sweep.case import Case, Recipe, Recipes
from sweep.draw import Draw

SHAPE = 2, 3, 7
Operand = Callable[..., torch.Tensor]  # takes the Draw, then a shape

signed = Draw.floats
positive = partial(Draw.floats, low=0.3)


def whole(draw: Draw, *shape: int) -> torch.Tensor:
    """Floats from so few values that some are equal."""
    return draw.integers(torch.float32, *shape, among=range(-2, 3))


def unary(*rest: Any, x: Operand = signed, **keywords: Any) -> Recipe:
    return lambda draw: [Case("uneven", (x(draw, *SHAPE), *rest), keywords)]


def binary(x: Operand = signed, y: Operand = signed, **keywords: Any) -> Recipe:
    shapes = {"same_shape": SHAPE, "broadcast": (3, 1)}
    return lambda draw: [
        Case(name, (x(draw, *SHAPE), y(draw, *shape)), keywords) for name, shape in shapes.items()
    ]


def each(**rests: tuple[Any, ...]) -> Recipe:
    """A case for each name, with those arguments after the tensor."""
    return lambda draw: [Case(name, (draw.floats(*SHAPE), *rest)) for name, rest in rests.items()]


def one(arguments: Callable[[Draw], tuple[Any, ...]]) -> Recipe:
    return lambda draw: [Case("uneven", arguments(draw))]


def divide_and_round(draw: Draw) -> Iterator[Case]:
    for mode in "floor", "trunc":
        yield Case(mode, (signed(draw, *SHAPE), positive(draw, 3, 1)), {"rounding_mode": mode})


def concatenate(draw: Draw) -> Iterator[Case]:
    yield Case("middle", ([draw.floats(2, size, 5) for size in (3, 1, 4)], 1))
    yield Case("last", ([draw.floats(2, 3, size) for size in (5, 2)], 2))


def sparse(draw: Draw, *shape: int) -> torch.Tensor:
    return draw.integers(torch.bool, *shape, among=[False, False, False, True])


_GENERIC: Recipes = {
    "_softmax": each(last=(-1, False), middle=(1, False)),
    "_to_copy": unary(dtype=torch.int32),
    "add.Tensor": binary(alpha=3),
    "any.dim": unary(1, x=sparse),
    "bmm": one(lambda draw: (draw.floats(*SHAPE), draw.floats(2, 7, 5))),
    "cat": concatenate,
    "clone": unary(),
    "div.Tensor": binary(y=positive),
    "div.Tensor_mode": divide_and_round,
    "embedding": one(
        lambda draw: (draw.floats(7, 5), draw.integers(torch.int64, 2, 3, among=range(7)))
    ),
    "empty.memory_format": one(lambda draw: ((3, 0, 2),)),  # only its shape is defined
    "eq.Scalar": unary(1.0, x=whole),
    "exp": unary(),
    "expand_copy": one(lambda draw: (draw.floats(3, 1), SHAPE)),
    "full": one(lambda draw: (SHAPE, -1.75)),
    "gelu": lambda draw: [
        Case(kind, (draw.floats(*SHAPE),), {"approximate": kind}) for kind in ("none", "tanh")
    ],
    "hardtanh": unary(-0.5, 2.0),
    "logical_not": unary(x=Draw.booleans),
    "max_pool2d_with_indices": one(
        lambda draw: (draw.floats(2, 3, 7, 11), [3, 4], [2, 3], [1, 2], [2, 1])
    ),
    "mean.dim": each(last=([2], True), outer=([0, 1], False)),
    "mul.Scalar": unary(-1.75),
    "mul.Tensor": binary(),
    "native_group_norm": one(
        lambda draw: (draw.floats(2, 6, 5), draw.floats(6), draw.floats(6), 2, 6, 5, 3, 1e-2)
    ),
    "native_layer_norm": one(
        lambda draw: (draw.floats(*SHAPE), [7], draw.floats(7), draw.floats(7), 1e-2)
    ),
    "neg": unary(),
    "permute_copy": each(rotate=([2, 0, 1],), swap=([1, 0, 2],)),
    "rsqrt": unary(x=positive),
    "select_copy.int": unary(1, 2),
    "sigmoid": unary(),
    "slice_copy.Tensor": each(stepped=(2, 1, 6, 2), middle=(1, 1, 3)),
    "split_with_sizes_copy": each(
        first=([1, 1], 0), last=([2, 4, 1], 2), from_the_end=([1, 2], -2)
    ),
    "sub.Tensor": binary(alpha=3),
    "sum.dim_IntList": each(last=([2], True), outer=([0, 1], False)),
    "transpose_copy.int": unary(0, 2),
    "view_copy": unary([7, 6]),
    "where.self": one(lambda draw: (draw.booleans(*SHAPE), draw.floats(3, 1), draw.floats(*SHAPE))),
}


def _bytes(draw: Draw, *shape: int) -> torch.Tensor:
    return draw.integers(torch.uint8, *shape)


# Only the DSP families list these.
_DSP: Recipes = {
    "add.Scalar": unary(-1.75, 3),
    "atan2": binary(),
    **{f"bitwise_{op}.Scalar": unary(0x5A, x=_bytes) for op in ("and", "or", "xor")},
    **{f"bitwise_{op}.Tensor": binary(Draw.booleans, Draw.booleans) for op in ("and", "or", "xor")},
    "clamp": unary(-0.5, 2.0),
    "clamp.Tensor": one(lambda draw: (signed(draw, *SHAPE), -positive(draw, 7), positive(draw, 7))),
    **{f"{op}.Scalar": unary(1.0, x=whole) for op in ("ge", "gt", "le", "lt")},
    **{f"{op}.Tensor": binary(whole, whole) for op in ("eq", "ne", "ge", "gt", "le", "lt")},
    "fmod.Scalar": unary(1.25),
    "fmod.Tensor": binary(y=positive),
    "masked_fill.Scalar": one(lambda draw: (draw.floats(*SHAPE), draw.booleans(3, 7), -1.75)),
    "maximum": binary(),
    "minimum": binary(),
    "mm": one(lambda draw: (draw.floats(3, 7), draw.floats(7, 5))),
    "pow.Scalar": one(lambda draw: (1.75, draw.floats(*SHAPE))),
    "pow.Tensor_Scalar": unary(1.75, x=positive),
    "pow.Tensor_Tensor": binary(x=positive),
    "remainder.Tensor": binary(y=positive),
    "sqrt": unary(x=positive),
    "sub.Scalar": unary(-1.75, 3),
    "tanh": unary(),
}

RECIPES: Recipes = {f"aten.{name}": recipe for name, recipe in (_GENERIC | _DSP).items()}
