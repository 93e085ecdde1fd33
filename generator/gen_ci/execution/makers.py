"""Remembers which core's job wrote each artifact.

On a laptop the jobs of a stage share one folder, where `make` finds the last core's program up to
date. It must not be handed on as this core's.
"""

import json
import stat
from pathlib import Path

from gen_ci.errors import FailureError
from gen_ci.files import write_atomically
from gen_ci.pipeline.job import WORK_FOLDER, Job


class Makers:
    """Make one before the job's work starts."""

    def __init__(self, root: Path, job: Job) -> None:
        self._job = job
        self._ledger = root / WORK_FOLDER / "makers" / f"{job.key.stage}.json"
        self._ledger.parent.mkdir(exist_ok=True)
        # Files get their times from a coarse clock, which must have moved on since the last job.
        self._started = last_job = self._ledger.stat().st_mtime_ns if self._ledger.exists() else 0
        while self._started == last_job:
            self._ledger.touch()
            self._started = self._ledger.stat().st_mtime_ns

    def claim(self, entries: dict[str, Path]) -> None:
        makers = json.loads(self._ledger.read_bytes() or "{}")
        for name, path in entries.items():
            if not stat.S_ISREG((status := path.lstat()).st_mode):
                continue
            maker, written = makers.get(str(path), (None, None))
            if status.st_mtime_ns >= self._started:
                makers[str(path)] = self._job.id, status.st_mtime_ns
            elif written == status.st_mtime_ns and maker != self._job.id:
                raise FailureError(
                    f"the artifact {name} is the one that {maker} made, and this job did not write "
                    "it again: clean first, or build in $GEN_CI_BUILD and copy it from there"
                )
        write_atomically(self._ledger, json.dumps(makers).encode())
