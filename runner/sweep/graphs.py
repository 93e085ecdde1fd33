"""Small models, each shaped so that some of the passes in backends/cadence/aot rewrite it.

Sizes differ from one dimension to the next, so that a pass cannot take one for another. Many
graphs also hold a near miss: a second user, or a step, for which the rewrite would be wrong.
"""

from collections.abc import Callable
from typing import Any

import torch
from executorch.backends.cadence.aot.pass_utils import CompileMode
from executorch.backends.cadence.aot.quantizer import quantizer as quantizers
from torch import nn
from torch.nn import functional

from sweep.models import Graph, Model

Tensor, Layer = torch.Tensor, nn.Module
CUBE = 3, 4, 5


def _chain(shape: tuple[int, ...], *layers: Layer, **settings: Any) -> Model:
    return Model(nn.Sequential(*layers), [shape], **settings)


def _between(step: Callable[[Tensor], Tensor], width: int, **settings: Any) -> Model:
    """A step between two int8 layers. It gets [3, 4, 6], and leaves `width` in the last place."""
    return _chain(CUBE, nn.Linear(5, 6), Graph(step), nn.Linear(width, 7), **settings)


def _floats(function: Callable[..., Any], *shapes: tuple[int, ...], **options: Any) -> Model:
    return Model(Graph(function), shapes or [CUBE], None, options)


def _scores(x: Tensor, query: Layer, key: Layer) -> Tensor:
    return torch.matmul(query(x), key(x).transpose(1, 2))


def _branches(x: Tensor, first: Layer, second: Layer) -> Any:
    return first(x[:, :2]), second(x[:, 1:].transpose(1, 2))


def _shared(x: Tensor, first: Layer, second: Layer, third: Layer) -> Any:
    y = first(x)
    return y, second(y), third(y.permute(2, 0, 1))


def _pooled_with_indices(x: Tensor) -> Any:
    return functional.max_pool2d_with_indices(x, (3, 2), (2, 1))[0]


def _slices(x: Tensor) -> Any:
    inner = x[:, :, 1:]
    return -inner[:, :, 1:-1], -x[:, :, ::2][:, :, 1:], -inner[:, :, ::2], -x[:, -3:99][:, :-1]


def _slices_of_cat(x: Tensor, y: Tensor) -> Any:
    both = torch.cat([x, y], 1)
    return -both[:, :4], -both[:, 4:], -both[:, 5:], -both[:, 3:5], -both[:, :4:2], -both[:2]


def _open_slices(x: Tensor, y: Tensor) -> Any:
    """Python's slices arrive with numbers for both ends. The operator also takes None."""
    both, cut = torch.cat([x, y], 1), torch.ops.aten.slice
    return -cut(both, 1, None, 3), -cut(both, 1, 5, None), -cut(cut(x, 2, None, 4), 2, 1, None)


def _permutes(x: Tensor) -> Any:
    turned = x.permute(1, 2, 0)
    undone = (-turned).permute(2, 0, 1)
    return undone, -turned.permute(1, 2, 0), -x.transpose(0, 1).transpose(-1, 1)


def _permutes_around(x: Tensor, y: Tensor) -> Any:
    def there(tensor: Tensor) -> Tensor:
        return tensor.permute(0, 2, 3, 1)

    added = there(x) + there(y)
    joined = torch.cat([there(x), there(y) * there(x)], 3)[:, 1:]
    return added.permute(0, 3, 1, 2), joined.permute(0, 3, 1, 2)


def _means(x: Tensor) -> Any:
    return (
        x.permute(2, 0, 1).mean(0),
        (-x.permute(1, 2, 0)).mean(1),
        x.permute(2, 1, 0).mean((0, -1), keepdim=True),
    )


def _views(x: Tensor) -> Any:
    squeezed = (x.squeeze(1) + 1.5).unsqueeze(1)
    return squeezed, -x.view(12, 5).view(6, 10), -x.select(1, 0), -x.transpose(0, 1), -x[:, 0, -1]


def _choices(x: Tensor, y: Tensor) -> Any:
    is_zero = x.to(torch.int32) == 0
    constants = torch.full(CUBE, 1.5), torch.full(CUBE, -2.0)
    return torch.where(is_zero.logical_not(), x, y), torch.where(is_zero, *constants)


def _constants(x: Tensor) -> Any:
    zeros = torch.zeros(CUBE)
    return -(x + zeros), x * zeros + x, x + torch.full((5, 4), 0.75).t(), torch.full_like(x, 2) - x


def _pads(x: Tensor) -> Any:
    outermost = 0, 0, 0, 0, 1, 2
    return (
        functional.pad(x, outermost, value=1.5),
        functional.pad(x.to(torch.int32), outermost, value=3),
        -functional.pad(x, (0, 0)),
    )


def _lifetimes(x: Tensor, y: Tensor) -> Any:
    """Tensors of several sizes, some of which must outlive many others."""
    early = x * y
    wide = torch.cat([early, -x, y], 2).sigmoid()
    narrow = wide.sum(2, keepdim=True)
    flat = (early - narrow).view(12, 5)
    return (flat * flat).view(CUBE) + early, wide * narrow


def _in_place(x: Tensor, y: Tensor) -> Any:
    """Along the first dimension, memory planning can join and cut tensors without a copy."""
    first, second, alone = -x, x * y, x + y
    both = torch.cat([first, second, x - y])
    twice = torch.cat([alone.view(12, 5), alone.view(12, 5)])
    return both[2:7].sigmoid(), both[4] * first, second + y, -twice


def _decomposed(x: Tensor) -> Any:
    """The signs of the singular vectors are arbitrary, and their product is not."""
    left, values, right = torch.linalg.svd(x)
    return values, torch.bmm(left * values.unsqueeze(1), right)


def _transferred(x: Tensor) -> Tensor:
    """Memory planning must put what the transfer waits for where the transfer writes."""
    return -torch.ops.cadence.idma_wait(torch.ops.cadence.idma_copy(-x))


def _layers(shape: tuple[int, ...], *layers: Layer) -> Model:
    return _chain(shape, *layers, quantizer=None)


_IMAGE, _SOUND = (2, 3, 7, 6), (2, 4, 13)

_QUANTIZED = {
    "perceptron": _chain((3, 11), nn.Linear(11, 9), nn.ReLU(), nn.Linear(9, 5)),
    "image": _chain(
        _IMAGE,
        nn.Conv2d(3, 6, (3, 2), stride=(2, 1), padding=(1, 0)),
        nn.ReLU(),
        nn.Conv2d(6, 4, 3, padding=2, dilation=2, groups=2),
    ),
    "audio": _chain(
        (2, 4, 19), nn.Conv1d(4, 4, 5, stride=2, padding=2, groups=4), nn.ReLU(), nn.Conv1d(4, 7, 3)
    ),
    "attention": Model(Graph(_scores, nn.Linear(7, 6), nn.Linear(7, 6)), [(2, 5, 7)]),
    "int8_vector": _chain((1, 11), nn.Linear(11, 9, bias=False), nn.Linear(9, 8)),
    "int8_bmm": Model(Graph(torch.bmm), [CUBE, (3, 5, 6)]),
    "int8_whole_window": _chain(_IMAGE, nn.Conv2d(3, 9, (7, 6))),
    "int8_pointwise": _chain(_SOUND, nn.Conv1d(4, 6, 1, bias=False), nn.Conv1d(6, 5, 13)),
    "int8_depthwise": _chain(_IMAGE, nn.Conv2d(3, 6, (3, 2), padding=(1, 0), groups=3)),
    "int8_one_channel": _chain((2, 1, 13), nn.Conv1d(1, 5, 3, stride=2)),
    "int8_max_pool": _chain(_IMAGE, nn.Conv2d(3, 4, 2), nn.MaxPool2d((3, 2), (2, 1), (1, 0))),
    "int8_max_pool_indices": _chain(_IMAGE, nn.Conv2d(3, 4, 2), Graph(_pooled_with_indices)),
    "int8_batch_norm": _chain(_SOUND, nn.Conv1d(4, 6, 3), nn.BatchNorm1d(6)),
    "int8_moved": _between(lambda x: x.permute(2, 0, 1)[1:5].reshape(6, 8), 8),
    "int8_scaled": _between(lambda x: x * 0.375, 6),
    "int8_branches": Model(Graph(_branches, nn.Linear(5, 6), nn.Linear(3, 7)), [CUBE]),
    "int8_shared": Model(Graph(_shared, nn.Linear(5, 6), nn.Linear(6, 7), nn.Linear(4, 2)), [CUBE]),
    "int8_residual": Model(
        Graph(lambda x, layer: layer(x) + x, nn.Linear(5, 5)),
        [CUBE],
        quantizers.CadenceWakeWordQuantizer,
    ),
    "int8_joined": Model(
        Graph(lambda x, y, layer: layer(torch.cat([x, y], 2)), nn.Linear(7, 6)),
        [CUBE, (3, 4, 2)],
        quantizers.CadenceWakeWordQuantizer,
    ),
    "int8_fused_relu": _chain(
        _IMAGE,
        nn.Conv2d(3, 4, (2, 3)),
        nn.ReLU(),
        quantizer=quantizers.CadenceFusedConvReluQuantizer,
    ),
    "int8_layer_norm": _chain(
        CUBE, nn.LayerNorm(5), quantizer=quantizers.CadenceWithLayerNormQuantizer
    ),
    "int8_typed_kernels": _between(torch.relu, 6, options={"mode": CompileMode.SIZE}),
    "int16_linear": _chain(
        CUBE, nn.Linear(5, 6), quantizer=quantizers.CadenceWith16BitLinearActivationsQuantizer
    ),
    "int16_image": _chain(
        _IMAGE,
        nn.Conv2d(3, 4, (2, 3)),
        quantizer=quantizers.CadenceWith16BitConvActivationsQuantizer,
    ),
    "int16_matmul": Model(
        Graph(torch.matmul),
        [CUBE, (3, 5, 6)],
        quantizers.CadenceWith16BitMatmulActivationsQuantizer,
    ),
    "int16_softmax": _chain(CUBE, nn.Softmax(-1), quantizer=quantizers.CadenceWithSoftmaxQuantizer),
    "int8_scaled_first": _between(lambda x: torch.full((1,), 0.375) * x, 6),
}

_FLOATS = {
    "slices": _floats(_slices),
    "slices_of_cat": _floats(_slices_of_cat, CUBE, (3, 2, 5)),
    "slices_open": _floats(_open_slices, CUBE, (3, 2, 5)),
    "splits": _floats(lambda x: [-part for part in (*x.split([1, 3, 1], -1), *x.chunk(2, 1))]),
    "permutes": _floats(_permutes),
    "permutes_around": _floats(_permutes_around, (2, *CUBE), (2, *CUBE)),
    "cat_of_permutes": _floats(
        lambda x, y: torch.cat([x.permute(1, 2, 0), y.permute(1, 2, 0)], -1), CUBE, (2, 4, 5)
    ),
    "means": _floats(_means),
    "views": _floats(_views, (3, 1, 4, 5)),
    "choices": _floats(_choices, CUBE, CUBE),
    "constants": _floats(_constants),
    "scalars": _floats(lambda x: (x**2, x**3, x * 1.5 - 0.25, x / 4 + 2)),
    "repeats": _floats(lambda x: (x.repeat(2, 1, 3), x.repeat(2, 1, 2, 1), -x.expand(CUBE))),
    "pads": _floats(_pads),
    "lifetimes": _floats(_lifetimes, CUBE, CUBE),
    "lifetimes_by_hierarchy": _floats(_lifetimes, CUBE, CUBE, mem_algo=1),
    "in_place": _floats(_in_place, CUBE, CUBE),
    "transfer": _floats(_transferred),
    "svd": _floats(_decomposed, (2, 3, 3)),
    "vector": _layers((1, 7), nn.Linear(7, 9)),
    "convolution": _layers(_IMAGE, nn.Conv2d(3, 4, (3, 2), (2, 1), (1, 0), bias=False)),
    "transposed": _layers(
        _SOUND,
        nn.ConvTranspose1d(4, 6, 3, stride=2, padding=1, groups=2),
        nn.ConvTranspose1d(6, 4, 2, groups=2, bias=False),
    ),
    "average_pools": _layers(
        (2, 3, 8, 6), nn.AvgPool2d((3, 2), (2, 1), (1, 0)), nn.AdaptiveAvgPool2d((2, 1))
    ),
}

MODELS = _QUANTIZED | {f"float_{name}": model for name, model in _FLOATS.items()}
