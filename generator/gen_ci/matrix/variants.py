"""The model of a stage's axes."""

from typing import Annotated, Any

from pydantic import BeforeValidator

from gen_ci.matrix.values import (
    EnvName,
    EnvText,
    IgnorePattern,
    Model,
    OptionName,
    Words,
    as_words,
    matching,
)


class VariantValue(Model):
    """What one value of an axis sets, in its own stage and in those that inherit it."""

    cmake: dict[OptionName, str] = {}
    """CMake options, which override the stage's and the core's."""
    env: dict[EnvName, EnvText] = {}
    """Environment variables, which override the stage's."""
    ignore: Words[IgnorePattern] = []
    """Patterns to add, for its jobs, to the other `ignore` lists."""
    toolchain: str | None = None
    """Name of the toolchain, in place of the core's."""


def as_values(axis: Any) -> Any:
    """Let a list of names stand for values that set nothing."""
    names = as_words(axis)
    if isinstance(names, list) and all(isinstance(name, str) for name in names):
        return {str(name): {} for name in names}
    return axis


AxisName = Annotated[str, matching(r"[A-Za-z]\w*", "a letter, then letters, digits and _")]
ValueName = Annotated[str, matching(r"\w[\w.-]*", "a name of letters, digits and _ . -")]
Axis = Annotated[dict[ValueName, VariantValue], BeforeValidator(as_values)]
