"""Reduces a source to what decides its definitions: directives, and code outside of bodies."""

import re
from collections.abc import Iterator
from typing import NamedTuple

# A comment or literal that is never closed still matches, up to the end of the text or line.
# Otherwise the search would start again inside it, and take quadratic time.
_COMMENT_OR_LITERAL = re.compile(
    r"""//.*
      | /\*(?s:.*?)(?:\*/|\Z)
      | \#[ \t]*include[ \t]*"[^"\n]*"?
      | "(?<=R")(?P<end>[^\s()\\"]{0,16})\((?s:.*?)(?:\)(?P=end)"|\Z)
      | "(?:[^"\\\n]|\\.)*+"?
      | '(?<![0-9a-fA-F]')(?:[^'\\\n]|\\.)*+'?""",
    re.VERBOSE,
)
_DIRECTIVE = re.compile(r"\n[ \t]*+#[ \t]*(\w*)(.*)")
_TOKEN = re.compile(r'\w+|"[^"\n]*"|::|\#\#|\.\.\.|->|[-+*/%&|^<>=!]=|&&|\|\||<<|\[\[|\]\]|\S')


class Piece(NamedTuple):
    kind: str  # a directive's name, `default` for a #define in its own #ifndef, or `code`
    text: str


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(text)


def outline(source: str) -> list[Piece]:
    text = source.replace("\r\n", "\n").replace("\r", "\n").replace("\\\n", "")
    text = _COMMENT_OR_LITERAL.sub(_blank, text)
    return list(_without_bodies(_possible_branches(_pieces(text))))


def _blank(match: re.Match[str]) -> str:
    text = match[0]
    return " " if text[0] == "/" else text if text[0] == "#" or text in ('"C"', '"C++"') else '""'


def _pieces(text: str) -> Iterator[Piece]:
    first, *parts = _DIRECTIVE.split(f"\n{text}")
    yield Piece("code", first)
    guard = None
    for name, rest, code in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        is_default = name == "define" and tokens(rest)[:1] == [guard]
        guard = rest.strip() if name == "ifndef" else None
        yield Piece("default" if is_default else name, rest.strip())
        if code.strip():
            yield Piece("code", code)


class _Conditional:
    def __init__(self) -> None:
        self.start = 0  # of the current branch, among the pieces kept
        self.depth = 0  # of braces there
        self.is_dead = self.is_settled = self.has_opened = False


def _possible_branches(pieces: Iterator[Piece]) -> list[Piece]:
    """Only the real compiler knows its macros, so every branch stays that some build may take."""
    kept: list[Piece] = []
    open_conditionals: list[_Conditional] = []
    depth = 0
    for piece in pieces:
        if piece.kind in ("if", "ifdef", "ifndef"):
            open_conditionals.append(_Conditional())
        elif piece.kind.startswith(("el", "endif")) and open_conditionals:
            ended = open_conditionals[-1]
            # If two branches that each open or close a brace were both kept, it would count twice.
            if ended.is_dead or (depth != ended.depth and ended.has_opened):
                del kept[ended.start :]
                depth = ended.depth
            ended.has_opened |= depth != ended.depth
            if piece.kind == "endif":
                open_conditionals.pop()
                continue
        else:
            if piece.kind == "code":
                depth += piece.text.count("{") - piece.text.count("}")
            kept.append(piece)
            continue
        begun = open_conditionals[-1]
        begun.start, begun.depth = len(kept), depth
        begun.is_dead = begun.is_settled or piece.text in ("0", "false")
        begun.is_settled |= piece.text in ("1", "true")
    return kept


def _without_bodies(pieces: list[Piece]) -> Iterator[Piece]:
    """Empties every pair of braces, except those of namespaces and linkage blocks."""
    depth = 0
    opens_scope = False
    for piece in pieces:
        if piece.kind != "code":
            is_outer_include = piece.kind == "include" and not depth
            if is_outer_include or piece.kind in ("define", "default", "undef"):
                yield piece
            continue
        kept = []
        for part in re.split(r"([{}])", piece.text):
            if depth:
                depth += (part == "{") - (part == "}")
            elif part == "{" and not opens_scope:
                depth = 1
                kept.append(part)
            elif part.strip():
                head = part.rpartition(";")[2]
                opens_scope = bool(re.search(r'\bnamespace\b|extern\s*"[C+]+"\s*$', head))
            if not depth:
                kept.append(part)
        yield Piece("code", "".join(kept))
