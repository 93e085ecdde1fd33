"""A licence that comes from a secret or a server."""

import hashlib
import os
import tempfile
from pathlib import Path

from gen_ci.system.environment import required, setting
from gen_ci.toolchain import cache

VARIABLE = "LM_LICENSE_FILE"  # every FlexNet client reads it, whoever the vendor


def file_from_secret(secret: str) -> Path:
    """In a job the file goes in RUNNER_TEMP, which the runner empties when the job ends."""
    text = os.fsencode(required(secret, "the text of the licence file")) + b"\n"
    folder = (
        Path(setting("RUNNER_TEMP") or cache.create_root(private=True)).resolve()
        / "gen-ci-licenses"
    )
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    file = folder / f"{hashlib.sha256(text).hexdigest()[:16]}.dat"
    if not (file.exists() and file.read_bytes() == text):
        # Jobs in other threads may be writing or reading it. A temporary file has mode 600.
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as draft:
            draft.write(text)
        Path(draft.name).replace(file)
    return file
