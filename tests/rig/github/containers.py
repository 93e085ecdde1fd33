"""Stands in for Docker's daemon. Every image is one Debian root, and its user is root."""

import json
import os
import signal
import subprocess
from contextlib import suppress
from itertools import pairwise

from rig import INSTALLED
from rig.github.bundle import NODE
from rig.github.machine import HOME, read_only

DEBIAN = INSTALLED / "debian"


class Containers:
    """A machine runs one job at a time, and so has at most one container."""

    def __init__(self, machine):
        self.root, self._machine = DEBIAN, machine
        self._sandbox, self._first_process, self._variables = None, None, {}

    def handle(self, request):
        words, environment = json.loads(request.body())

        def say(value):
            with suppress(OSError):  # a command goes on when its client is killed
                request.wfile.write(json.dumps(value).encode() + b"\n")

        if words[0] == "exec":
            with self._execute(words, environment) as process:
                while chunk := process.stdout.read1():
                    say(chunk.decode("latin-1"))
            return say(process.returncode)
        if words[0] == "create":
            self._create(words, environment)
        elif words[0] == "rm":
            self.close()
        answers = {"version": "1.47\n", "create": "job\n", "ps": "job Up\n" * bool(self._sandbox)}
        say((answers | {"inspect": f"PATH={self._machine.variables['PATH']}\n"}).get(words[0], ""))
        return say(0)

    def close(self):
        if self._sandbox:
            os.kill(self._first_process, signal.SIGKILL)
            self._sandbox.communicate()
            self._sandbox = None

    def _create(self, words, environment):
        command = ["bwrap", "--unshare-pid", "--overlay-src", self.root, "--tmp-overlay", "/"]
        command += ["--proc", "/proc", "--dev", "/dev", "--info-fd", "2"]
        for volume in _values("-v", words):
            source, target, *_ = volume.split(":")
            if source.startswith(HOME):
                command += ["--bind", self._machine.disk / source.removeprefix(f"{HOME}/"), target]
        command += read_only({"/__e/node20": NODE} | self._machine.mounts)
        command += self._machine.uv_cache(user=0)
        command += ["sh", "-c", "echo ready >&2; exec sleep infinity"]
        self._sandbox = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        report = "".join(iter(lambda: self._sandbox.stderr.readline() or "ready\n", "ready\n"))
        self._first_process = json.loads(report)["child-pid"]
        self._variables = self._machine.variables | _variables(words, environment)

    def _execute(self, words, environment):
        start = words.index("job")
        options, command = words[:start], words[start + 1 :]
        variables = self._variables | _variables(options, environment)
        inside = ["nsenter", f"--target={self._first_process}", "--mount", "--pid", "--root"]
        inside += ["/usr/bin/env", "-i", f"--chdir={(_values('--workdir', options) or '/')[0]}"]
        return subprocess.Popen(
            [*inside, *map("=".join, variables.items()), *command],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )


def _values(option, words):
    return [value for word, value in pairwise(words) if word == option]


def _variables(words, environment):
    """`-e NAME` with no value takes the client's own."""
    parts = (each.partition("=") for each in _values("-e", words))
    return {name: value if sign else environment.get(name, "") for name, sign, value in parts}
