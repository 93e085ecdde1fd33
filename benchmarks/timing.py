"""Times whole processes. Rivals take turns, so that they meet the same noise."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

REPOSITORY = Path(__file__).parents[1]
GEN_CI = str(Path(sys.executable).with_name("gen-ci"))
PEERS = REPOSITORY / ".rig/peers/bin"  # benchmarks/run installs ghagen and aws here


class Command(NamedTuple):
    words: list | str  # text is run by the shell
    cwd: Path | None = None
    env: dict[str, str] | None = None  # on top of this process's
    prepare: Callable[[], object] | None = None  # before each run, untimed


class Timing(NamedTuple):
    seconds: float  # the median
    peak_mb: float  # of the largest process


class Row(NamedTuple):
    work: str
    ours: Timing
    peer_name: str = ""
    peer: Timing | None = None


def race(*commands: Command, runs: int = 11, warm_up: bool = True) -> list[Timing]:
    rounds = [[_once(command) for command in commands] for _ in range(runs + warm_up)][warm_up:]
    return [
        Timing(statistics.median(t.seconds for t in timings), max(t.peak_mb for t in timings))
        for timings in zip(*rounds, strict=True)
    ]


def _once(command: Command) -> Timing:
    if command.prepare:
        command.prepare()
    words = command.words
    words = ["bash", "-eo", "pipefail", "-c", words] if isinstance(words, str) else words
    with tempfile.TemporaryFile() as log, tempfile.NamedTemporaryFile() as peak:
        start = time.perf_counter()
        # Through GNU time: a child of this process would start with this process's peak.
        process = subprocess.run(
            ["/usr/bin/time", "--format=%M", f"--output={peak.name}", *map(str, words)],
            cwd=command.cwd,
            env=os.environ | (command.env or {}),
            stdout=log,
            stderr=log,
        )
        seconds = time.perf_counter() - start
        if process.returncode:
            log.seek(0)
            sys.exit(f"{command.words} failed:\n{log.read().decode(errors='replace')[-2000:]}")
        return Timing(seconds, int(peak.read()) / 1024)


def print_row(row: Row) -> None:
    line = f"{row.work:<50} {row.ours.seconds:7.3f} s {row.ours.peak_mb:4.0f} MB"
    if row.peer:
        ratio = row.ours.seconds / row.peer.seconds
        line += f"  {ratio:5.2f} of {row.peer_name}"
        line += f" ({row.peer.seconds:.3f} s, {row.peer.peak_mb:.0f} MB)"
    print(line, flush=True)
