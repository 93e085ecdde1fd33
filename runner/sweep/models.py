"""Whole models, through the backend's quantiser, passes and memory planning."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from executorch.backends.cadence.aot import compiler
from executorch.backends.cadence.aot.quantizer.quantizer import CadenceDefaultQuantizer
from torch import nn

from sweep.draw import Draw
from sweep.serialize import Example, serialize

EXAMPLES = 3


class Model(NamedTuple):
    build: Callable[[], nn.Module]
    input_shape: tuple[int, ...]


class Scores(nn.Module):
    """The first half of attention: a product of two activations."""

    def __init__(self) -> None:
        super().__init__()
        self.query, self.key = nn.Linear(7, 6), nn.Linear(7, 6)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.matmul(self.query(x), self.key(x).transpose(1, 2))


MODELS = {
    "perceptron": Model(
        lambda: nn.Sequential(nn.Linear(11, 9), nn.ReLU(), nn.Linear(9, 5)), (3, 11)
    ),
    "image": Model(
        lambda: nn.Sequential(
            nn.Conv2d(3, 6, (3, 2), stride=(2, 1), padding=(1, 0)),
            nn.ReLU(),
            nn.Conv2d(6, 4, 3, padding=2, dilation=2, groups=2),
        ),
        (2, 3, 7, 6),
    ),
    "audio": Model(
        lambda: nn.Sequential(
            nn.Conv1d(4, 4, 5, stride=2, padding=2, groups=4), nn.ReLU(), nn.Conv1d(4, 7, 3)
        ),
        (2, 4, 19),
    ),
    "attention": Model(Scores, (2, 5, 7)),
}


def export_model(model: Model, draw: Draw) -> bytes:
    module = model.build().eval()
    for parameter in module.parameters():
        parameter.data = draw.floats(*parameter.shape, low=-0.5, high=0.5)
    inputs = [(draw.floats(*model.input_shape),) for _ in range(EXAMPLES)]

    quantizer = CadenceDefaultQuantizer()
    simulated = compiler.get_fake_quant_model(module, inputs[0], quantizer, inputs)
    _keep_output_quantized(simulated)
    # Torch computes these before any pass runs, so a pass that changes the result shows too.
    examples = [Example(each, [simulated(*each)]) for each in inputs]
    exported = torch.export.export(simulated, inputs[0], strict=True)
    fused = compiler.apply_pre_edge_transform_passes(exported, quantizer).module()
    program = compiler.export_to_executorch_gen_etrecord(fused, inputs[0])
    return serialize(program, {"forward": examples})


def _keep_output_quantized(module: torch.fx.GraphModule) -> None:
    """In floats, one step of rounding would need a tolerance that depends on the model."""
    [last] = module.graph.output_node().all_input_nodes
    if last.target != torch.ops.quantized_decomposed.dequantize_per_tensor.default:
        raise ValueError(f"the quantiser left {last.target} in floating point")
    last.replace_all_uses_with(last.args[0])
    module.graph.erase_node(last)
    module.recompile()
