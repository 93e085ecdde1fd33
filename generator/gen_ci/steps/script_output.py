"""Tells a script's workflow commands, such as `::group::`, from the rest of what it prints."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_COMMAND = re.compile(
    r"^[^\S\n]*::(?P<name>[\w-]+)(?P<details> .*?)?::(?P<text>.*)\n", re.MULTILINE
)
MESSAGE_LEVELS = ("error", "warning", "notice")  # the gravest first
# Not `set-env` and `set-output`, which GitHub has replaced with files.
_KNOWN = {
    *("add-mask", "add-matcher", "remove-matcher", "stop-commands", "echo"),
    *("group", "endgroup", "debug", *MESSAGE_LEVELS),
}


class Command(NamedTuple):
    name: str
    details: str  # such as " file=a.c,line=3"
    escaped_text: str

    @property
    def text(self) -> str:
        return self.escaped_text.replace("%0D", "\r").replace("%0A", "\n").replace("%25", "%")

    @property
    def for_github(self) -> str:
        return f"::{self.name}{self.details}::{self.escaped_text}"

    @property
    def is_message(self) -> bool:
        return self.name in MESSAGE_LEVELS

    @property
    def for_terminal(self) -> str | None:
        if self.is_message:
            details = dict(re.findall(r"(\w+)=([^,]*)", self.details))
            place = ":".join(details[key] for key in ("file", "line", "col") if key in details)
            return f"{place}{place and ': '}{self.name}: {self.text}"
        return f"-- {self.text}" if self.name == "group" else None


class ScriptOutput:
    """Follows one script, since `::stop-commands::` lasts until its token comes."""

    def __init__(self) -> None:
        self._resume_token: str | None = None
        self.has_open_group = False

    def split(self, text: str, *, starts_line: bool) -> Iterator[str | Command]:
        done = 0
        for match in _COMMAND.finditer(text) if "::" in text else ():
            name = match["name"].lower()
            is_command = name == self._resume_token if self._resume_token else name in _KNOWN
            if not is_command or not (starts_line or match.start()):
                continue
            if match.start() > done:
                yield text[done : match.start()]
            done = match.end()
            if self._resume_token or name == "stop-commands":
                self._resume_token = None if self._resume_token else match["text"].lower()
                continue
            if name in ("group", "endgroup"):
                self.has_open_group = name == "group"
            yield Command(name, match["details"] or "", match["text"])
        if done < len(text):
            yield text[done:]
