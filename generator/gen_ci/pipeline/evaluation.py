"""Works out an expression as GitHub would, as far as that takes no real run."""

import math
import operator
import re
from collections.abc import Callable, Mapping

from gen_ci.matrix import expressions
from gen_ci.matrix.expressions import Term

Scalar = str | float | bool | None

_COMPARISONS: dict[str, Callable[..., bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_SEARCHES = {"contains": str.__contains__, "startswith": str.startswith, "endswith": str.endswith}


def may_be(truth: bool, term: Term, github: Mapping[str, str]) -> bool:
    """Whether a condition can have this truth, whatever is not known of the run."""
    if term.kind == "!":
        return may_be(not truth, term.operands[0], github)
    if term.kind in ("&&", "||"):
        answers = (may_be(truth, operand, github) for operand in term.operands)
        return all(answers) if truth == (term.kind == "&&") else any(answers)
    try:
        return _is_true(evaluate(term, github)) == truth
    except (ValueError, IndexError):
        return True


def evaluate(term: Term, github: Mapping[str, str]) -> Scalar:
    """`github` is what is known of that context.

    Raises ValueError for anything else but operators, and functions that work on text.
    """
    match term:
        case Term("index", _, (Term("context", "github"), Term("literal", key))) if key in github:
            return github[key]
    values = [evaluate(operand, github) for operand in term.operands]
    match term.kind, term.value:
        case "literal", _:
            literal: Scalar = term.value
            return literal
        case "!", _:
            return not _is_true(values[0])
        case "&&" | "||", _:
            return values[1] if _is_true(values[0]) == (term.kind == "&&") else values[0]
        case comparison, _ if comparison in _COMPARISONS:
            are_texts = all(isinstance(value, str) for value in values)
            return _COMPARISONS[comparison](*map(_folded if are_texts else _number, values))
        case "call", "format":
            template, *arguments = map(as_text, values)
            fields = r"\{\{|\}\}|\{(\d+)\}"
            return re.sub(fields, lambda m: arguments[int(m[1])] if m[1] else m[0][0], template)
        case "call", name if name in _SEARCHES:
            return _SEARCHES[name](_folded(values[0]), _folded(values[1]))
    raise ValueError(term.kind)


def _is_true(value: Scalar) -> bool:
    return bool(value) and not (isinstance(value, float) and math.isnan(value))


def _number(value: Scalar) -> float:
    return expressions.number(value.strip() or "0") if isinstance(value, str) else float(value or 0)


def as_text(value: Scalar) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.15g}" if isinstance(value, float) else value or ""


def _folded(value: Scalar) -> str:
    return as_text(value).upper()  # GitHub compares texts without case
