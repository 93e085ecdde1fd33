"""Installing gen-ci in a job, beside the `pip install awscli` that it replaces.

Both install from a local folder of wheels with no cache, so the network is left out.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from timing import REPOSITORY, Command, Row, race


def rows(scratch):
    def fresh_python():
        shutil.rmtree(scratch / "python", ignore_errors=True)
        subprocess.run([sys.executable, "-m", "venv", scratch / "python"], check=True)

    job = {
        "PATH": f"{sys.base_prefix}/bin:{Path(sys.executable).parent}:{os.environ['PATH']}",
        "RUNNER_TEMP": str(scratch),
        "GITHUB_PATH": str(scratch / "path"),
        "UV_FIND_LINKS": str(REPOSITORY / ".rig/wheels"),
        "UV_OFFLINE": "1",
        "UV_NO_CACHE": "1",
    }
    # uv leaves bytecode for the first run to compile, so that run counts too.
    install = "sh scripts/install-in-job; $RUNNER_TEMP/gen-ci/command/gen-ci --check"
    pip = [scratch / "python/bin/pip", "install", "--no-cache-dir", "--no-index", "awscli"]
    ours, theirs = race(
        Command(install, REPOSITORY, job, lambda: shutil.rmtree(scratch / "gen-ci", True)),
        Command([*pip, "--find-links", REPOSITORY / ".rig/peers/wheels"], prepare=fresh_python),
        runs=3,
        warm_up=False,
    )
    yield Row("install in a job, and first --check", ours, "pip install awscli", theirs)
