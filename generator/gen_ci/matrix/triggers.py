"""The model of when the workflow starts."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, PlainValidator, model_validator

from gen_ci.matrix.events import event_filters, event_name
from gen_ci.matrix.values import JobName, Line, Model, OneOrMore, Paths, Words, matching, shorthand

MAX_INPUTS = 25  # GitHub's limit

_CRON_FIELDS = (
    ("minute", 0, 59, ""),
    ("hour", 0, 23, ""),
    ("day of the month", 1, 31, ""),
    ("month", 1, 12, "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC"),
    ("day of the week", 0, 6, "SUN MON TUE WED THU FRI SAT"),
)


def _cron_values(field: str, name: str, low: int, high: int, words: str) -> set[int]:
    numbers = {str(number): number for number in range(low, high + 1)}
    numbers |= {f"{number:02}": number for number in numbers.values()}
    numbers |= {word: number for number, word in enumerate(words.split(), low)}
    values: set[int] = set()
    for term in field.upper().replace("*", f"{low}-{high}").split(","):
        match = re.fullmatch(r"(\w+)(?:-(\w+))?(?:/([1-9][0-9]?))?", term)
        first, last, step = match.groups() if match else ("", "", "")
        last = last or (str(high) if step else first)
        if first not in numbers or last not in numbers or numbers[first] > numbers[last]:
            raise ValueError(f"bad cron: {field!r} is not a valid {name} ({low} to {high})")
        values.update(range(numbers[first], numbers[last] + 1, int(step or 1)))
    return values


def _cron(text: str) -> str:
    fields = text.split()
    if len(fields) != len(_CRON_FIELDS):
        raise ValueError(f"bad cron: expected five fields, such as '0 8 * * *', not {text!r}")
    minutes, *_ = [_cron_values(f, *kind) for f, kind in zip(fields, _CRON_FIELDS, strict=True)]
    if any(minute + gap in minutes for minute in minutes for gap in range(1, 5)):
        raise ValueError("bad cron: GitHub runs a schedule at most every 5 minutes")
    return " ".join(fields)


class Input(Model):
    """A value that a manual run asks for, in GitHub's syntax. Plain text is its default."""

    description: Line | None = None
    """What the form says beside it."""
    type: Literal["string", "boolean", "number", "choice", "environment"] = "string"
    """Its type."""
    options: Paths[Line] = []
    """The values of a `choice`. The first is the default."""
    default: Annotated[str, matching(r"((?!\$\{\{).)*", "one line, with no `${{ }}`")] = ""
    """Its value in runs that are not manual, and on a laptop."""
    required: bool = False
    """Whether the form refuses to leave it empty."""

    @model_validator(mode="after")
    def _has_a_default_of_its_type(self) -> Self:
        if bool(self.options) != (self.type == "choice"):
            raise ValueError("`options` and `type: choice` go together")
        if len(set(self.options)) < len(self.options):
            raise ValueError("`options` has a value twice")
        patterns = {
            "boolean": "(?i)true|false",
            "number": r"-?[0-9]{1,15}(\.[0-9]+)?",
            "choice": "|".join(map(re.escape, self.options)),
        }
        if self.default and not re.fullmatch(patterns.get(self.type, ".*"), self.default):
            raise ValueError(f"the default {self.default!r} is not a value of this {self.type}")
        return self

    @property
    def value(self) -> str | bool | float:
        """Its default, with the type that it has in an expression."""
        if self.type == "boolean":
            return self.default.lower() == "true"
        if self.type == "number" and self.default:
            return float(self.default)
        return self.default or next(iter(self.options), "")


def _has_a_match(patterns: list[str]) -> list[str]:
    if patterns and all(pattern.startswith("!") for pattern in patterns):
        raise ValueError("a `!` pattern only takes away from others: start with '**'")
    return patterns


RefPattern = Annotated[
    Line, matching(r"[^\s~^:]+", "a pattern of git names, with no space or ~ ^ :")
]
RefPatterns = Annotated[Words[RefPattern], AfterValidator(_has_a_match)]
EventFilters = Annotated[
    dict[str, list[str]], PlainValidator(event_filters, json_schema_input_type=Any)
]


class Triggers(Model):
    """When the workflow starts, besides pull requests, merge queues and manual runs."""

    branches: RefPatterns = ["main"]
    """Pushes to these branches."""
    tags: RefPatterns = []
    """Pushes of these release tags. No later run cancels theirs."""
    reviewed_tags: RefPatterns = []
    """Tags that a maintainer pushes to give a reviewed commit the licensed jobs. Pushing one again
    cancels its older run, unless it starts as a pattern of `tags` does, up to its first wildcard.
    """
    schedule: OneOrMore[Annotated[str, AfterValidator(_cron)]] = []
    """Cron lines, in UTC."""
    inputs: Annotated[
        dict[JobName, Annotated[Input, shorthand("default")]], Field(max_length=MAX_INPUTS)
    ] = {}
    """What a manual run asks for. A stage's `env` reads them as `${{ inputs.NAME }}`."""
    events: dict[Annotated[str, AfterValidator(event_name)], EventFilters] = {}
    """GitHub's other events, as under `on`."""
