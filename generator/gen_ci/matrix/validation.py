"""Turns YAML's texts, lists and mappings into models, and finds every fault on the way.

A model is a NamedTuple, and its annotations say what each key takes. Beside a type, `Annotated`
can hold the marks below, and checks: functions that return the value, or raise ValueError. A
model's method `check` sees all of its keys. No check runs on a value that already has a fault.

pydantic could do this, but importing it and building its validators nearly doubles the time of
`gen-ci --check`.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, TypeVar, Union, get_args, get_origin

from gen_ci.findings import unknown
from gen_ci.matrix.reader import KeyPath, Problem

T = TypeVar("T")

_EXPECTED = {
    str: "text",
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    list: "a list",
    dict: "a mapping",
}
_BOOLEANS = {
    **dict.fromkeys(("true", "t", "yes", "y", "on", "1"), True),
    **dict.fromkeys(("false", "f", "no", "n", "off", "0"), False),
}


class Key(NamedTuple):
    """The key's name in the file, where Python reserves that name."""

    name: str


class ShortForm(NamedTuple):
    """A second way to write the value, such as one item for a list."""

    expand: Callable[[Any], Any]  # gives the full form, and leaves any other value as it is
    written_as: Any = None  # a type, for the schema; None for an item of the list


class ReadBy(NamedTuple):
    """A function that reads the value, in place of the rules for its type."""

    read: Callable[[Any], Any]
    written_as: Any  # a type, for the schema


class Limits(NamedTuple):
    """A check of a number, which the schema has too."""

    above: int | None = None
    at_least: int | None = None
    at_most: int | None = None

    def __call__(self, number: float) -> float:
        if self.above is not None and number <= self.above:
            raise ValueError(f"should be greater than {self.above}")
        if self.at_least is not None and number < self.at_least:
            raise ValueError(f"should be at least {self.at_least}")
        if self.at_most is not None and number > self.at_most:
            raise ValueError(f"should be at most {self.at_most}")
        return number


def validate(model: type[T], data: object) -> tuple[T, list[Problem]]:
    """The model is of use only if there is no problem."""
    validation = _Validation()
    return validation.value(model, data, ()), validation.problems


def unwrapped(annotation: Any) -> tuple[Any, list[Any]]:
    """Its type, and its marks and checks."""
    kind, *marks = get_args(annotation) if get_origin(annotation) is Annotated else [annotation]
    return kind, marks


def alternatives(kind: Any) -> list[Any]:
    """The members of a union, or else none. None only ever stands for a key that is left out."""
    is_union = get_origin(kind) in (Union, UnionType)
    return [each for each in get_args(kind) if each is not NoneType] if is_union else []


@cache
def fields_of(model: Any) -> dict[str, str]:
    """The field for each of its keys."""
    return {
        next((mark.name for mark in unwrapped(annotation)[1] if isinstance(mark, Key)), name): name
        for name, annotation in model.__annotations__.items()
    }


class _Validation:
    def __init__(self) -> None:
        self.problems: list[Problem] = []

    def value(self, annotation: Any, data: Any, path: KeyPath, is_key: bool = False) -> Any:
        kind, marks = unwrapped(annotation)
        known = len(self.problems)
        try:
            for mark in marks:
                if isinstance(mark, ShortForm):
                    data = mark.expand(data)
            reader = next((mark for mark in marks if isinstance(mark, ReadBy)), None)
            value = reader.read(data) if reader else self._of_type(kind, data, path)
            if len(self.problems) == known:
                for check in filter(callable, marks):
                    value = check(value)
            return value
        except ValueError as error:
            self.problems.append(Problem(path, str(error), is_key))
            return None

    def _of_type(self, kind: Any, data: Any, path: KeyPath) -> Any:
        if kind in _EXPECTED:
            return _scalar(kind, data)
        if members := alternatives(kind):  # if there are two, the last one is for text
            member = members[-1] if data and isinstance(data, str) else members[0]
            return None if data is None else self.value(member, data, path)
        outer, inner = get_origin(kind), get_args(kind)
        if outer is Literal:
            if data not in inner:
                *others, last = map(repr, inner)
                raise ValueError(f"expected {', '.join(others)} or {last}, not {data!r}")
            return str(data)
        if not isinstance(data, outer or dict):
            raise _mismatch(outer or dict, data)
        if outer is list:
            return [self.value(inner[0], item, (*path, index)) for index, item in enumerate(data)]
        if outer is dict:
            keys = [self.value(inner[0], key, (*path, key), is_key=True) for key in data]
            values = [self.value(inner[1], item, (*path, key)) for key, item in data.items()]
            return dict(zip(keys, values, strict=True))
        return self._model(kind, data, path)

    def _model(self, model: Any, data: dict[str, Any], path: KeyPath) -> Any:
        fields, values, known = fields_of(model), {}, len(self.problems)
        for key, item in data.items():
            if field := fields.get(key):
                values[field] = self.value(model.__annotations__[field], item, (*path, key))
            else:
                self.problems.append(Problem((*path, key), unknown("key", key, fields), True))
        for key, field in fields.items():
            if key not in data and field not in model._field_defaults:
                self.problems.append(Problem((*path, key), f"missing key {key!r}", True))
        if len(self.problems) > known:
            return None
        made = model(**values)
        if hasattr(model, "check"):
            made.check()
        return made


def _scalar(kind: type, data: Any) -> Any:
    if isinstance(data, str):
        with suppress(KeyError, ValueError):
            value = _BOOLEANS[data.lower()] if kind is bool else kind(data)
            if kind is not float or math.isfinite(value):
                return value
    raise _mismatch(kind, data)


def _mismatch(kind: type, data: Any) -> ValueError:
    if isinstance(data, dict):
        quote = "; quote text that holds `: ` or starts with `{`" if kind is str else ""
        return ValueError(f"expected {_EXPECTED[kind]}, not a mapping{quote}")
    found = "a list" if isinstance(data, list) else repr(data) if data else "nothing"
    return ValueError(f"expected {_EXPECTED[kind]}, not {found}")
