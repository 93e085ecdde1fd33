"""Loads the backend's Python references, and works around what is wrong with them."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import executorch.backends.cadence.aot.ops_registrations
import executorch.backends.cadence.aot.ref_implementations  # noqa: F401
import torch

# The generic list has its NCHW pooling kernel under a name that the backend does not declare, so no
# model can reach the kernel. Declaring the name here lets the sweep test it all the same.
if not hasattr(torch.ops.cadence, "quantized_max_pool2d"):
    _POOL = "Tensor input, int[] kernel, int[] stride, int[] padding, int[] dilation, bool ceil"
    _LIBRARY = torch.library.Library("cadence", "FRAGMENT")
    _LIBRARY.define(f"quantized_max_pool2d({_POOL}) -> Tensor")
    _LIBRARY.define(f"quantized_max_pool2d.out({_POOL}, *, Tensor(a!) out) -> Tensor(a!)")
    _LIBRARY.impl(
        "quantized_max_pool2d",
        lambda *arguments: torch.ops.cadence.quantized_max_pool2d_nchw(*arguments),
        "CompositeExplicitAutograd",
    )


def _like_first(x: torch.Tensor, *_: Any) -> torch.Tensor:
    return torch.empty_like(x)


def _like_transposed_convolution(*arguments: Any) -> Any:
    return torch.ops.cadence.transposed_convolution(*arguments[:8], *arguments[15:])


# The backend declares these and has kernels for them, but does not say what shape they return.
for _name, _shape in {
    "quantized_add_Scalar": _like_first,
    "quantized_mul": _like_first,
    "quantized_mul_Scalar": _like_first,
    "quantized_transposed_conv": _like_transposed_convolution,
}.items():
    with suppress(RuntimeError):  # it says so by now
        torch.library.register_fake(f"cadence::{_name}", _shape, allow_override=False)

# The quantiser writes a positive `out_multiplier` for a positive scale, and the kernels read it so:
# they negate it and divide by `1 << 31`, which is negative in C++. References that copy this
# formula into Python get the wrong sign. The bundle `*-reference_sign` shows the fault.
_HALF = 1 << 30
_ONE_HUNDRED = torch.tensor([100], dtype=torch.int8)
_HAS_WRONG_SIGN = bool(
    torch.ops.cadence.quantized_relu.per_tensor(_ONE_HUNDRED, 0, 0, _HALF, 0) < 0
)


class Multiplier(NamedTuple):
    """Marks the argument `out_multiplier` in a case."""

    value: Any


def for_kernel(arguments: Sequence[Any]) -> list[Any]:
    return [each.value if isinstance(each, Multiplier) else each for each in arguments]


def for_reference(arguments: Sequence[Any]) -> list[Any]:
    sign = -1 if _HAS_WRONG_SIGN else 1
    return [sign * each.value if isinstance(each, Multiplier) else each for each in arguments]
