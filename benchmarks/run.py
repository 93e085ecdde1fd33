"""Runs the suites. Each is a module whose `rows(scratch)` yields timing.Row."""

import importlib
import sys
import tempfile
from pathlib import Path

from timing import REPOSITORY, print_row

sys.path.append(str(REPOSITORY / "tests"))  # the suites use its rig

SUITES = (
    "workflows",
    "install",
    "fetch",
    "stages",
    "builds",
    "artifacts",
    "compare",
    "profiling",
    "audit",
)

for suite in sys.argv[1:] or SUITES:
    if suite not in SUITES:
        sys.exit(f"unknown suite {suite!r}: choose from {', '.join(SUITES)}")
    with tempfile.TemporaryDirectory() as scratch:
        for row in importlib.import_module(suite).rows(Path(scratch)):
            print_row(row)
