"""Reads YAML so that every scalar stays the text that was typed, and remembers positions."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import yaml

from gen_ci.errors import InputError, InvalidFileError
from gen_ci.findings import Finding

MAX_BYTES = 1 << 20
MAX_DEPTH = 40
MAX_VALUES = 200_000  # with aliases expanded
MAX_CHARACTERS = 16 << 20  # likewise

# What word processors make of ' and ".
OPENING_QUOTES = "\u2018\u2019\u201a\u201c\u201d\u201e\u00ab"

_SYNTAX_HINTS = {
    b"\t": "indent with spaces, not tabs",
    "\N{NO-BREAK SPACE}".encode(): "replace the no-break space here or just above with a space",
    b"```": "remove the Markdown fence",
    b"": "check the indentation, and quote text that holds any of : # { } [ ] * & %",
}

KeyPath = tuple[str | int, ...]


class Problem(NamedTuple):
    """A fault at a key path. It gets a line only when it is shown."""

    path: KeyPath
    message: str
    is_key: bool = False  # the path's last key is itself the fault, so the message names it


class Unquoted(str):
    """A scalar typed without quotes, which GitHub may read as a number or a boolean."""


class Mapping(dict[str, Any]):
    marks: dict[str | int, Any]


class Sequence(list[Any]):
    marks: dict[str | int, Any]


class Document(NamedTuple):
    file: str
    data: Any
    duplicates: tuple[Finding, ...]

    def locate(self, problem: Problem, rule: str = "matrix") -> Finding:
        """Place a problem at the deepest part of its path that the file has."""
        node, line, column = self.data, 0, 0
        for key in problem.path:
            if key not in getattr(node, "marks", ()):
                break
            line, column = node.marks[key].line, node.marks[key].column
            node = node[key]
        shown = problem.path[:-1] if problem.is_key else problem.path
        where = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in shown)
        message = f"{where.removeprefix('.')}: {problem.message}" if where else problem.message
        return Finding(rule, message, self.file, line + 1, column + 1)

    def error(self, *problems: Problem) -> InvalidFileError:
        """The error that reports these problems, and any duplicate keys, in the file's order."""
        findings = {*self.duplicates, *map(self.locate, problems)}
        return InvalidFileError(*sorted(findings, key=lambda f: (f.line, f.column, f.message)))


def read(path: Path) -> Document:
    try:
        with path.open("rb") as stream:
            content = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    return parse(content, str(path))


def parse(content: bytes, file: str) -> Document:
    if len(content) > MAX_BYTES:
        raise InvalidFileError(Finding("yaml", f"larger than {MAX_BYTES:,} bytes", file, 1, 1))
    try:
        return _Builder(content, file).document()
    except yaml.MarkedYAMLError as error:
        raise InvalidFileError(_syntax_error(error, content, file)) from None
    except yaml.reader.ReaderError as error:
        *above, last = content[: error.position].split(b"\n")
        message = f"{error.reason}; save the file as plain UTF-8 text"
        finding = Finding("yaml", message, file, len(above) + 1, len(last) + 1)
        raise InvalidFileError(finding) from None


def _syntax_error(error: Any, content: bytes, file: str) -> Finding:
    mark, opened = error.problem_mark, error.context_mark
    message = error.problem
    if opened and opened.line != mark.line:
        message += f" {error.context} that starts on line {opened.line + 1}"
    nearby = b"".join(content.splitlines()[max(mark.line - 1, 0) : mark.line + 1])
    hint = next(hint for sign, hint in _SYNTAX_HINTS.items() if sign in nearby)
    return Finding("yaml", f"{message}; {hint}", file, mark.line + 1, mark.column + 1)


class _Builder:
    """Builds from parser events: PyYAML's loaders retype scalars and have no limits."""

    def __init__(self, content: bytes, file: str) -> None:
        self._events: Iterator[Any] = yaml.parse(content, yaml.CBaseLoader)
        self._file = file
        self._anchors: dict[str, tuple[Any, int, int, int]] = {}
        self._duplicates: list[Finding] = []
        self._values = self._characters = self._deepest = 0

    def document(self) -> Document:
        data = None
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                value = self._value(event, 0)
                if value != "" and data is not None:
                    self._refuse(event, "a second YAML document starts here; remove the `---`")
                data = data if value == "" else value
        return Document(self._file, data, tuple(self._duplicates))

    def _value(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, depth)
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            self._refuse(event, f"YAML tags are not read; quote text that starts {event.tag!r}")
        values, characters, deepest = self._values, self._characters, self._deepest
        self._deepest = depth
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            if "\0" in event.value:
                self._refuse(event, "text cannot hold a NUL character")
            self._count(event, 1, len(event.value), depth)
            value = Unquoted(event.value) if event.implicit[0] else event.value
            if event.implicit[0] and value and value[0] in OPENING_QUOTES:
                self._refuse(event, f"YAML does not take {value[0]} for a quote: use ' or \"")
        else:
            self._count(event, 1, 0, depth)
            is_mapping = isinstance(event, yaml.MappingStartEvent)
            value = self._mapping(event, depth + 1) if is_mapping else self._sequence(depth + 1)
        if event.anchor:
            size = self._values - values, self._characters - characters, self._deepest - depth
            self._anchors[event.anchor] = (value, *size)
        self._deepest = max(self._deepest, deepest)
        return value

    def _alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self._anchors:
            self._refuse(event, f"no complete anchor &{event.anchor} comes before this alias")
        value, values, characters, height = self._anchors[event.anchor]
        self._count(event, values, characters, depth + height)
        return value

    def _sequence(self, depth: int) -> Sequence:
        items = Sequence()
        items.marks = {}
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            items.marks[len(items)] = event.start_mark
            items.append(self._value(event, depth))
        return items

    def _mapping(self, start: Any, depth: int) -> Mapping:
        mapping = Mapping()
        mapping.marks = {}
        own: dict[str, int] = {}
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            key = self._value(event, depth)
            value = self._value(after := next(self._events), depth)
            if not isinstance(key, str):
                self._refuse(event, "a key must be text; quote a value that starts with `{`")
            has_no_value = value == "" and after.end_mark.index <= event.end_mark.index + 1
            if start.flow_style and own and has_no_value:
                remedy = "in { }, put a list in brackets, and quote text that holds a comma"
                self._refuse(event, f"{key!r} is read as a key with no value: {remedy}")
            if key in own:
                message = f"duplicate key {key!r} (first on line {own[key]})"
                self._duplicates.append(self._finding(event, message))
                continue
            own[key] = event.start_mark.line + 1
            if key == "<<" and isinstance(key, Unquoted):
                self._merge(mapping, value, event)
            else:
                mapping[str(key)], mapping.marks[str(key)] = value, event.start_mark
        return mapping

    def _merge(self, mapping: Mapping, value: Any, event: Any) -> None:
        for source in value if isinstance(value, list) else [value]:
            if not isinstance(source, Mapping):
                self._refuse(event, "`<<` takes a mapping, or a list of mappings")
            for key in source:
                if key not in mapping:
                    mapping[key], mapping.marks[key] = source[key], source.marks[key]

    def _count(self, event: Any, values: int, characters: int, depth: int) -> None:
        self._values += values
        self._characters += characters
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            self._refuse(event, f"nested more than {MAX_DEPTH} levels deep")
        if self._values > MAX_VALUES or self._characters > MAX_CHARACTERS:
            limits = f"{MAX_VALUES:,} values or {MAX_CHARACTERS:,} characters"
            self._refuse(event, f"more than {limits} once aliases are expanded")

    def _finding(self, event: Any, message: str) -> Finding:
        mark = event.start_mark
        return Finding("yaml", message, self._file, mark.line + 1, mark.column + 1)

    def _refuse(self, event: Any, message: str) -> NoReturn:
        raise InvalidFileError(*self._duplicates, self._finding(event, message))
