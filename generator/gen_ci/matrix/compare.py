"""The model of how a stage is compared with a base commit."""

from typing import Annotated

from pydantic import BeforeValidator

from gen_ci.matrix.values import Model, as_switch


class Compare(Model):
    """How much a change may add. `compare: true` sets no limit, and only reports."""

    size: str | None = None
    """The most that an image may grow, in bytes or per cent."""
    cycles: str | None = None
    """The most that a case or an operator may slow down, in cycles or per cent."""


CompareOrSwitch = Annotated[Compare | None, BeforeValidator(as_switch)]
