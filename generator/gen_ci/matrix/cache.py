"""The model of what a stage keeps from one run of the workflow to the next."""

from typing import Annotated

from pydantic import BeforeValidator

from gen_ci.matrix.values import Line, Model, OneOrMore, as_switch


class Cache(Model):
    """What the workflow keeps for a stage's next run. `cache: false` keeps nothing."""

    ccache: bool = True
    """Whether a CMake build uses ccache, if the machine has it."""
    folders: OneOrMore[Line] = []
    """Further folders to keep, such as `~/.cache/pip`."""
    public: bool = False
    """Let licensed jobs save their cache too, through the leak guard. Forks can read it."""


CacheOrSwitch = Annotated[Cache | None, BeforeValidator(as_switch)]
