"""The values of the store's variables."""

import re
from typing import NamedTuple

from gen_ci.errors import SurroundingsError
from gen_ci.matrix.cores import StoreVariables
from gen_ci.system.environment import setting

_SHAPES = {
    "role": (r"arn:[\w-]+:iam::\w*:role/\S+", "a role's ARN, arn:aws:iam::ACCOUNT:role/NAME"),
    "region": (r"[A-Za-z0-9]([A-Za-z0-9-]*[A-Za-z0-9])?", "a region, such as us-east-1"),
    "bucket": (r"[\w.-]{3,255}", "a bucket's name, without s3:// or a path"),
}


class Settings(NamedTuple):
    role: str | None
    region: str | None
    bucket: str | None


def read_settings(variables: StoreVariables, needed: tuple[str, ...] = ()) -> Settings:
    """Names every variable that is malformed, or needed and not set, but never its value."""
    values, problems = {}, []
    for field, (pattern, meaning) in _SHAPES.items():
        name = getattr(variables, field)
        values[field] = value = setting(name)
        if value and not re.fullmatch(pattern, value, re.ASCII):
            problems.append(f"{name} must hold {meaning}")
        elif not value and field in needed:
            problems.append(f"{name} is not set: it must hold {meaning}")
    if problems:
        raise SurroundingsError("\n  ".join(problems))
    return Settings(**values)
