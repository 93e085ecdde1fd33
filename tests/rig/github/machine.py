"""A self-hosted machine: GitHub's runner, a user who is not root, and a disk that is kept."""

import json
import os
import shutil
import struct
import subprocess
import sys
from pathlib import Path

from rig import INSTALLED
from rig.github.bundle import NODE

RUNNER = INSTALLED / "runner/lib/actions-runner/bin"
USER = 1001
HOME = "/home/runner"
RIG = "/opt/rig"  # where a job finds .rig, whose own path its user may be unable to enter
PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
_UV_CACHE = "/opt/uv-cache"
_JOB, _CANCEL = 1, 2


class Machine:
    def __init__(self, disk, url, uv_caches, variables=(), mounts=()):
        """The machine and its containers all get `variables`, and `mounts` by their targets."""
        self.disk, self._url, self._uv_caches = disk, url, uv_caches
        self.variables = {
            "PATH": PATH,
            "LANG": "C.UTF-8",
            "AWS_EC2_METADATA_DISABLED": "true",
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": f"{RIG}/wheels",
            "UV_OFFLINE": "1",
            "UV_FIND_LINKS": f"{RIG}/wheels",
            "UV_CACHE_DIR": _UV_CACHE,
            "UV_LINK_MODE": "copy",
            "RIG_UV": "/opt/uv",
            **dict(variables),
        }
        uv = Path(sys.executable).with_name("uv")
        self.mounts = {RIG: INSTALLED, "/opt/uv": uv, **dict(mounts)}
        for name in ("bin", "externals/node20", "commands"):
            (disk / name).mkdir(parents=True)
        shutil.copy(Path(__file__).with_name("docker"), disk / "commands")
        settings = {"agentName": "rig", "workFolder": "_work", "serverUrl": url, "gitHubUrl": url}
        (disk / ".runner").write_text(json.dumps(settings))
        os.chown(disk, USER, USER)

    def uv_cache(self, user):
        """Options of bubblewrap. Unpacking gen-ci's dependencies would take half of each job."""
        (folder := self._uv_caches / str(user)).mkdir(parents=True, exist_ok=True)
        os.chown(folder, user, user)
        return ["--bind", folder, _UV_CACHE]

    def start(self, message):
        """Give the runner's worker one job. The result is a process, with a method `cancel`."""
        ours, theirs = os.pipe(), os.pipe()
        # The worker looks through all processes for orphans, so it must see only its own.
        command = ["bwrap", "--unshare-pid", "--die-with-parent", "--ro-bind", "/", "/"]
        command += ["--proc", "/proc", "--dev", "/dev", *empty_folders("/home", "/opt", "/tmp")]
        command += ["--bind", self.disk, HOME, "--chdir", HOME]
        command += read_only({f"{HOME}/bin": RUNNER, f"{HOME}/externals/node20": NODE})
        command += [*read_only(self.mounts), *self.uv_cache(USER)]
        command += ["setpriv", f"--reuid={USER}", f"--regid={USER}", "--clear-groups"]
        command += ["bin/Runner.Worker", "spawnclient", ours[0], theirs[1]]
        own = {"HOME": HOME, "PATH": f"{HOME}/commands:{self.variables['PATH']}"}
        own |= {"RIG_DOCKER": self._url, "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}
        own |= {"DOTNET_TC_CallCounting": "0"}  # a job is too short to gain from optimised code
        worker = subprocess.Popen(
            list(map(str, command)),
            env=self.variables | own,
            stdin=subprocess.DEVNULL,
            pass_fds=(ours[0], *theirs),
        )
        for each in (ours[0], *theirs):
            os.close(each)
        return Worker(worker, os.fdopen(ours[1], "wb"), message)


class Worker:
    def __init__(self, process, pipe, message):
        self.process, self._pipe = process, pipe
        self._send(_JOB, json.dumps(message))

    def cancel(self):
        self._send(_CANCEL, "")

    def close(self):
        self.process.kill()
        self.process.wait()
        self._pipe.close()

    def _send(self, kind, text):
        body = text.encode("utf-16-le")
        self._pipe.write(struct.pack("<ii", kind, len(body)) + body)
        self._pipe.flush()


def read_only(mounts):
    """Options of bubblewrap, which would otherwise make parent folders that only root enters."""
    options = []
    for target, source in mounts.items():
        options += ["--dir", Path(target).parent, "--ro-bind", source, target]
    return options


def empty_folders(*names):
    return [word for name in names for word in ("--perms", "1777", "--tmpfs", name)]
