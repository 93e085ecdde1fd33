"""What validation, the drift check and the audits report."""

from collections.abc import Iterable
from typing import Literal, NamedTuple


class Finding(NamedTuple):
    rule: str
    message: str
    file: str
    line: int | None = None
    column: int | None = None
    severity: Literal["error", "warning", "note"] = "error"

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part)
        level = "" if self.severity == "error" else f"{self.severity}: "
        return f"{place}: {level}{self.message}"


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """Say that `name` is not among the `known` ones, and which was probably meant."""
    import difflib

    names = {each.lower(): each for each in known}
    if close := difflib.get_close_matches(name.lower(), names, n=1):
        return f"unknown {kind} {name!r} (did you mean {names[close[0]]!r}?)"
    choices = f" (choose from {', '.join(names.values())})" if 0 < len(names) <= 20 else ""
    return f"unknown {kind} {name!r}{choices}"
