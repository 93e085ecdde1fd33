"""The tables of an image's memory."""

from collections.abc import Iterator

from gen_ci.results.images import ImageResult, RegionResult
from gen_ci.results.table import Table


def image_tables(image: ImageResult) -> Iterator[Table]:
    if not image.regions:
        return
    head = ("Region", "Use", "Share", "Image", "Reserved", "Holes", "Size", "Free")
    rows = [head, *map(_row, image.regions)]
    title = f"Memory of {image.name} on {image.core}"
    yield Table(title, rows, numbers=range(2, len(head))).without_empty_columns()
    for region in image.regions:
        if region.largest:
            largest = [(f"{size:,}", name) for name, size in region.largest]
            title = f"Largest symbols in {region.name}"
            yield Table(title, [("Bytes", "Symbol"), *largest], numbers=[0])


def share(region: RegionResult) -> float:
    return _taken(region) / region.size


def bar(region: RegionResult, width: int = 20) -> str:
    """The image, then its reserves and holes, then what is free."""

    def cells(amount: int) -> int:
        return min(width, -(-amount * width // region.size))  # any use at all shows

    return ("█" * cells(region.used)).ljust(cells(_taken(region)), "▒").ljust(width, "░")


def _taken(region: RegionResult) -> int:
    return region.used + region.reserved + region.holes


def _row(region: RegionResult) -> tuple[str, ...]:
    return (
        region.name,
        bar(region),
        f"{share(region):.1%}",
        f"{region.used:,}",
        f"{region.reserved:,}",
        f"{region.holes:,}" if region.holes else "",
        f"{region.size:,}",
        f"{-region.over or region.size - _taken(region):,}",
    )
