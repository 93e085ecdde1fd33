"""Runs a project's generated workflow under act. Run it through scripts/isolated."""

import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from gen_ci.workflow.pins import actions as pins
from rig import INSTALLED

ACT = INSTALLED / "bin/act"
STAND_INS = Path(__file__).with_name("actions")  # act plays actions/checkout itself
UV = Path(sys.executable).with_name("uv")
OFFLINE = {
    "UV_OFFLINE": "1",
    "UV_FIND_LINKS": str(INSTALLED / "wheels"),
    "PIP_NO_INDEX": "1",
    "PIP_FIND_LINKS": (INSTALLED / "wheels").as_uri(),
}


class Run(NamedTuple):
    results: dict[str, str]  # by job; a job that did not start is absent
    logs: dict[str, str]
    everything: str
    artifacts: Path


def _copy_for_act(project, folder):
    """act ignores environments, but refuses a file in which one has the key `deployment`."""
    folder.mkdir(exist_ok=True)
    for file in Path(project, ".github/workflows").iterdir():
        (folder / file.name).write_text(file.read_text().replace("      deployment: false\n", ""))
    return folder


def act(
    project,
    folder,
    repository,
    event="push",
    payload=None,
    variables=(),
    secrets=(),
    env=(),
    job=None,
):
    """`folder` takes the jobs' workspaces, their artifacts and their caches."""
    artifacts = folder / "artifacts"
    artifacts.mkdir(parents=True)
    (folder / "event.json").write_text(json.dumps(payload or {"ref": "refs/heads/main"}))
    # The jobs see a Python, but not the gen-ci that the tests run.
    path = [Path(sys.base_prefix, "bin"), "/usr/local/bin", "/usr/bin", "/bin"]
    job_env = {
        **OFFLINE,
        "UV_CACHE_DIR": INSTALLED / "uv-cache",
        "AWS_EC2_METADATA_DISABLED": "true",
        "GITHUB_REPOSITORY": repository,
        "RIG_ARTIFACTS": artifacts,
        "RIG_CACHES": folder / "caches",
        "RIG_UV": UV,
        **dict(env),
    }
    command = [ACT, event, "--workflows", _copy_for_act(project, folder / "workflows")]
    command += [f"--job={job}"] if job else []
    command += ["--json", "--eventpath", folder / "event.json"]
    command += ["--platform=ubuntu-24.04=-self-hosted", "--container-daemon-socket=-"]
    command += ["--action-offline-mode", "--no-cache-server", "--concurrent-jobs=2"]
    command += ["--artifact-server-addr=127.0.0.1", "--cache-server-addr=127.0.0.1"]
    for pin in set(pins.BUILT_IN) - {pins.CHECKOUT}:
        stand_in = STAND_INS / pin.action.partition("/")[2]
        command += [f"--local-repository={pin.action}@{pin.commit}={stand_in}"]
    for option, values in (("env", job_env), ("var", variables), ("secret", secrets)):
        command += [f"--{option}={name}={value}" for name, value in dict(values).items()]
    own_env = {"HOME": folder, "PATH": os.pathsep.join(map(str, path)), "LANG": "C.UTF-8"}
    output = subprocess.run(
        command,
        cwd=project,
        env=own_env | {"ACT_DISABLE_VERSION_CHECK": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=1200,
    ).stdout

    results, logs, had_a_failure = {}, defaultdict(str), set()
    for entry in map(json.loads, re.findall(r"^\{.*\}$", output, re.MULTILINE)):
        if job := (entry.get("matrix") or {}).get("job") or entry.get("jobID"):
            logs[job] += entry["msg"].rstrip("\n") + "\n"
            if entry.get("stepResult") == "failure":
                had_a_failure.add(job)
            if entry.get("jobResult", "skipped") != "skipped":
                # Once one job of a `strategy.matrix` has failed, act says so of the others too.
                is_blameless = entry.get("matrix") and job not in had_a_failure
                results[job] = "success" if is_blameless else entry["jobResult"]
    print(*(f"----- {job}\n{log}" for job, log in logs.items()), sep="\n") if logs else print(
        output
    )
    return Run(results, logs, output, artifacts)
