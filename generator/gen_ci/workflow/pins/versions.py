"""Keeps the newer versions that Renovate writes into an action's inputs, such as `python-version`.

As with pins, the file's header records what the matrix gave. A version on disk stays only while
the matrix still says the same, so that a change to the matrix always wins.
"""

import re
from typing import NamedTuple

from gen_ci.workflow.pins.bumps import is_later

_HEADER = "# Bots may raise "
_VERSION_LINE = re.compile(
    r"""^\ ++(?P<input>(?:[\w-]+-)?version):\ (?P<quote>['"]?)
    (?P<version>v?[0-9]+(?:\.[0-9]+)*)(?:\.x)?(?P=quote)$""",
    re.MULTILINE | re.VERBOSE,
)
_ACTION_ABOVE = re.compile(r"uses: (?P<action>[\w./-]+)@.*\n +with:\n(?: +[^-\s].*\n)*")


class Version(NamedTuple):
    action: str
    input: str
    version: str

    @property
    def header_line(self) -> str:
        return f"{_HEADER}{self.action}'s {self.input} from {self.version}."


def header_lines(jobs: str) -> list[str]:
    return sorted({version.header_line for version, _ in _versions(jobs)})


def keep_raised_versions(rendered: str, on_disk: str) -> str:
    if rendered == on_disk or _HEADER not in on_disk:
        return rendered
    wanted, found = _versions(rendered), dict(_versions(on_disk))
    unchanged = {version for version, _ in wanted}
    text = rendered
    for version, line in reversed(wanted):  # from the end, so that positions stay true
        # A version that the file still has somewhere was not raised: a bot changes every use.
        if version in found or f"\n{version.header_line}\n" not in on_disk:
            continue
        later = [
            other
            for other in found
            if other[:2] == version[:2] and is_later(other.version, version.version)
        ]
        if later:
            raised = found[min(later, key=unchanged.__contains__)]
            value = raised.string[raised.start("quote") : raised.end()]
            text = text[: line.start("quote")] + value + text[line.end() :]
    return text


def _versions(text: str) -> list[tuple[Version, re.Match[str]]]:
    found = []
    for line in _VERSION_LINE.finditer(text):
        if step := _ACTION_ABOVE.fullmatch(
            text, text.rfind("uses: ", 0, line.start()), line.start()
        ):
            found.append((Version(step["action"], line["input"], line["version"]), line))
    return found
