"""What a job's folder held when the job last ran, which tells the next run what to copy."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from gen_ci.folder.snapshot import Snapshot
from gen_ci.system.files import write_atomically


@dataclass
class FolderState:
    originals: Snapshot = field(default_factory=dict)  # of the user's files, as they were copied
    copies: dict[str, str] = field(default_factory=dict)  # the fingerprint of each copy
    received: list[str] = field(default_factory=list)  # the files of other jobs' artifacts
    ignore: list[str] = field(default_factory=list)  # the patterns that its reads were held against
    setup: str = ""  # the `setup` that has run to its end here, if its effects last
    setup_read: list[str] = field(default_factory=list)  # the sources that it read
    setup_notes: dict[str, Any] = field(default_factory=dict)  # see `Workspace.notes`

    @classmethod
    def read(cls, file: Path) -> Self:
        """A missing or damaged file gives the empty state, with which everything is copied."""
        try:
            return cls(**json.loads(file.read_bytes()))
        except (OSError, ValueError, TypeError):
            return cls()

    def write(self, file: Path) -> None:
        content = json.dumps(vars(self), check_circular=False).encode()
        write_atomically(file, content, 0o600)  # `setup` may have set a secret
