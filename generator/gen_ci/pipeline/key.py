"""A job's identity."""

from typing import NamedTuple

# The jobs that gen-ci adds to every matrix's own.
GATE, DRIFT, AUDIT, RESULT = BUILT_IN_JOBS = ("gate", "drift", "audit", "result")


class JobKey(NamedTuple):
    stage: str  # for a raw job, its id
    core: str | None = None
    variant: tuple[str, ...] = ()  # one value for each axis of the stage
    shard: tuple[int, int] | None = None  # (2, 4) is the second of four

    @property
    def id(self) -> str:
        """Its name in the workflow, on the command line and in `gen-ci-out/`."""
        shard = self.shard and "{}of{}".format(*self.shard)
        parts = filter(None, (self.stage, self.core, *self.variant, shard))
        return "-".join(parts).replace(".", "_")  # a value may have a dot, and GitHub's ids may not
