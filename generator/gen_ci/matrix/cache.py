"""The model of what a stage keeps from one run of the workflow to the next."""

from typing import Annotated

from pydantic import BeforeValidator

from gen_ci.matrix.values import Line, Model, Paths, as_switch

# The workflow restores and saves these folders of the root, and `gen-ci run` fills them.
CACHE_FOLDER = "gen-ci-out/cache"
DOWNLOADS_FOLDER = "gen-ci-out/downloads"  # public archives, by their digests
LATER_STEPS_FOLDER = "gen-ci-later"  # in RUNNER_TEMP: what `gen-ci run` leaves for `after` steps


class Cache(Model):
    """What the workflow keeps for a stage's next run. `cache: false` keeps nothing."""

    ccache: bool = True
    """Whether CMake, and scripts that call `ccache`, use it if the machine has it."""
    folders: Paths[Line] = []
    """Further folders to keep, such as `~/.cache/pip`. One that exists before the job starts is
    left alone."""
    public: bool = False
    """Let licensed jobs save their cache too, through the leak guard. Forks can read it."""


CacheOrSwitch = Annotated[Cache | None, BeforeValidator(as_switch)]
