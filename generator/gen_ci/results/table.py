"""The parts of a report. Each has two forms: text for a terminal, and Markdown for a summary."""

import re
import textwrap
from collections.abc import Container, Sequence
from typing import NamedTuple, Protocol


class Block(Protocol):
    """A part of a report."""

    def as_text(self) -> str: ...

    def as_markdown(self) -> str: ...


class Paragraph(NamedTuple):
    text: str

    def as_text(self) -> str:
        return self.text

    def as_markdown(self) -> str:
        return f"{markdown(self.text)}\n\n"


class Listing(NamedTuple):
    """Lines that keep their layout, such as an assertion."""

    title: str
    text: str

    def as_text(self) -> str:
        return f"{self.title}\n{textwrap.indent(self.text, '  ')}\n"

    def as_markdown(self) -> str:
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", self.text))])
        return f"**{markdown(self.title)}**\n\n{fence}text\n{self.text}\n{fence}\n\n"


class Folded(NamedTuple):
    """One line, which a reader of the summary can unfold."""

    line: str
    detail: Block

    def as_text(self) -> str:
        return self.line

    def as_markdown(self) -> str:
        detail = self.detail.as_markdown()
        return f"<details><summary>{markdown(self.line)}</summary>\n\n{detail}</details>\n\n"


class Table(NamedTuple):
    title: str
    rows: Sequence[Sequence[str]]  # the first is the head
    numbers: Container[int] = ()  # the columns to align right

    def without_empty_columns(self) -> "Table":
        head, *body = self.rows
        used = [index for index in range(len(head)) if any(row[index] for row in body)]
        numbers = [new for new, old in enumerate(used) if old in self.numbers]
        return Table(self.title, [[row[index] for index in used] for row in self.rows], numbers)

    def as_text(self) -> str:
        heading = f"{self.title}\n" if self.title else ""
        return f"{heading}{aligned(self.rows, self.numbers)}\n"

    def as_markdown(self) -> str:
        lines = [f"| {' | '.join(map(markdown, row))} |" for row in self.rows]
        rules = (" ---: |" if n in self.numbers else " --- |" for n in range(len(self.rows[0])))
        lines.insert(1, "|" + "".join(rules))
        heading = [f"### {markdown(self.title)}", ""] if self.title else []
        return "\n".join([*heading, *lines, "", ""])


def aligned(rows: Sequence[Sequence[str]], numbers: Container[int] = ()) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]

    def padded(column: int, text: str) -> str:
        return text.rjust(widths[column]) if column in numbers else text.ljust(widths[column])

    return "\n".join("  ".join(padded(*cell) for cell in enumerate(row)).rstrip() for row in rows)


def markdown(text: str) -> str:
    """One line of text that Markdown and HTML leave as it is."""
    return re.sub(r"[\\`*_\[\]<>|&~$#!@:]", lambda m: f"&#{ord(m[0])};", " ".join(text.split()))


def duration(seconds: float | None) -> str:
    return "" if seconds is None else f"{seconds:.1f} s"


def shortened(name: str, width: int) -> str:
    return name if len(name) <= width else f"{name[: width - 1]}…"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
