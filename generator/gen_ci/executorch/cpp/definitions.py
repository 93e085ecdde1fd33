"""Finds the functions that preprocessed code defines.

A function's head is the text before its body. Each head is parsed alone, so a construct that the
grammar lacks hides only that one function.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import tree_sitter_cpp
from tree_sitter import Language, Node, Parser

from gen_ci.executorch.cpp.macros import MAX_DEPTH, LimitError

MAX_HEAD_TOKENS = 500  # without its parameters

_PARSER = Parser(Language(tree_sitter_cpp.language()))
_ATTRIBUTES = ("__attribute__", "__declspec", "alignas")
_LIKELY_MACRO = re.compile(r"(?<!:: )\b(?:[A-Z][A-Z\d_]+|__\w+)\b(?! ::| \(\))")
_LEADS_TO_NAME = ("declarator", "function_definition", "template_declaration", "_specification")
_OBSTACLES = {
    "static": "static",
    "inline": "inline",
    "constexpr": "constexpr",
    "template": "a template",
    '"C"': 'extern "C"',
}


class Definition(NamedTuple):
    name: str  # with its namespaces
    obstacle: str | None  # why another source cannot call it


class UnparsedCode(NamedTuple):
    """Code that may stand for definitions, and cannot be read."""

    cause: str
    words: list[str]


class Contents(NamedTuple):
    definitions: list[Definition]
    unparsed: list[UnparsedCode]


class _Scope(NamedTuple):
    namespace: tuple[str, ...] = ()
    obstacle: str | None = None


def parse(code: list[str]) -> Contents:
    contents = Contents([], [])
    scopes = [_Scope()]
    head: list[str] = []
    stream = iter(code)
    for token in stream:
        if token == "(":
            _take_parentheses(head, _up_to_closing(stream, "(", ")"), contents)
        elif token not in (";", "{", "}"):
            head.append(token)
        else:
            if token == "{" and (scope := _scope_opened_by(head, scopes[-1])):
                scopes.append(scope)
            elif token == "{":
                _up_to_closing(stream, "{", "}")
                _take_head(head, scopes[-1], contents)
            elif token == "}" and len(scopes) > 1:
                scopes.pop()
            head = []
    return contents


def _up_to_closing(stream: Iterator[str], opening: str, closing: str) -> list[str]:
    inside, depth = [], 1
    for token in stream:
        depth += (token == opening) - (token == closing)
        if not depth:
            break
        inside.append(token)
    return inside


def _take_parentheses(head: list[str], inside: list[str], contents: Contents) -> None:
    """Drops parameters and calls of unknown macros, since either could mislead the parser."""
    if head and head[-1] in _ATTRIBUTES:
        head.pop()
    elif head and head[-1] == "decltype":
        head[-1] = "auto"
    elif head and head[-1].isupper():
        macro = head.pop()
        contents.unparsed.append(
            UnparsedCode(f"the checkout does not define {macro}", [macro, *inside])
        )
    else:
        head.append("()")


def _scope_opened_by(head: list[str], outer: _Scope) -> _Scope | None:
    if "namespace" in head:
        names = tuple(word for word in head[head.index("namespace") + 1 :] if word.isidentifier())
        if len(outer.namespace + names) > MAX_DEPTH:
            raise LimitError(f"its namespaces nest more than {MAX_DEPTH} levels deep")
        return _Scope(
            outer.namespace + names, outer.obstacle if names else "in an unnamed namespace"
        )
    if head[-2:-1] == ["extern"]:
        return outer._replace(obstacle='extern "C"') if head[-1] == '"C"' else outer
    return None


def _take_head(head: list[str], scope: _Scope, contents: Contents) -> None:
    if "()" not in head:
        return
    parts = _function_name(" ".join(head)) if len(head) <= MAX_HEAD_TOKENS else []
    obstacle = scope.obstacle or next(filter(None, map(_OBSTACLES.get, head)), None)
    if parts:
        contents.definitions.append(Definition(_qualify(scope.namespace, parts), obstacle))
    elif not obstacle:
        contents.unparsed.append(UnparsedCode("its definition cannot be parsed", head))


@cache
def _function_name(head: str) -> list[str]:
    # If the head does not parse, try again without the words that look like macros. They are
    # mostly attributes, which the toolchain's own headers define.
    roots = map(_parse_head, (head, _LIKELY_MACRO.sub("", head)))
    node = next((root for root in roots if not root.has_error), None)
    while node and node.type != "function_declarator":  # past the return type's & and *
        inner = [child for child in node.named_children if child.type.endswith(_LEADS_TO_NAME)]
        node = inner[-1] if inner else None
    name = node and node.child_by_field_name("declarator")
    return [part.strip() for part in name.text.decode().split("::")] if name and name.text else []


def _parse_head(head: str) -> Node:
    return _PARSER.parse(f"{head} {{}}".encode(errors="replace")).root_node


def _qualify(namespace: tuple[str, ...], parts: list[str]) -> str:
    """A qualified name may start again from an enclosing namespace, or from the top."""
    if len(parts) > 1 and parts[0] in ("", *namespace):
        namespace = namespace[: namespace.index(parts[0])] if parts[0] else ()
    return "::".join(filter(None, (*namespace, *parts)))
