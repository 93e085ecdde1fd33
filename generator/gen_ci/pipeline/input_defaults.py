"""Gives inputs their defaults where GitHub does not: in runs that are not manual, and here."""

import math
import operator
import re
from collections.abc import Callable, Mapping

from gen_ci.matrix import expressions
from gen_ci.matrix.expressions import EMBEDDED, INPUT, Term
from gen_ci.matrix.triggers import Input

_Scalar = str | float | bool | None

_COMPARISONS: dict[str, Callable[..., bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_SEARCHES = {"contains": str.__contains__, "startswith": str.startswith, "endswith": str.endswith}


def quoted(text: str) -> str:
    """The text as a literal of an expression."""
    return "'" + text.replace("'", "''") + "'"


def with_defaults(text: str, inputs: Mapping[str, Input]) -> str:
    """The text for the workflow, in which an input that the event lacks has its default."""

    def fallback(use: str, default: _Scalar) -> str:
        if default is True:  # `||` would also replace a false that someone chose
            return f"(toJSON({use}) != 'false')"
        if isinstance(default, float):  # and likewise a 0
            return f"fromJSON(format('{{0}}', {use}) || {quoted(_text(default))})"
        return use if default == "" else f"({use} || {_literal(default)})"

    return _replace_inputs(text, inputs, fallback)


def value_by_default(text: str, inputs: Mapping[str, Input]) -> str | None:
    """What the text becomes with every input at its default. None if that takes a real run."""
    constant = _replace_inputs(text, inputs, lambda _, default: _literal(default))
    try:
        return EMBEDDED.sub(lambda m: _text(_evaluate(expressions.parse(m[1], ()))), constant)
    except (ValueError, IndexError, RecursionError):
        return None


def _replace_inputs(
    text: str, inputs: Mapping[str, Input], replacement: Callable[[str, _Scalar], str]
) -> str:
    by_name = {name.lower(): each for name, each in inputs.items()}

    def replace(use: re.Match[str]) -> str:
        if not (declared := by_name.get((use["name"] or use["quoted"] or "").lower())):
            return use[0]
        default = declared.value
        # The event's payload has every input as text.
        return replacement(use[0], _text(default) if use["payload"] else default)

    return EMBEDDED.sub(lambda expression: INPUT.sub(replace, expression[0]), text)


def _evaluate(term: Term) -> _Scalar:
    """Raises ValueError for anything but operators, and functions that work on text."""
    values = [_evaluate(operand) for operand in term.operands]
    match term.kind, term.value:
        case "literal", _:
            literal: _Scalar = term.value
            return literal
        case "!", _:
            return not _is_true(values[0])
        case "&&" | "||", _:
            return values[1] if _is_true(values[0]) == (term.kind == "&&") else values[0]
        case comparison, _ if comparison in _COMPARISONS:
            are_texts = all(isinstance(value, str) for value in values)
            return _COMPARISONS[comparison](*map(_folded if are_texts else _number, values))
        case "call", "format":
            template, *arguments = map(_text, values)
            fields = r"\{\{|\}\}|\{(\d+)\}"
            return re.sub(fields, lambda m: arguments[int(m[1])] if m[1] else m[0][0], template)
        case "call", name if name in _SEARCHES:
            return _SEARCHES[name](_folded(values[0]), _folded(values[1]))
    raise ValueError(term.kind)


def _is_true(value: _Scalar) -> bool:
    return bool(value) and not (isinstance(value, float) and math.isnan(value))


def _number(value: _Scalar) -> float:
    return expressions.number(value.strip() or "0") if isinstance(value, str) else float(value or 0)


def _text(value: _Scalar) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.15g}" if isinstance(value, float) else value or ""


def _folded(value: _Scalar) -> str:
    return _text(value).upper()  # GitHub compares texts without case


def _literal(value: _Scalar) -> str:
    return quoted(value) if isinstance(value, str) else _text(value)
