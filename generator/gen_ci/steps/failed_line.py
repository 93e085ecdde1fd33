"""Finds out at which of its lines a script failed."""

import shlex
from pathlib import Path

from gen_ci.matrix.reader import KeyPath

# This writes to a file the script's own line at which a command fails or `exit` is called.
_NOTE_LINE = (
    'gen_ci_note_line() {{ echo "${{BASH_LINENO[*]: -1}}" >{file}; }}; '
    "set -E; trap gen_ci_note_line ERR; "
    'exit() {{ local code=${{1-$?}}; gen_ci_note_line; builtin exit "$code"; }}; '
)


def noting_failed_line(script: str, file: Path) -> str:
    """The addition goes on the script's first line, so that its line numbers stay."""
    return _NOTE_LINE.format(file=shlex.quote(str(file))) + script


def failed_line(script: str, file: Path, place: KeyPath) -> str:
    """Describe the line that the script noted in `file`, as the subject of a sentence."""
    lines = script.rstrip().split("\n")
    noted = file.read_text().strip() if file.exists() else ""
    if not (noted.isdecimal() and 0 < int(noted) <= len(lines)):
        return f"`{script.strip().splitlines()[0]} ...`"
    number = int(noted)
    # Of a command that backslashes continue, bash names the last line, and we want the first.
    while number > 1 and lines[number - 2].endswith("\\"):
        number -= 1
    return f"`{lines[number - 1].strip()}`, line {number} of its `{place[-1]}` script,"
