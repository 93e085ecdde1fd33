"""Parses GitHub's `${{ }}` expressions, and refuses what GitHub would."""

import math
import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from gen_ci.findings import unknown

MAX_LENGTH = 21_000  # both are GitHub's limits
MAX_DEPTH = 50

# The fewest and the most arguments of each function, by its name in lower case.
FUNCTIONS = {
    "case": (3, 255),
    "contains": (2, 2),
    "endswith": (2, 2),
    "format": (1, 255),
    "fromjson": (1, 1),
    "join": (1, 2),
    "startswith": (2, 2),
    "tojson": (1, 1),
}
STATUS_FUNCTIONS = ("always", "cancelled", "failure", "success")
_FUNCTIONS_OF_SOME_KEYS = dict.fromkeys(STATUS_FUNCTIONS, (0, 0)) | {"hashfiles": (1, 255)}
CONTEXTS = ("github", "inputs", "vars", "needs", "strategy", "matrix")
CONTEXTS_OF_A_RUNNING_JOB = ("env", "secrets", "job", "runner", "steps")

# The second group is empty for an expression that is never closed.
EMBEDDED = re.compile(r"\$\{\{((?:'[^']*+'?|[^'])*?)(\}\}|\Z)")
# Strings match too, with no group, so that what they hold is not taken for an input.
INPUT = re.compile(
    r"""'[^']*'|(?<![\w.-])(?P<payload>github\.event\.)?inputs
    (?:\s*\.\s*(?P<name>[\w-]+)|\[\s*'(?P<quoted>[^']*)'\s*\])""",
    re.IGNORECASE | re.VERBOSE,
)

_TOKEN = re.compile(
    r"""[ \t\r\n]*+(
    '(?:[^']|'')*+' | [=!<>]= | && | \|\| | [()\[\],!<>*]
    | [-+.0-9][^\s()\[\],!<>=&|]*    # a number, unless it is the dot before a property
    | .[^\s()\[\],!<>=&|.]*)""",
    re.VERBOSE | re.DOTALL,
)
_NAME = re.compile(r"[A-Za-z_][\w-]*", re.ASCII)
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|[-+]?Infinity", re.ASCII)
_KEYWORDS = {"true": True, "false": False, "null": None, "NaN": math.nan, "Infinity": math.inf}
_BY_PRECEDENCE = (("||",), ("&&",), ("==", "!="), ("<", "<=", ">", ">="))


class Term(NamedTuple):
    kind: str  # an operator, `literal`, `context`, `call`, `index` or `*`
    value: Any = None  # a literal's value, or the name of a context or function in lower case
    operands: tuple["Term", ...] = ()


def number(text: str) -> float:
    """The number that GitHub reads in the text, or NaN."""
    if re.fullmatch(r"0x[0-9a-fA-F]{1,16}|0o[0-7]{1,22}", text):
        return float(int(text, 0))
    return float(text) if _NUMBER.fullmatch(text) else math.nan


def parse(expression: str, available: Collection[str]) -> Term:
    """`available` has the contexts and special functions of the key. Raises ValueError."""
    if len(expression) > MAX_LENGTH:
        raise ValueError(f"an expression is over GitHub's {MAX_LENGTH:,} characters")
    parser = _Parser(expression, available)
    tree = parser.expression(depth=0)
    parser.expect("")
    return tree


def _tokens(expression: str) -> Iterator[str]:
    position, last = 0, ""
    while match := _TOKEN.match(expression, position):
        follows_value = last in (")", "]", "*") or _NAME.fullmatch(last)
        last = "." if match[1][0] == "." and follows_value else match[1]
        position = match.start(1) + len(last)
        yield last


class _Parser:
    def __init__(self, expression: str, available: Collection[str]) -> None:
        self._pending = ["", *reversed(list(_tokens(expression)))]  # empty text marks the end
        self._available = available

    def expression(self, depth: int) -> Term:
        return self._binary(0, _deeper(depth))

    def expect(self, token: str) -> None:
        if not self._take(token):
            raise self._unexpected()

    def _take(self, *tokens: str) -> list[str]:
        return [self._pending.pop()] if self._pending[-1] in tokens else []

    def _binary(self, level: int, depth: int) -> Term:
        if level == len(_BY_PRECEDENCE):
            return self._unary(depth)
        term = self._binary(level + 1, depth)
        while taken := self._take(*_BY_PRECEDENCE[level]):
            right = self._binary(level + 1, _deeper(depth) if taken[0] in ("&&", "||") else depth)
            term = Term(taken[0], operands=(term, right))
        return term

    def _unary(self, depth: int) -> Term:
        if self._take("!"):
            return Term("!", operands=(self._unary(_deeper(depth)),))
        if literal := self._literal():
            return literal
        term = self._operand(depth)
        while taken := self._take(".", "["):
            depth = _deeper(depth)
            if self._take("*"):
                key = Term("*")
            else:
                key = (
                    Term("literal", self._name()) if taken == ["."] else self.expression(depth - 1)
                )
            if taken == ["["]:
                self.expect("]")
            term = Term("index", operands=(term, key))
        return term

    def _literal(self) -> Term | None:
        token = self._pending[-1]
        value: Any
        if token in _KEYWORDS:
            value = _KEYWORDS[token]
        elif re.fullmatch("'([^']|'')*+'", token):
            value = token[1:-1].replace("''", "'")
        elif math.isnan(value := number(token)):
            return None
        self._pending.pop()
        return Term("literal", value)

    def _operand(self, depth: int) -> Term:
        if self._take("("):
            term = self.expression(depth)
            self.expect(")")
            return term
        name = self._name()
        if self._take("("):
            return self._call(name, depth)
        self._require(name, "context", (*CONTEXTS, *CONTEXTS_OF_A_RUNNING_JOB))
        return Term("context", name.lower())

    def _call(self, name: str, depth: int) -> Term:
        known = FUNCTIONS | _FUNCTIONS_OF_SOME_KEYS
        if name.lower() not in FUNCTIONS:
            self._require(name, "function", known)
        arguments: list[Term] = []
        while not self._take(")"):
            if arguments:
                self.expect(",")
            arguments.append(self.expression(depth))
        fewest, most = known[name.lower()]
        count = len(arguments)
        if not fewest <= count <= most or (name.lower() == "case" and count % 2 == 0):
            raise ValueError(f"{name}() cannot take {count} argument{'s' * (count != 1)}")
        return Term("call", name.lower(), tuple(arguments))

    def _name(self) -> str:
        if not _NAME.fullmatch(self._pending[-1]):
            raise self._unexpected()
        return self._pending.pop()

    def _require(self, name: str, kind: str, known: Collection[str]) -> None:
        if name.lower() not in known:
            raise ValueError(unknown(kind, name, known))
        if name.lower() not in self._available:
            raise ValueError(f"GitHub does not give this key the {kind} {name!r}")

    def _unexpected(self) -> ValueError:
        if not (token := self._pending[-1]):
            return ValueError("the expression ends too soon")
        is_misquoted = token[0] in '"`\u2018\u201c'
        hint = "; text takes plain single quotes" if is_misquoted else ""
        return ValueError(f"unexpected {token[:40]!r} in the expression{hint}")


def _deeper(depth: int) -> int:
    if depth >= MAX_DEPTH:
        raise ValueError(f"the expression is nested more than GitHub's {MAX_DEPTH} levels deep")
    return depth + 1
