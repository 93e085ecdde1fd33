"""Runs a command whose installers find their packages in the rig."""

import os
import subprocess

from rig.act import OFFLINE


def run(*command, cwd, **env):
    env = os.environ | OFFLINE | {name: str(value) for name, value in env.items()}
    return subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)


def succeed(*command, cwd, **env):
    result = run(*command, cwd=cwd, **env)
    assert result.returncode == 0, result.stdout + result.stderr
    return result
