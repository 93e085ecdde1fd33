"""Macro expansion by the rules of the C preprocessor, on the few tokens of an outline."""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from gen_ci.executorch.cpp.outline import tokens

MAX_TOKENS = 1_000_000  # handled for one source
MAX_DEPTH = 100  # of macros within macros, and of includes

# A token, and the macros that made it, which must not expand within it again.
_Marked = tuple[str, frozenset[str]]
_UNMARKED: frozenset[str] = frozenset()


class LimitError(Exception):
    """A source exceeds the limit on tokens or on nesting."""


class Macro(NamedTuple):
    parameters: tuple[str, ...] | None  # None for a macro without parentheses
    is_variadic: bool
    body: list[str]


@cache
def parse_definition(text: str) -> tuple[str, Macro]:
    """From the text after `#define`."""
    if not (match := re.match(r"(\w+)(?:\(([^)]*)\))?(.*)", text, re.DOTALL)):
        return "", Macro(None, False, [])
    name, listed, body = match.groups()
    if listed is None:
        return name, Macro(None, False, tokens(body))
    words = [word.replace("...", "").strip() or "__VA_ARGS__" for word in listed.split(",")]
    return name, Macro(tuple(words), "..." in listed, tokens(body))


class Expander:
    """The macros of one translation unit."""

    def __init__(self) -> None:
        self.macros: dict[str, Macro] = {}
        self._handled = 0

    def expand(self, code: list[str]) -> list[str]:
        self.count(len(code))
        if self.macros.keys().isdisjoint(code):
            return code
        return [token for token, _ in self._expand([(token, _UNMARKED) for token in code], 0)]

    def count(self, amount: int, depth: int = 0) -> None:
        self._handled += amount
        if self._handled > MAX_TOKENS:
            raise LimitError(f"it expands to more than {MAX_TOKENS:,} tokens outside of bodies")
        if depth > MAX_DEPTH:
            raise LimitError(f"its macros or includes nest more than {MAX_DEPTH} levels deep")

    def _expand(self, code: list[_Marked], depth: int) -> list[_Marked]:
        done: list[_Marked] = []
        pending = code[::-1]
        while pending:
            name, makers = token = pending.pop()
            macro = None if name in makers else self.macros.get(name)
            is_call = bool(pending) and pending[-1][0] == "("
            if macro is None or (macro.parameters is not None and not is_call):
                done.append(token)
                continue
            arguments: dict[str, list[_Marked]] = {}
            if macro.parameters is not None:
                arguments, closing_makers = self._take_arguments(pending, macro)
                makers &= closing_makers
            makers |= {name}
            self.count(1, max(depth, len(makers)))
            replacement = self._substitute(macro.body, arguments, depth + 1)
            pending += [(text, own | makers if own else makers) for text, own in replacement[::-1]]
        return done

    def _take_arguments(
        self, pending: list[_Marked], macro: Macro
    ) -> tuple[dict[str, list[_Marked]], frozenset[str]]:
        names = macro.parameters or ()
        values: list[list[_Marked]] = [[]]
        _, makers = pending.pop()
        nesting = 1
        while pending:
            text, makers = token = pending.pop()
            nesting += (text == "(") - (text == ")")
            if nesting == 0:
                break
            takes_the_rest = macro.is_variadic and len(values) == len(names)
            if text == "," and nesting == 1 and not takes_the_rest:
                values.append([])
            else:
                values[-1].append(token)
        self.count(sum(map(len, values)) + len(names))
        return {name: [] for name in names} | dict(zip(names, values, strict=False)), makers

    def _substitute(
        self, body: list[str], arguments: dict[str, list[_Marked]], depth: int
    ) -> list[_Marked]:
        result: list[_Marked] = []
        for before, text, after in _with_neighbours(body):
            if text in ("#", "##"):
                continue
            value = arguments.get(text, [(text, _UNMARKED)])
            if before == "#":
                value = [('""', _UNMARKED)]  # no definition depends on a string's text
            elif "##" in (before, after):
                value = value or [("", _UNMARKED)]
            elif text in arguments:
                value = self._expand(value, depth)
            if before == "##" and result and result[-1][0] != ",":
                pasted = result.pop()[0] + value[0][0]
                self.count(len(pasted))
                value = [(pasted, _UNMARKED), *value[1:]]
            self.count(len(value) + 1)
            result += value
        return [token for token in result if token[0]]


def _with_neighbours(body: list[str]) -> Iterable[tuple[str, str, str]]:
    return zip(["", *body], body, [*body[1:], ""], strict=False)
