"""An image's use of memory, as a part of a job's result."""

from collections.abc import Iterator

from gen_ci.image.memory import Usage
from gen_ci.results.images import ImageResult, RegionResult


def image_result(usage: Usage, name: str, core: str) -> ImageResult:
    regions = [
        RegionResult(
            name=region.name,
            size=region.size,
            used=region.used,
            reserved=region.reserved,
            over=region.over,
            largest=[(symbol.name, symbol.size) for symbol in region.largest],
        )
        for region in usage.regions
    ]
    return ImageResult(name=name, core=core, regions=regions, faults=list(_faults(usage, core)))


def _faults(usage: Usage, core: str) -> Iterator[str]:
    for region in usage.regions:
        if region.over:
            yield f"{region.over:,} bytes over the budget of region {region.name} on {core}"
    for span in usage.outside:
        section = f"the stored copy of {span.section}" if span.is_load_copy else span.section
        yield (
            f"{section} ({span.size:,} bytes at {span.start:#x}) is in no region: "
            f"add one to cores.{core}.memory, or mend the linker script"
        )
