"""Builds the parser and the actions from their sources here and GitHub's packages on npm."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from rig import INSTALLED

SOURCES = Path(__file__).parent
NODE = INSTALLED / "node"
ESBUILD = INSTALLED / "node_modules/@esbuild/linux-x64/bin/esbuild"


class Bundle:
    def __init__(self, folder):
        self.actions, self._parser = folder / "actions", folder / "parse.cjs"
        self.uv_caches = folder / "uv"  # which all machines share
        shutil.copytree(SOURCES / "actions", self.actions, ignore=shutil.ignore_patterns("*.mjs"))
        options = "--bundle", "--platform=node", "--out-extension:.js=.cjs", "--log-level=error"
        options += ('--define:import.meta.url="file:///main.cjs"',)  # which Azure's client reads
        subprocess.run(
            [ESBUILD, *SOURCES.rglob("*.mjs"), *options, f"--outdir={folder}"],
            env=os.environ | {"NODE_PATH": str(INSTALLED / "node_modules")},
            check=True,
        )

    def parse(self, texts):
        """For each workflow, its `errors` and its `tokens`."""
        command = [NODE / "bin/node", self._parser]
        return json.loads(subprocess.check_output(command, input=json.dumps(texts).encode()))
