"""The model of when the workflow starts."""

import re
from typing import Annotated

from pydantic import AfterValidator

from gen_ci.matrix.values import Line, Model, OneOrMore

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


class Triggers(Model):
    """When the workflow starts, besides pull requests and manual runs."""

    branches: OneOrMore[Line] = ["main"]
    """Pushes to these branches."""
    reviewed_tags: OneOrMore[Line] = []
    """Tags that a maintainer pushes to give a reviewed commit the licensed jobs."""
    schedule: OneOrMore[Annotated[str, AfterValidator(_cron)]] = []
    """Cron lines, in UTC."""
