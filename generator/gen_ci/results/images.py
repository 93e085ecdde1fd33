"""What a job measured of the programs that it linked."""

from gen_ci.results.record import Record


class RegionResult(Record):
    """One memory region, in bytes."""

    name: str
    size: int
    used: int
    reserved: int
    over: int
    largest: list[tuple[str, int]] = []
    """Of a region that overflows: the largest symbols and their sizes."""


class ImageResult(Record):
    """A linked program, held against its core's memory."""

    name: str
    core: str
    regions: list[RegionResult]
    faults: list[str]
    """Why it does not fit."""
