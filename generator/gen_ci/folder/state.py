"""What a job's folder held when the job last ran, which tells the next run what has changed."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from gen_ci.folder.source_copy import Fingerprints
from gen_ci.system.files import write_atomically


@dataclass
class FolderState:
    sources: dict[str, Fingerprints] = field(default_factory=dict)
    received: dict[str, str] = field(default_factory=dict)  # the digest of each restored file
    made_by_setup: list[str] = field(default_factory=list)
    patched_by_setup: dict[str, str] = field(default_factory=dict)  # a fingerprint for each source
    setup_notes: dict[str, Any] = field(default_factory=dict)  # see `Workspace.notes`
    setup: str = ""  # this and the next are the `Recipe` of that run
    work: str = ""

    @classmethod
    def read(cls, file: Path) -> Self:
        """A missing or damaged file gives the empty state, with which a job starts afresh."""
        try:
            return cls(**json.loads(file.read_bytes()))
        except (OSError, ValueError, TypeError):
            return cls()

    def write(self, file: Path) -> None:
        write_atomically(file, json.dumps(vars(self), check_circular=False).encode())
