"""What a change did to a job's size and speed."""

import math

from pydantic import computed_field

from gen_ci.results.record import Record


class Change(Record):
    """One figure, at the base and now."""

    name: str
    before: int
    after: int
    broken_limit: str | None = None
    """The limit that its growth passes, as the matrix spells it."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def change(self) -> int:
        return self.after - self.before

    @property
    def ratio(self) -> float:
        """The change as a share of the base's figure."""
        if self.before:
            return self.change / self.before
        return math.inf if self.change else 0


class ImageChange(Record):
    """In bytes."""

    name: str
    total: Change
    """Of all sections that take memory."""
    regions: list[Change]
    sections: list[Change]
    """Those that changed, the largest change first."""
    symbols: list[Change]
    """Those that changed most, the largest change first."""
    more_symbols: int = 0
    """How many others changed."""

    @property
    def changed(self) -> bool:
        return bool(self.sections or self.symbols or any(each.change for each in self.regions))


class CountsChange(Record):
    """The counts of one test that share a unit, changed or not."""

    test: str
    unit: str
    counts: list[Change]
    """Named as the program names them. The count of `expect.cycles` has no name."""


class ProfileChange(Record):
    """The profile of one test, changed or not."""

    test: str
    instructions: Change
    functions: list[Change]
    """Those whose own instructions changed most, the largest change first."""
    stack: Change | None = None
    frames: list[Change] = []
    """If the stack changed, the functions whose frames did, the largest change first."""


class NotComparable(Record):
    name: str
    reason: str


class Comparison(Record):
    base: str
    """The commit that the job was compared with."""
    no_baseline: str | None = None
    """Why nothing could be compared."""
    same_inputs: bool = False
    """The change touches nothing that the job reads, so the base was not run."""
    images: list[ImageChange] = []
    tests: list[CountsChange] = []
    profiles: list[ProfileChange] = []
    not_comparable: list[NotComparable] = []
    accepted_growth: str | None = None
    """The reason that the newest commit gives for growth. With it, growth is no fault."""
    faults: list[str] = []
    """The limits that the change broke."""
