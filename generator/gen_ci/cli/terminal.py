"""Colour, and a live line of progress. Only a run on a terminal imports this, and with it rich."""

import re
import time

from rich.console import Console
from rich.live import Live
from rich.segment import Segment, Segments
from rich.spinner import Spinner
from rich.style import Style
from rich.text import Text

_STYLES = {
    "passed": Style(color="green"),
    "failed": Style(color="red", bold=True),
    "flaky": Style(color="yellow"),
    "broken": Style(color="yellow"),
    "skipped": Style(color="yellow"),
    "error": Style(color="red", bold=True),
    "warning": Style(color="yellow"),
    "heading": Style(bold=True),
    "quiet": Style(dim=True),
}
_VERDICT = re.compile(r"(?m)(?:(?<=  )|(?<=\d ))(passed|failed|flaky|broken|skipped)(?=  |,|$)")


class Terminal:
    def __init__(self) -> None:
        self._console = Console(stderr=True, force_terminal=True)
        self._spinner = Spinner("line" if self._console.options.ascii_only else "dots")
        self._started = time.monotonic()
        self._states: dict[str, str] = {}
        self._failed: list[str] = []
        self._live = Live(
            console=self._console,
            get_renderable=self._line,
            refresh_per_second=8,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._live.start()
        self._console.show_cursor()  # a run that is killed could not bring it back

    def print(self, text: str, style: str) -> None:
        pieces = _VERDICT.split(text) if style == "table" else [text]
        segments = [
            Segment(piece, _STYLES.get(piece if index % 2 else style))
            for index, piece in enumerate(pieces)
        ]
        self._console.print(Segments([*segments, Segment.line()]), crop=False)

    def set_state(self, job: str, state: str) -> None:
        self._states[job] = state

    def end_job(self, job: str, *, failed: bool) -> None:
        self._states.pop(job, None)
        self._failed += [job] * failed

    def close(self) -> None:
        self._live.stop()

    def _line(self) -> Text:
        seconds = time.monotonic() - self._started
        frames = self._spinner.frames
        line = Text(no_wrap=True, overflow="ellipsis")
        line.append(f"{frames[int(seconds * 8) % len(frames)]} {seconds:.0f} s", "cyan")
        if self._failed:
            line.append(f"  {', '.join(self._failed)} failed", _STYLES["failed"])
        states = self._states.copy()  # other threads change it
        room = self._console.width // max(len(states), 1)
        for job, state in states.items():
            line.append(f"  {job} ", _STYLES["heading"])
            line.append(state[: max(room - len(job) - 6, 12)])
        return line
