"""The model of how a stage is compared with a base commit."""

import re
from contextlib import suppress
from fractions import Fraction
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

from gen_ci.matrix.values import Model, as_switch, parse_bytes

_PER_CENT = re.compile(r"([0-9]{1,9}(?:\.[0-9]{1,9})?) ?%")
_COUNT = re.compile(r"[0-9][0-9_]{0,19}")


def allowed_growth(limit: str, before: int) -> Fraction:
    """How much `limit` lets a figure grow from `before`."""
    if match := _PER_CENT.fullmatch(limit):
        return Fraction(match[1]) * before / 100
    return Fraction(parse_bytes(limit))  # a count of cycles reads like a plain number of bytes


def _size_limit(text: str) -> str:
    with suppress(ValueError):
        allowed_growth(text, 0)
        return text
    raise ValueError(f"expected bytes or per cent, such as 512, 1KiB or 0.5%, not {text!r}")


def _cycles_limit(text: str) -> str:
    if _PER_CENT.fullmatch(text) or _COUNT.fullmatch(text):
        return text
    raise ValueError(f"expected a count or per cent, such as 1000 or 2%, not {text!r}")


class Compare(Model):
    """How much a change may add. `compare: true` sets no limit, and only reports."""

    size: Annotated[str, AfterValidator(_size_limit)] | None = None
    """The most that an image, or its use of one region, may grow: `512`, `1KiB` or `0.5%`."""
    cycles: Annotated[str, AfterValidator(_cycles_limit)] | None = None
    """The most that the count of a case, of an operator or of a profiled test may grow: `1000`
    or `2%`."""
    stack: Annotated[str, AfterValidator(_size_limit)] | None = None
    """The most that a profiled test's observed peak stack may grow: `64` or `5%`."""


CompareOrSwitch = Annotated[Compare | None, BeforeValidator(as_switch)]
