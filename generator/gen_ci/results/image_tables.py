"""The tables of an image's memory."""

from collections.abc import Iterator

from gen_ci.results.images import ImageResult, RegionResult
from gen_ci.results.table import Table

BAR_WIDTH = 20


def image_tables(image: ImageResult) -> Iterator[Table]:
    head = ("Region", "Use", "Share", "Image", "Reserved", "Size", "Free")
    yield Table(f"Memory of {image.name} on {image.core}", [head, *map(_row, image.regions)])
    for region in image.regions:
        if region.largest:
            rows = [(f"{size:,}", name) for name, size in region.largest]
            yield Table(f"Largest symbols in {region.name}", [("Bytes", "Symbol"), *rows])


def _row(region: RegionResult) -> tuple[str, ...]:
    taken = region.used + region.reserved
    free = -region.over or region.size - taken
    amounts = (f"{amount:,}" for amount in (region.used, region.reserved, region.size, free))
    return region.name, _bar(region), f"{taken / region.size:.1%}", *amounts


def _bar(region: RegionResult) -> str:
    def cells(amount: int) -> int:
        return min(BAR_WIDTH, -(-amount * BAR_WIDTH // region.size))  # any use at all shows

    image = "█" * cells(region.used)
    return image.ljust(cells(region.used + region.reserved), "▒").ljust(BAR_WIDTH, "░")
