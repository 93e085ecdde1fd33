"""What a job measured of the programs that it linked."""

from pydantic import Field

from gen_ci.results.record import Record


class RegionResult(Record):
    """One memory region, in bytes."""

    name: str
    size: int
    used: int
    reserved: int
    over: int
    holes: int = 0
    """Left between sections by alignment: not used, and no room for a stack or a heap either."""
    largest: list[tuple[str, int]] = []
    """Of a region that overflows: the largest symbols and their sizes."""


class SectionResult(Record):
    name: str
    address: int
    size: int
    regions: list[str] = []
    """Those that hold it or its stored copy."""
    may_stretch: bool = False
    """It is no section of a compiler's, so it may be room that takes whatever the others leave."""
    gap: int = 0
    """The bytes between it and the section below it."""
    in_symbols: int = 0
    """Of a compared image: how many of its bytes belong to symbols."""
    padding: int = 0
    """Of a compared image: the equal bytes with which it runs up to a round address."""
    is_spacer: bool = False
    """It only skips addresses that another section takes through another bus."""

    @property
    def end(self) -> int:
        return self.address + self.size


class ImageResult(Record):
    """A program, held against its core's memory if that has any; or a library or an object."""

    name: str
    core: str
    regions: list[RegionResult]
    faults: list[str]
    """Why it does not fit."""
    sections: list[SectionResult] = []
    symbols: dict[str, int] = Field(default={}, exclude=True, repr=False)
    """Sizes by the linker's name, for a comparison. They are too many for `result.json`."""
