"""Exports a recipe's cases as one bundle, in which each method calls the operator once."""

from typing import Any

import torch
from executorch.exir import EdgeCompileConfig, ExecutorchBackendConfig, to_edge
from executorch.exir.passes import MemoryPlanningPass

from sweep.case import Case, Recipe
from sweep.draw import Draw
from sweep.references import for_kernel, for_reference
from sweep.serialize import Example, serialize


class _Call(torch.nn.Module):
    """Calls the operator with a case's arguments, taking its tensors from the method's inputs."""

    def __init__(self, operator: Any, case: Case) -> None:
        super().__init__()
        self.operator, self.case = operator, case

    def forward(self, *inputs: torch.Tensor) -> Any:
        remaining = iter(inputs)
        arguments = _map_tensors(for_kernel(self.case.arguments), lambda _: next(remaining))
        return self.operator(*arguments, **self.case.keywords or {})


def _map_tensors(value: Any, function: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_map_tensors(item, function) for item in value]
    return function(value) if isinstance(value, torch.Tensor) else value


def find_operator(recipe_name: str) -> Any:
    namespace, name, overload, *_ = *recipe_name.partition("-")[0].split("."), "default"
    return getattr(getattr(getattr(torch.ops, namespace), name), overload)


def example_of(operator: Any, case: Case) -> Example:
    tensors: list[torch.Tensor] = []
    _map_tensors(for_kernel(case.arguments), tensors.append)
    expected = case.expected
    if expected is None:
        arguments = _map_tensors(for_reference(case.arguments), torch.Tensor.contiguous)
        expected = operator(*arguments, **case.keywords or {})
    outputs = [expected] if isinstance(expected, torch.Tensor) else expected
    return Example(tuple(tensor.contiguous() for tensor in tensors), outputs)


def export_operator(name: str, recipe: Recipe, draw: Draw) -> bytes:
    operator = find_operator(name)
    programs, examples = {}, {}
    for case in recipe(draw):
        example = example_of(operator, case)
        examples[case.name] = [example]
        programs[case.name] = torch.export.export(_Call(operator, case), example.inputs)

    # These settings keep the operator as it is, where a model's export would replace or drop it.
    kept = [operator] if name.startswith("aten.") else []
    settings = EdgeCompileConfig(_check_ir_validity=False, _skip_dim_order=True, preserve_ops=kept)
    edge = to_edge(programs, compile_config=settings)
    # Planned tensors share one buffer, in which a sanitizer would not see an overrun.
    apart = MemoryPlanningPass(alloc_graph_input=False, alloc_graph_output=False)
    config = ExecutorchBackendConfig(memory_planning_pass=apart, remove_view_copy=False)
    return serialize(edge.to_executorch(config), examples)
