"""Gives a job with `python` a virtual environment of its own, on a laptop as in the workflow."""

import json
import logging
import os
import re
import shutil
import subprocess
from pathlib import Path

from gen_ci.errors import SurroundingsError
from gen_ci.folder.job_folder import private_folder
from gen_ci.pipeline.job import Job
from gen_ci.pipeline.project import Project
from gen_ci.progress import Progress
from gen_ci.system.environment import without_credentials

_log = logging.getLogger(__name__)


def python_environment(
    project: Project, job: Job, progress: Progress, *, runs_setup: bool = True
) -> Path:
    """It stays between runs, until the version changes or a changed `setup` is about to run."""
    folder = private_folder(project, "python", job)
    # setup-python's spellings of "any" and "newest", which uv does not need.
    version = re.sub(r"(\.[x*])+$|-dev$", "", str(job.stage.python))
    stamp, wanted = folder / "made-for.json", [version, job.tools.toolchain.setup, job.stage.setup]
    made_for = json.loads(stamp.read_bytes()) if stamp.exists() else [None]
    if (folder / "bin/python").exists() and (
        made_for == wanted if runs_setup else made_for[0] == version
    ):
        _log.debug("%s: its Python environment in %s still serves", job.id, folder)
        return folder

    progress.note(f"Making an environment with Python {version}")
    uv = _uv()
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
    stamp.write_text(json.dumps(wanted))
    return folder


def _uv() -> str:
    """A job in the workflow has setup-uv's, and so does not install the package."""
    if found := shutil.which("uv"):
        return str(Path(found).absolute())
    from uv import find_uv_bin

    return find_uv_bin()
