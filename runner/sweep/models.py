"""Exports a whole model, through the backend's quantiser, passes and memory planning."""

import copy
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from executorch.backends.cadence.aot import compiler
from executorch.backends.cadence.aot.quantizer.quantizer import CadenceDefaultQuantizer
from torch import nn

from sweep.draw import Draw
from sweep.serialize import Example, serialize

EXAMPLES = 3


class Model(NamedTuple):
    """The export draws the module's parameters, and its float inputs."""

    module: nn.Module
    shapes: Sequence[Sequence[int]]  # of its inputs
    quantizer: Callable[[], Any] | None = CadenceDefaultQuantizer  # None keeps it in floats
    options: dict[str, Any] | None = None  # for `export_to_executorch_gen_etrecord`


class Graph(nn.Module):
    """A function of the inputs, and then of the layers, as a module."""

    def __init__(self, function: Callable[..., Any], *layers: nn.Module) -> None:
        super().__init__()
        self.function, self.layers = function, nn.ModuleList(layers)

    def forward(self, *inputs: torch.Tensor) -> Any:
        return self.function(*inputs, *self.layers)


def export_model(model: Model, draw: Draw) -> bytes:
    module = copy.deepcopy(model.module).eval()
    for parameter in module.parameters():
        parameter.data = draw.floats(*parameter.shape, low=-0.5, high=0.5)
    for statistic in filter(torch.is_floating_point, module.buffers()):
        statistic.copy_(draw.floats(*statistic.shape, low=0.5, high=1.5))
    inputs = [tuple(draw.floats(*shape) for shape in model.shapes) for _ in range(EXAMPLES)]

    if quantizer := model.quantizer and model.quantizer():
        module = compiler.get_fake_quant_model(module, inputs[0], quantizer, inputs)
        _keep_outputs_quantized(module)
    # Torch computes these before any pass runs, so a pass that changes the result shows too.
    examples = [Example(each, _as_list(module(*each))) for each in inputs]
    if quantizer:
        exported = torch.export.export(module, inputs[0], strict=True)
        module = compiler.apply_pre_edge_transform_passes(exported, quantizer).module()

    # Each export quadruples this list of the backend's, until memory runs out.
    preserved = list(compiler.TO_EDGE_PRESERVE_OPS)
    try:
        options = model.options or {}
        program = compiler.export_to_executorch_gen_etrecord(module, inputs[0], **options)
    finally:
        compiler.TO_EDGE_PRESERVE_OPS[:] = preserved
    return serialize(program, {"forward": examples})


def _as_list(outputs: torch.Tensor | Sequence[torch.Tensor]) -> list[torch.Tensor]:
    return [outputs] if isinstance(outputs, torch.Tensor) else list(outputs)


def _keep_outputs_quantized(module: torch.fx.GraphModule) -> None:
    """In floats, one step of rounding would need a tolerance that depends on the model."""
    output = module.graph.output_node()
    for last in output.all_input_nodes:
        if last.target != torch.ops.quantized_decomposed.dequantize_per_tensor.default:
            raise ValueError(f"the quantiser left {last.target} in floating point")
        output.replace_input_with(last, last.all_input_nodes[0])
    module.graph.eliminate_dead_code()
    module.recompile()
