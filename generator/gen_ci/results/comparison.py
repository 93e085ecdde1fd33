"""What a change did to a job's size and speed."""

from gen_ci.results.record import Record


class Comparison(Record):
    base: str
    """The commit that the job was compared with."""
    no_baseline: str | None = None
    """Why nothing could be compared."""
    faults: list[str] = []
    """The limits that the change broke."""
