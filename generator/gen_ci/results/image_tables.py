"""The tables of an image's memory."""

from collections.abc import Iterator, Sequence

from gen_ci.results.images import ImageResult, RegionResult
from gen_ci.results.table import Table

FEW_IMAGES = 3
MOST_ROWS = 10
_HEAD = ("Region", "Use", "Share", "Image", "Reserved", "Holes", "Size", "Free")


def memory_tables(images: Sequence[ImageResult], most_apart: int) -> Iterator[Table]:
    """More than `most_apart` images share one table. Those that do not fit keep their own too."""
    images = [image for image in images if image.regions]
    if len(images) > most_apart:
        yield _fullest(images)
        images = [image for image in images if image.faults][:FEW_IMAGES]
    for image in images:
        yield from image_tables(image)


def _fullest(images: Sequence[ImageResult]) -> Table:
    """A row for each image, with the region of which it takes the largest share."""
    fullest = [(image.name, max(image.regions, key=share)) for image in images]
    fullest.sort(key=lambda each: -share(each[1]))
    rows = [("Program", *_HEAD), *((name, *_row(region)) for name, region in fullest[:MOST_ROWS])]
    part = f" (the {MOST_ROWS} fullest; result.json has all)" if len(images) > MOST_ROWS else ""
    title = f"Memory of {len(images):,} images on {images[0].core}{part}"
    return Table(title, rows, numbers=range(3, len(rows[0]))).without_empty_columns()


def image_tables(image: ImageResult) -> Iterator[Table]:
    if not image.regions:
        return
    rows = [_HEAD, *map(_row, image.regions)]
    title = f"Memory of {image.name} on {image.core}"
    yield Table(title, rows, numbers=range(2, len(_HEAD))).without_empty_columns()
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
