"""Gives inputs their defaults where GitHub does not: in runs that are not manual, and here."""

import re
from collections.abc import Callable, Mapping

from gen_ci.matrix import expressions
from gen_ci.matrix.expressions import EMBEDDED, INPUT
from gen_ci.matrix.triggers import Input
from gen_ci.pipeline.evaluation import Scalar, as_text, evaluate


def quoted(text: str) -> str:
    """The text as a literal of an expression."""
    return "'" + text.replace("'", "''") + "'"


def with_defaults(text: str, inputs: Mapping[str, Input]) -> str:
    """The text for the workflow, in which an input that the event lacks has its default."""

    def fallback(use: str, default: Scalar) -> str:
        if default is True:  # `||` would also replace a false that someone chose
            return f"(toJSON({use}) != 'false')"
        if isinstance(default, float):  # and likewise a 0
            return f"fromJSON(format('{{0}}', {use}) || {quoted(as_text(default))})"
        return use if default == "" else f"({use} || {_literal(default)})"

    return _replace_inputs(text, inputs, fallback)


def at_defaults(text: str, inputs: Mapping[str, Input]) -> str:
    """The text with each input's default in its place."""
    return _replace_inputs(text, inputs, lambda _, default: _literal(default))


def value_by_default(text: str, inputs: Mapping[str, Input]) -> str | None:
    """What the text becomes with every input at its default. None if that takes a real run."""
    constant = at_defaults(text, inputs)
    try:
        return EMBEDDED.sub(lambda m: as_text(evaluate(expressions.parse(m[1], ()), {})), constant)
    except (ValueError, IndexError, RecursionError):
        return None


def _replace_inputs(
    text: str, inputs: Mapping[str, Input], replacement: Callable[[str, Scalar], str]
) -> str:
    by_name = {name.lower(): each for name, each in inputs.items()}

    def replace(use: re.Match[str]) -> str:
        if not (declared := by_name.get((use["name"] or use["quoted"] or "").lower())):
            return use[0]
        default = declared.value
        # The event's payload has every input as text.
        return replacement(use[0], as_text(default) if use["payload"] else default)

    return EMBEDDED.sub(lambda expression: INPUT.sub(replace, expression[0]), text)


def _literal(value: Scalar) -> str:
    return quoted(value) if isinstance(value, str) else as_text(value)
