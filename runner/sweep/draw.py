"""Seeded inputs and quantisation parameters.

A kernel and its reference may round an inexact number differently, and neither is wrong. So the
scales here are exact in float32, and those that get inverted are powers of two. Both sides then
round the same number, and a case can demand equality.
"""

import math
import random
from collections.abc import Sequence
from typing import NamedTuple

import torch


class Quantized(NamedTuple):
    values: torch.Tensor
    zero_point: int

    @property
    def magnitude(self) -> float:
        """The root mean square, in steps from the zero point."""
        return float((self.values.double() - self.zero_point).square().mean().sqrt())


def span(dtype: torch.dtype) -> range:
    """The values to draw. Wide types stay so small that a sum of products is exact in float32."""
    limits = torch.iinfo(dtype)
    return range(max(limits.min, -1024), min(limits.max, 1023) + 1)


def power_of_two(near: float) -> float:
    return 2.0 ** round(math.log2(near))


class Draw(random.Random):
    """Draws with Python's generator, because torch's differs from one processor to another."""

    def floats(self, *shape: int, low: float = -3.0, high: float = 4.0) -> torch.Tensor:
        values = [self.uniform(low, high) for _ in range(math.prod(shape))]
        return torch.tensor(values, dtype=torch.float32).reshape(shape)

    def integers(self, dtype: torch.dtype, *shape: int, among: Sequence[int] = ()) -> torch.Tensor:
        values = self.choices(among or span(dtype), k=math.prod(shape))
        return torch.tensor(values, dtype=dtype).reshape(shape)

    def booleans(self, *shape: int) -> torch.Tensor:
        return self.integers(torch.bool, *shape, among=[False, True])

    def zero_point(self, dtype: torch.dtype) -> int:
        """Near the middle, so that values lie on both sides, but never 0."""
        values = span(dtype)
        return values[len(values) // 2] + self.choice([-1, 1]) * self.randint(5, 30)

    def quantized(self, dtype: torch.dtype, *shape: int) -> Quantized:
        return Quantized(self.integers(dtype, *shape), self.zero_point(dtype))

    def scale(self, near: float = 0.03) -> float:
        return power_of_two(near) * self.randrange(769, 1280, 2) / 1024

    def gain(self, magnitude: float, dtype: torch.dtype) -> float:
        """A factor that spreads numbers of this size over `dtype`, and saturates a few."""
        return self.scale(len(span(dtype)) / 5 / magnitude)


def fixed_point(gain: float) -> tuple[int, int]:
    """The `out_multiplier` and `out_shift` for a factor."""
    fraction, shift = math.frexp(gain)
    return round(fraction * 2**31), shift
