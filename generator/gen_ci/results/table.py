"""A table of text, and its two forms: aligned for a terminal, and Markdown for a job's summary."""

import re
from collections.abc import Sequence
from typing import NamedTuple


class Table(NamedTuple):
    title: str
    rows: Sequence[Sequence[str]]  # the first is the head

    def without_empty_columns(self) -> "Table":
        head, *body = self.rows
        used = [index for index in range(len(head)) if any(row[index] for row in body)]
        return self._replace(rows=[[row[index] for index in used] for row in self.rows])

    def as_text(self) -> str:
        return f"{self.title}\n{aligned(self.rows)}\n"

    def as_markdown(self) -> str:
        lines = [f"| {' | '.join(map(markdown, row))} |" for row in self.rows]
        lines.insert(1, "|" + " --- |" * len(self.rows[0]))
        return "\n".join([f"### {markdown(self.title)}", "", *lines, "", ""])


def aligned(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def markdown(text: str) -> str:
    """One line of text that Markdown and HTML leave as it is."""
    return re.sub(r"[\\`*_\[\]<>|&~$#!@:]", lambda m: f"&#{ord(m[0])};", " ".join(text.split()))


def duration(seconds: float | None) -> str:
    return "" if seconds is None else f"{seconds:.1f} s"
