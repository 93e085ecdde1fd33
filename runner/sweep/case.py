"""What a bundle is made of."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import torch

from sweep.draw import Draw


class Case(NamedTuple):
    """One call of an operator. It becomes a method, whose inputs are the tensors in `arguments`."""

    name: str
    arguments: tuple[Any, ...]
    keywords: dict[str, Any] | None = None
    expected: torch.Tensor | None = None  # if the operator's reference cannot take these arguments


Recipe = Callable[[Draw], Iterable[Case]]

# Each recipe has the name of its operator, such as `cadence.im2row.per_tensor`. Cases that a kernel
# is known to get wrong are in a recipe of their own, `<operator>-<what>`, so that marking them as
# broken leaves the others on guard.
Recipes = dict[str, Recipe]

EIGHT_BITS = (torch.int8, torch.uint8)


def map_tensors(value: Any, function: Any) -> Any:
    if isinstance(value, list | tuple):
        return [map_tensors(item, function) for item in value]
    return function(value) if isinstance(value, torch.Tensor) else value


def label(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")


def int32(*values: int) -> torch.Tensor:
    return torch.tensor(values, dtype=torch.int32)


def float32(*values: float) -> torch.Tensor:
    return torch.tensor(values, dtype=torch.float32)
