"""`gen-ci size`: an image against its core's memory regions."""

import sys
from argparse import Namespace
from collections.abc import Iterator

from gen_ci.cli.output import report, show, summarise, table
from gen_ci.errors import FailureError
from gen_ci.findings import Finding
from gen_ci.image.memory import RegionUse, Usage, measure
from gen_ci.matrix.reader import Problem
from gen_ci.pipeline.project import load

BAR_WIDTH = 20


def main(arguments: Namespace) -> int:
    project = load(arguments.file)
    regions = project.core(arguments.core).memory
    if not regions:
        problem = Problem(("cores", arguments.core), "has no `memory` to compare an image with")
        raise project.document.error(problem)
    fits = show_usage(measure(arguments.image, regions), str(arguments.image), arguments.core)
    return 0 if fits else FailureError.exit_code


def show_usage(usage: Usage, image: str, core: str) -> bool:
    """Print the bars and what is over, add them to the job's summary, and tell if it fits."""
    head = ("Region", "Use", "Share", "Image", "Reserved", "Size", "Free")
    _publish(f"Memory of {image} on {core}", [head, *map(_row, usage.regions)])
    for region in usage.regions:
        if region.largest:
            rows = [(f"{symbol.size:,}", symbol.name) for symbol in region.largest]
            _publish(f"Largest symbols in {region.name}", [("Bytes", "Symbol"), *rows])
    report((Finding("memory", fault, image) for fault in _faults(usage, core)), sys.stderr)
    return usage.fits


def _publish(title: str, rows: list[tuple[str, ...]]) -> None:
    show(f"{title}\n{table(rows)}\n")
    summarise(title, rows)


def _row(region: RegionUse) -> tuple[str, ...]:
    taken = region.used + region.reserved
    free = -region.over or region.size - taken
    amounts = (f"{amount:,}" for amount in (region.used, region.reserved, region.size, free))
    return region.name, _bar(region), f"{taken / region.size:.1%}", *amounts


def _bar(region: RegionUse) -> str:
    def cells(amount: int) -> int:
        return min(BAR_WIDTH, -(-amount * BAR_WIDTH // region.size))  # any use at all shows

    image = "█" * cells(region.used)
    return image.ljust(cells(region.used + region.reserved), "▒").ljust(BAR_WIDTH, "░")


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
