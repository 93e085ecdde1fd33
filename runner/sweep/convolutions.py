"""Cases for the operators that slide a window: convolutions, pooling and im2row."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import torch

from sweep.case import EIGHT_BITS, Case, Recipes, float32, int32, label
from sweep.draw import Draw, Quantized, fixed_point


class Window(NamedTuple):
    """Heights, then widths. They differ, so that a kernel cannot take one for the other."""

    name: str
    image: Sequence[int]
    kernel: Sequence[int]
    stride: Sequence[int]
    padding: Sequence[int]
    dilation: Sequence[int]


# Kernels have one path for windows without padding or dilation, and another for the rest.
PLAIN = Window("plain", (7, 11), (3, 4), (2, 3), (0, 0), (1, 1))
PADDED = Window("padded", (5, 7), (3, 4), (1, 2), (1, 2), (1, 1))
DILATED = Window("dilated", (7, 11), (3, 4), (2, 3), (3, 4), (3, 2))
PLAIN_1D = Window("plain_1d", (13,), (4,), (1, 3), (0, 0), (1, 1))
DILATED_1D = Window("dilated_1d", (13,), (4,), (1, 2), (0, 4), (1, 3))
BATCHES = 2


def plainest(rank: int) -> Window:
    return Window("plain", (4, 5, 6)[-rank:], (2, 2, 3)[-rank:], [1] * rank, [0] * rank, [1] * rank)


def departures(plain: Window) -> Iterator[Window]:
    """Each has a stride, a padding or a dilation along just one axis."""
    rank = len(plain.image)
    for axis, side in enumerate("zyx"[-rank:]):
        ones = [int(each == axis) for each in range(rank)]
        twos = [each + 1 for each in ones]
        yield plain._replace(name=f"stride_{side}", stride=twos)
        yield plain._replace(name=f"padding_{side}", padding=ones)
        yield plain._replace(name=f"dilation_{side}", dilation=twos)


class Convolution(NamedTuple):
    window: Window
    dtype: torch.dtype
    weight_dtype: torch.dtype
    inputs: int = 6  # channels
    outputs: int = 10
    groups: int = 2
    weight_zero_point: int | None = None  # drawn, if none is given
    packed: bool = False  # depthwise weights as [height, width, outputs]
    batches: int = BATCHES

    @property
    def name(self) -> str:
        mixed = "" if self.dtype == self.weight_dtype else f"_{label(self.weight_dtype)}"
        return f"{self.window.name}_{label(self.dtype)}{mixed}_groups{self.groups}"


def convolve(
    shapes: Sequence[Convolution], draw: Draw, *, channels_last: bool, per_tensor: bool = True
) -> Iterator[Case]:
    for shape in shapes:
        window = shape.window
        image = draw.quantized(shape.dtype, shape.batches, shape.inputs, *window.image)
        depth = shape.inputs // shape.groups
        weight = Quantized(
            draw.integers(shape.weight_dtype, shape.outputs, depth, *window.kernel),
            _weight_zero_point(shape, draw),
        )
        size = math.sqrt(depth * math.prod(window.kernel)) * image.magnitude * weight.magnitude
        bias = draw.integers(torch.int32, shape.outputs, among=range(-int(size), int(size)))
        gain, out_scale = draw.gain(size, shape.dtype), 0.25
        multiplier, shift = fixed_point(gain)

        x, w = image.values, weight.values
        if channels_last:
            x = x.movedim(1, -1)
            w = w.squeeze(1).movedim(0, -1) if shape.packed else w.movedim(1, -1)
        whole, real = (int, float) if per_tensor else (int32, float32)
        sliding = [list(window.stride), list(window.padding), list(window.dilation), shape.groups]
        zero_points = image.zero_point, whole(weight.zero_point)
        output = real(gain * out_scale), out_scale, draw.zero_point(shape.dtype)
        arguments = x, w, bias, *sliding, *zero_points, *output, whole(multiplier), whole(shift)
        yield Case(shape.name, arguments)


def _weight_zero_point(shape: Convolution, draw: Draw) -> int:
    if shape.weight_zero_point is not None:
        return shape.weight_zero_point
    # One above 127 has a bundle of its own.
    return draw.randint(100, 123) if shape.weight_dtype == torch.uint8 else draw.randint(-30, -5)


def depthwise(window: Window, dtype: torch.dtype, packed: bool = False) -> Convolution:
    return Convolution(window, dtype, dtype, inputs=3, outputs=9, groups=3, packed=packed)


def _convolutions_2d(layout: str) -> Recipes:
    last = layout == "nhwc"
    recipe = partial(partial, convolve, channels_last=last)
    name = f"cadence.quantized_conv2d_{layout}"
    int8, uint8, int16 = torch.int8, torch.uint8, torch.int16
    general = [
        Convolution(PLAIN, int8, int8),
        Convolution(DILATED, uint8, uint8),
        Convolution(PADDED, int8, int8, inputs=3, outputs=5, groups=1),
        Convolution(DILATED_1D, int8, int8),
        Convolution(DILATED, int16, int8),
        depthwise(PLAIN, int8, packed=last),
    ]
    recipes: Recipes = {
        name: recipe(general[:2], per_tensor=False),
        f"{name}.per_tensor": recipe(general),
        f"{name}.per_tensor-high_zero_point": recipe(
            [Convolution(PLAIN, uint8, uint8, weight_zero_point=131)]
        ),
    }
    for dtype, types in (int8, "asym8sxsym8s_asym8s"), (uint8, "asym8uxsym8u_asym8u"):
        symmetric = 0 if dtype == int8 else None
        kinds = {
            "": [Convolution(window, dtype, dtype, groups=1) for window in (PLAIN, PADDED)],
            "_dilated": [Convolution(DILATED, dtype, dtype)],
            "_depthwise": [depthwise(window, dtype, last) for window in (PLAIN, DILATED)],
        }
        for kind, shapes in kinds.items():
            shapes = [shape._replace(weight_zero_point=symmetric) for shape in shapes]
            recipes[f"{name}{kind}_{types}.per_tensor"] = recipe(shapes)
    if last:
        windows = zip((PLAIN, DILATED, DILATED_1D), (uint8, int8, int8), strict=True)
        shapes = [depthwise(window, dtype, packed=True) for window, dtype in windows]
        recipes["cadence.quantized_conv2d_depthwise_nhwc"] = recipe(shapes)
    return recipes


def _convolutions_1d(layout: str) -> Recipes:
    recipe = partial(partial, convolve, channels_last=layout == "nlc")
    windows = [
        each._replace(stride=each.stride[1:], padding=each.padding[1:], dilation=each.dilation[1:])
        for each in (PLAIN_1D, DILATED_1D)
    ]
    pairs = list(zip(windows, EIGHT_BITS, strict=True))
    general = [Convolution(window, dtype, dtype) for window, dtype in pairs]
    general.append(Convolution(windows[1], torch.int8, torch.int8, groups=1))
    # The kernels also take each size as a height and a width.
    flat = Convolution(DILATED_1D._replace(name="two_sizes"), torch.int8, torch.int8)
    return {
        f"cadence.quantized_conv1d_{layout}": recipe([*general, flat], per_tensor=False),
        f"cadence.quantized_conv1d_{layout}.per_tensor": recipe(general),
        f"cadence.quantized_depthwise_conv1d_{layout}.per_tensor": recipe(
            [depthwise(window, dtype) for window, dtype in pairs]
        ),
    }


def max_pool(draw: Draw, *, channels_last: bool) -> Iterator[Case]:
    spread = Window("dilated", (11, 17), (4, 5), (3, 2), (2, 1), (2, 3))
    for window, dtype, ceil_mode in [
        (PLAIN, torch.uint8, False),
        (PADDED, torch.int8, False),
        (spread, torch.int8, False),
        (PLAIN._replace(name="ceil", image=(8, 12)), torch.int8, True),
    ]:
        x = draw.integers(dtype, BATCHES, 3, *window.image)
        sliding = map(list, (window.kernel, window.stride, window.padding, window.dilation))
        arguments = x.movedim(1, -1) if channels_last else x, *sliding, ceil_mode
        yield Case(f"{window.name}_{label(dtype)}", arguments)


def im2row(draw: Draw, *, per_tensor: bool) -> Iterator[Case]:
    # A larger stride could round away a small error in the output's size.
    dense = Window("dense", (5, 6), (3, 4), (1, 1), (3, 4), (3, 2))
    row = DILATED_1D._replace(kernel=(1, 4))
    for window, dtype, channels_last in [
        (DILATED, torch.int8, False),
        (DILATED, torch.uint8, True),
        (dense, torch.int8, True),
        (DILATED, torch.float32, False),
        (DILATED, torch.float32, True),
        (row, torch.float32, False),
        (row, torch.int8, True),
    ]:
        shape = BATCHES, 3, *window.image
        x = draw.floats(*shape) if dtype.is_floating_point else draw.integers(dtype, *shape)
        fill: Any = draw.randint(5, 100)
        if not per_tensor:
            fill = int32(fill, fill + 9) if channels_last else int32(fill)  # each batch's, or one
        sliding = map(list, (window.kernel, window.dilation, window.padding, window.stride))
        arguments = x.movedim(1, -1) if channels_last else x, *sliding, fill, channels_last
        yield Case(
            f"{window.name}_{label(dtype)}_{'last' if channels_last else 'first'}", arguments
        )


RECIPES: Recipes = {
    **_convolutions_2d("nchw"),
    **_convolutions_2d("nhwc"),
    **_convolutions_1d("ncl"),
    **_convolutions_1d("nlc"),
    "cadence.quantized_max_pool2d": partial(max_pool, channels_last=False),
    "cadence.quantized_max_pool2d_nchw": partial(max_pool, channels_last=False),
    "cadence.quantized_max_pool2d_nhwc": partial(max_pool, channels_last=True),
    "cadence.im2row": partial(im2row, per_tensor=False),
    "cadence.im2row.per_tensor": partial(im2row, per_tensor=True),
}
