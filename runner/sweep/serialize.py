"""Writes a .bpte file with ExecuTorch's own code."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from executorch.devtools.bundled_program.config import MethodTestCase, MethodTestSuite
from executorch.devtools.bundled_program.core import BundledProgram
from executorch.devtools.bundled_program.serialize import (
    serialize_from_bundled_program_to_flatbuffer,
)
from executorch.exir import ExecutorchProgramManager


class Example(NamedTuple):
    inputs: tuple[torch.Tensor, ...]
    expected: Sequence[torch.Tensor]


def serialize(program: ExecutorchProgramManager, examples: dict[str, list[Example]]) -> bytes:
    """`examples` are by method."""
    suites = [MethodTestSuite(name, [*map(_test_case, each)]) for name, each in examples.items()]
    return serialize_from_bundled_program_to_flatbuffer(BundledProgram(program, suites))


def _test_case(example: Example) -> MethodTestCase:
    return MethodTestCase([*map(_alone, example.inputs)], [*map(_alone, example.expected)])


def _alone(tensor: torch.Tensor) -> torch.Tensor:
    """The writer takes a tensor's whole storage, which for a view holds other values too."""
    return tensor.detach().clone(memory_format=torch.contiguous_format)
