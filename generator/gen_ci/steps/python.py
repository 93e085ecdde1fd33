"""Gives a job with `python` a virtual environment of its own, on a laptop as in the workflow."""

import os
import re
import subprocess
from pathlib import Path

from uv import find_uv_bin

from gen_ci.errors import SurroundingsError
from gen_ci.pipeline.job import Job
from gen_ci.progress import Progress
from gen_ci.system.environment import without_credentials


def make_python(job: Job, folder: Path, progress: Progress) -> None:
    # setup-python's spellings of "any" and "newest", which uv does not need.
    version = re.sub(r"(\.[x*])+$|-dev$", "", str(job.stage.python))
    progress.note(f"Making an environment with Python {version}")
    uv = find_uv_bin()
    result = subprocess.run(
        [uv, "venv", "--quiet", "--no-project", "--clear", "--seed", "--python", version, folder],
        cwd="/",  # away from the project's own uv.toml
        env=without_credentials(os.environ),
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    if result.returncode:
        said = result.stderr.decode(errors="replace").strip()
        raise SurroundingsError(f"cannot make an environment with Python {version}: {said}")
    (folder / "bin/uv").symlink_to(uv)  # a job in the workflow has it on PATH too
