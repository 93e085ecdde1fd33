"""Cases for the generic kernels that no kernel list holds. The runner registers them itself.

Where the backend has no Python reference, a case computes its expected output with torch.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import torch
from torch.nn import functional

from sweep import elementwise
from sweep.aten import SHAPE, each, one, unary
from sweep.case import EIGHT_BITS, Case, Recipe, Recipes, float32, int32, label
from sweep.convolutions import BATCHES, DILATED, PADDED, PLAIN, Window, departures, plainest
from sweep.draw import Draw, fixed_point

_EIGHTHS = range(-12, 16)


def _exact(draw: Draw, *shape: int) -> torch.Tensor:
    """Floats whose sums of products are exact, in whatever order they are added."""
    return draw.integers(torch.float32, *shape, among=_EIGHTHS) / 8


def _quantize(real: torch.Tensor, scale: float, zero_point: int, to: torch.dtype) -> torch.Tensor:
    limits = torch.iinfo(to)
    return ((real / scale).round() + zero_point).clamp(limits.min, limits.max).to(to)


def _with_rank(window: Window, rank: int) -> Window:
    """The same window over 1, 2 or 3 dimensions."""
    depths = 4, 2, 2, int(any(window.padding)), 1 + (max(window.dilation) > 1)
    sizes = ([depth, *sizes][-rank:] for depth, sizes in zip(depths, window[1:], strict=True))
    return Window(f"{window.name}_{rank}d", *sizes)


def convolve(rank: int, draw: Draw) -> Iterator[Case]:
    usual = [_with_rank(flat, rank) for flat in (PLAIN, PADDED, DILATED)]
    for window in *usual, *departures(plainest(rank)):
        groups = 1 if window.name.startswith("pad") else 2
        x = _exact(draw, BATCHES, 2 * groups, *window.image)
        weight = _exact(draw, 3 * groups, 2, *window.kernel)
        sliding = window.stride, window.padding, window.dilation, groups
        yield Case(window.name, (x, weight, _exact(draw, len(weight)), *sliding))


_SPREADS = [
    Window("strided", (3, 4), (3, 2), (2, 3), (0, 0), (1, 1)),
    Window("dilated", (4, 5), (2, 3), (3, 2), (1, 2), (2, 3)),
]


def _transposed_windows(
    ranks: Sequence[int], are_square: bool
) -> Iterator[tuple[str, Window, bool]]:
    """With channels last, the backend takes the output's size from the wrong dimensions of the
    weights. That does no harm if the kernel's sizes equal the number of input channels."""
    for flat in _SPREADS:
        for rank in ranks:
            window = _with_rank(flat, rank)
            yield f"{window.name}_first", window, False
            last = window._replace(kernel=[3] * rank) if are_square else window
            yield f"{window.name}_last", last, True


def convolve_transposed(
    draw: Draw, *, is_quantized: bool, are_square: bool = True
) -> Iterator[Case]:
    """The kernel takes torch's weights flipped, and with the output channels first."""
    ranks, dtype = [2] if is_quantized else [1, 2], torch.uint8  # all that the kernels take
    for name, window, channels_last in _transposed_windows(ranks, are_square):
        rank = len(window.image)
        shapes = (BATCHES, 3, *window.image), (3, 4, *window.kernel)
        extra = [1] * rank
        convolution = getattr(functional, f"conv_transpose{rank}d")
        options = window.stride, window.padding, extra, 1, window.dilation
        parameters: tuple[Any, ...] = ()
        if is_quantized:
            (x, x_zero), (weight, weight_zero) = (draw.quantized(dtype, *shape) for shape in shapes)
            bias = draw.integers(torch.int32, 4, among=range(-5000, 5000))
            centred = x.float() - x_zero, weight.float() - weight_zero, bias.float()
            sums = convolution(*centred, *options)
            gain, zero_point = draw.gain(float(sums.std()), dtype), draw.zero_point(dtype)
            expected = _quantize(sums * gain, 1, zero_point, dtype)
            output = float32(gain / 4), 0.25, zero_point, *map(int32, fixed_point(gain))
            parameters = x_zero, int32(weight_zero), *output
        else:
            x, weight, bias = (_exact(draw, *shape) for shape in (*shapes, (4,)))
            expected = convolution(x, weight, bias, *options)
        weight = weight.flip(list(range(-rank, 0))).transpose(0, 1)
        if channels_last:
            x, weight, expected = (tensor.movedim(1, -1) for tensor in (x, weight, expected))
        sliding = window.stride, window.padding, window.dilation, extra, 1
        arguments = x, weight, bias, *sliding, *parameters, channels_last
        yield Case(name, arguments, expected=expected)


def transposed_im2row(draw: Draw) -> Iterator[Case]:
    row = Window("row", (5,), (1, 3), (1, 2), (0, 1), (1, 2))
    for window in *_SPREADS, row:
        for dtype, channels_last in (torch.float32, False), (torch.uint8, True):
            shape = BATCHES, 3, *window.image
            x = draw.floats(*shape) if dtype.is_floating_point else draw.integers(dtype, *shape)
            fill = int32(7, 19) if channels_last else int32(0)  # each batch's, or one
            extra = (0, 1) if window is row else (1, 1)
            sliding = window.kernel, window.dilation, window.padding, window.stride, extra
            x = x.movedim(1, -1) if channels_last else x
            arguments = x, *sliding, fill, channels_last
            # With a fill for each batch, the reference returns int32.
            expected = torch.ops.cadence.transposed_im2row(*arguments).to(dtype)
            yield Case(f"{window.name}_{label(dtype)}", arguments, expected=expected)


def average_pool(draw: Draw) -> Iterator[Case]:
    """The kernel also takes uint8, but the backend refuses to export that."""
    for name, window, counts_padding, divisor in [
        ("plain", PLAIN, True, None),
        ("padding_counts", PADDED, True, None),
        ("padding_ignored", PADDED, False, None),
        ("divisor", PADDED, False, 5),
    ]:
        x = draw.floats(BATCHES, 3, *window.image)
        sliding = window.kernel, window.stride, window.padding
        arguments = x, *sliding, False, counts_padding, divisor
        yield Case(name, arguments, expected=functional.avg_pool2d(*arguments))


def as_referenced(recipe: Recipe, draw: Draw) -> Iterator[Case]:
    """The same cases, held against the backend's reference in place of torch."""
    for case in recipe(draw):
        yield case._replace(expected=None)


def fully_connected(draw: Draw) -> Iterator[Case]:
    for name, bias in ("bias", _exact(draw, 11)), ("no_bias", None):
        yield Case(name, (_exact(draw, 1, 7), _exact(draw, 11, 7), bias))


def rope(draw: Draw, *, in_halves: bool) -> Iterator[Case]:
    for dtype in None, torch.int32, torch.int64:
        x, sine, cosine = _exact(draw, 1, 5, 3, 8), _exact(draw, 5, 4), _exact(draw, 5, 4)
        order = torch.tensor([3, 0, 4, 1, 1], dtype=dtype) if dtype else None
        angles = torch.complex(cosine, sine)[slice(None) if order is None else order]
        pairs = x.chunk(2, -1) if in_halves else (x[..., ::2], x[..., 1::2])
        turned = torch.complex(*pairs) * angles.unsqueeze(1)
        expected = torch.stack([turned.real, turned.imag], -2 if in_halves else -1).view(x.shape)
        yield Case(label(dtype) if dtype else "in_order", (x, sine, cosine, order), None, expected)


def embedding(draw: Draw) -> Iterator[Case]:
    for dtype, groups in (torch.int8, ()), (torch.uint8, (3,)):
        weight, scales = draw.integers(dtype, 7, 6), _exact(draw, 7, *groups)
        zero_points = draw.integers(dtype, 7, *groups) if groups else None
        indices = draw.integers(torch.int64, 5, among=range(7))
        yield Case(label(dtype), (weight, scales, zero_points, indices, False))


def softmax(draw: Draw, *, per_tensor: bool) -> Iterator[Case]:
    """With a causal mask, each row sees one more position than the row before it."""
    for dtype, first in (torch.int8, None), (torch.uint8, 1), (torch.int16, 2):
        rows, width = 6, 7
        is_hidden = torch.ones(rows, width).triu(width if first is None else first + 1).bool()
        scale, out_scale = draw.scale(0.004 if dtype == torch.int16 else 0.02), 2**-7
        is_near_tie = True
        while is_near_tie:  # the exponential is inexact, so a tie could round either way
            x = draw.quantized(dtype, rows, width)
            real = (x.values.float() - x.zero_point) * scale
            shares = real.masked_fill(is_hidden, -math.inf).softmax(-1)
            is_near_tie = bool(((shares / out_scale % 1 - 0.5).abs() < 0.002).any())
        zero_point = draw.zero_point(dtype)
        given: list[Any] = [scale, x.zero_point, out_scale, zero_point]
        if not per_tensor:
            given = [torch.tensor([number]) for number in given]
        position = torch.tensor([first or 0], dtype=torch.int16 if first == 1 else torch.int64)
        arguments = x.values, int32(0), -1, int(first is not None), position, *given
        yield Case(label(dtype), arguments, None, _quantize(shares, out_scale, zero_point, dtype))


def pack_mask(draw: Draw) -> Iterator[Case]:
    yield Case("bool", (draw.booleans(5, 24), 0.0))
    yield Case("float32", (draw.integers(torch.float32, 5, 24, among=range(-2, 4)), 1.0))


def binary(
    combine: Callable[[Any, Any], torch.Tensor], draw: Draw, *, with_scalar: bool
) -> Iterator[Case]:
    """These take their scales and zero points as tensors."""
    for case in elementwise.binary(EIGHT_BITS, 2**-3, draw):
        x, x_scale, x_zero, y, y_scale, y_zero, out_scale, zero_point = case.arguments
        other = (-1.75,) if with_scalar else (y, float32(y_scale), int32(y_zero))
        right = -1.75 if with_scalar else (y.float() - y_zero) * y_scale
        real = combine((x.float() - x_zero) * x_scale, right)
        arguments = x, float32(x_scale), int32(x_zero), *other, out_scale, zero_point
        yield Case(case.name, arguments, None, _quantize(real, out_scale, zero_point, x.dtype))


RECIPES: Recipes = {
    **{f"cadence.conv{rank}d": partial(convolve, rank) for rank in (1, 2, 3)},
    "cadence.transposed_convolution": partial(convolve_transposed, is_quantized=False),
    "cadence.transposed_convolution-uneven_last": partial(
        convolve_transposed, is_quantized=False, are_square=False
    ),
    "cadence.quantized_transposed_conv": partial(convolve_transposed, is_quantized=True),
    "cadence.transposed_im2row": transposed_im2row,
    "cadence.avg_pool2d": average_pool,
    "cadence.avg_pool2d-reference_default": partial(as_referenced, average_pool),
    "cadence.fully_connected": fully_connected,
    "cadence.rope": partial(as_referenced, partial(rope, in_halves=False)),
    "cadence.rope_rotate_stacked_halves": partial(rope, in_halves=True),
    "cadence.rope_rotate_stacked_halves-reference_order": partial(
        as_referenced, partial(rope, in_halves=True)
    ),
    "cadence.quantized_embedding_byte": embedding,
    "cadence.quantized_softmax": partial(softmax, per_tensor=False),
    "cadence.quantized_softmax.per_tensor": partial(softmax, per_tensor=True),
    "cadence._softmax_f32_f32": each(last=(-1, False), middle=(1, False), first=(0, False)),
    "cadence.sdpa_bitwise_mask_gen": pack_mask,
    "cadence.where_Scalar": one(lambda draw: (draw.booleans(*SHAPE), 1.5, -0.25)),
    "cadence.idma_copy": unary(),
    **{
        f"cadence.quantized_{combine.__name__}{suffix}": partial(
            binary, combine, with_scalar=bool(suffix)
        )
        for combine in (torch.add, torch.mul)
        for suffix in ("", "_Scalar")
    },
}
