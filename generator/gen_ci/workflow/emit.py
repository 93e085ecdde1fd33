"""Writes values as YAML that every parser reads back as the same text."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import yaml

# Stricter than YAML, because versions 1.1 and 1.2 disagree on what is a number or a boolean.
_PLAIN = re.compile(
    r"(?!(?:y|n|yes|no|on|off|true|false|null)$|\.(?:\d|_|inf$|nan$))"
    r"[a-z_./$](?:[!-9;-~]|:(?=[!-~])| (?=[ !\"$-~]))*(?<! )",
    re.IGNORECASE | re.ASCII,
)
_LITERAL = re.compile(r"[!-~][ -~]*(?:\n[ -~]*)*(?<=[!-~])\n?")
_PLAIN_IN_LIST = re.compile(r"[\w./*-]+", re.ASCII)
_INLINE_WIDTH = 80


class Commented(NamedTuple):
    """A text that is written with a comment after it."""

    value: str
    comment: str


@cache
def scalar(text: str) -> str:
    """The text on one line, quoted if YAML would otherwise read it as something else."""
    if _PLAIN.fullmatch(text):
        return text
    style = "'" if text.isprintable() else '"'
    options: dict[str, Any] = {"default_style": style, "allow_unicode": True, "width": 1 << 30}
    return str(yaml.dump(text, Dumper=yaml.CSafeDumper, **options)).rstrip("\n")


def comment(text: str) -> str:
    """The text on one line, so that none of it escapes from a comment."""
    return " ".join("".join(char if char.isprintable() else " " for char in text).split())


def block(value: Any, indent: int = 0) -> str:
    """A mapping or a list, as whole lines."""
    return "".join(_lines(value, " " * indent))


def _lines(collection: Any, margin: str) -> Iterator[str]:
    deeper = margin + "  "
    if isinstance(collection, dict):
        for key, value in collection.items():
            if (text := _inline(value, deeper)) is not None:
                yield f"{margin}{scalar(key)}:{text}\n"
            else:
                yield f"{margin}{scalar(key)}:\n"
                yield from _lines(value, deeper)
    else:
        for value in collection:
            if (text := _inline(value, deeper)) is not None:
                yield f"{margin}-{text}\n"
            else:
                yield f"{margin}- {''.join(_lines(value, deeper)).removeprefix(deeper)}"


def _inline(value: Any, margin: str) -> str | None:
    """What follows a key or a dash, or None for a value that needs lines of its own."""
    if isinstance(value, str):
        if "\n" not in value or " \n" in value or not _LITERAL.fullmatch(value):
            return f" {scalar(value)}"
        lines = "".join(f"\n{line and margin}{line}" for line in value.splitlines())
        return f" |{'' if value.endswith(chr(10)) else '-'}{lines}"
    if isinstance(value, dict):
        return None if value else " {}"
    if isinstance(value, Commented):
        return f" {scalar(value.value)} # {value.comment}"
    if isinstance(value, list | tuple):
        if all(isinstance(item, str) and _PLAIN_IN_LIST.fullmatch(item) for item in value):
            text = f" [{', '.join(map(scalar, value))}]"
            return text if len(text) <= _INLINE_WIDTH else None
        return None
    return "" if value is None else f" {str(value).lower()}"
