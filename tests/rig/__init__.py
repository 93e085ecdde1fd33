"""Real parts and stand-ins for the tests to run against."""

from pathlib import Path

REPOSITORY = Path(__file__).parents[2]
INSTALLED = REPOSITORY / ".rig"  # scripts/rig fills it
