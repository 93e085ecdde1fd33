"""What the user has asked of one `gen-ci run`, and what all its jobs share."""

from typing import NamedTuple

from gen_ci.pipeline.project import Project
from gen_ci.run.machine import Machine
from gen_ci.system.watchdog import Watchdog
from gen_ci.testing.choice import TestFilter


class Options(NamedTuple):
    only: TestFilter
    incremental: bool
    setup: bool  # whether `setup` may run
    against: str | None
    at_once: int | None


class Run(NamedTuple):
    project: Project
    options: Options
    in_checkout: bool  # the checkout is fresh and serves one job alone, so it needs no copy
    base: str | None  # the commit that `against` stands for, or that of a pull request
    machine: Machine
    watchdog: Watchdog
