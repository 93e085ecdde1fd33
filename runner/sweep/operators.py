"""Exports a recipe's cases as one bundle, in which each method calls the operator once."""

from typing import Any

import torch
from executorch.exir import EdgeCompileConfig, EdgeProgramManager, ExecutorchBackendConfig
from executorch.exir.passes import MemoryPlanningPass, OpReplacePass

from sweep.case import Case, Recipe, map_tensors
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
        arguments = map_tensors(for_kernel(self.case.arguments), lambda _: next(remaining))
        return self.operator(*arguments, **self.case.keywords or {})


def find_operator(recipe_name: str) -> Any:
    namespace, name, overload, *_ = *recipe_name.partition("-")[0].split("."), "default"
    return getattr(getattr(getattr(torch.ops, namespace), name), overload)


def example_of(operator: Any, case: Case) -> Example:
    tensors: list[torch.Tensor] = []
    map_tensors(for_kernel(case.arguments), tensors.append)
    expected = case.expected
    if expected is None:
        arguments = map_tensors(for_reference(case.arguments), torch.Tensor.contiguous)
        expected = operator(*arguments, **case.keywords or {})
    outputs = [expected] if isinstance(expected, torch.Tensor) else expected
    return Example(tuple(tensor.contiguous() for tensor in tensors), outputs)


def export_operator(name: str, recipe: Recipe, draw: Draw) -> bytes:
    operator = find_operator(name)
    programs, examples = {}, {}
    for case in recipe(draw):
        if case.name in examples:
            raise ValueError(f"two cases are called {case.name}")
        example = example_of(operator, case)
        examples[case.name] = [example]
        programs[case.name] = torch.export.export(_Call(operator, case), example.inputs)
    if not examples:
        raise ValueError("the recipe gives no case")

    # Not `to_edge`: it would replace or drop some of the operators, and it takes several times as
    # long as the rest. Of its passes, one call needs only that which picks the edge operator.
    edge = EdgeProgramManager(programs, compile_config=EdgeCompileConfig(_check_ir_validity=False))
    # Planned tensors share one buffer, in which a sanitizer would not see an overrun.
    apart = MemoryPlanningPass(alloc_graph_input=False, alloc_graph_output=False)
    config = ExecutorchBackendConfig(
        passes=[OpReplacePass()], memory_planning_pass=apart, remove_view_copy=False
    )
    return serialize(edge.to_executorch(config), examples)
