"""Compares a linked image with a core's memory regions."""

import heapq
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from gen_ci.image import elf
from gen_ci.image.elf import Span, Symbol
from gen_ci.matrix.cores import Region

LARGEST_SYMBOLS = 10


class RegionUse(NamedTuple):
    name: str
    size: int
    used: int
    reserved: int
    over: int  # in bytes; 0 if the image fits
    largest: tuple[Symbol, ...]  # empty if the image fits


class Usage(NamedTuple):
    regions: tuple[RegionUse, ...]
    outside: tuple[Span, ...]  # in no region

    @property
    def fits(self) -> bool:
        return not (self.outside or any(region.over for region in self.regions))


def measure(image: Path, regions: Mapping[str, Region]) -> Usage:
    placed = _place(elf.spans(image), regions)
    uses = [_use(name, region, placed[name]) for name, region in regions.items()]
    if any(use.over for use in uses):  # reading symbols takes far longer than the rest
        symbols = elf.symbols(image)
        uses = [
            use._replace(largest=_largest(symbols, placed[use.name])) if use.over else use
            for use in uses
        ]
    return Usage(tuple(uses), tuple(placed[None]))


def _place(spans: list[Span], regions: Mapping[str, Region]) -> dict[str | None, list[Span]]:
    placed: dict[str | None, list[Span]] = {name: [] for name in (*regions, None)}
    previous, end = None, 0
    for span in spans:
        home = next(
            (name for name, each in regions.items() if 0 <= span.start - each.origin < each.size),
            # What an overflow pushes past a region's end still belongs to that region.
            previous if _adjoins(span, end) else None,
        )
        placed[home].append(span)
        previous, end = home, max(end, span.end)
    return placed


def _adjoins(span: Span, end: int) -> bool:
    """Whether nothing but padding lies between `end` and the span."""
    return span.start - end < max(span.alignment, 16)  # linker scripts add small ALIGNs


def _use(name: str, region: Region, spans: list[Span]) -> RegionUse:
    used, end = 0, region.origin
    for span in spans:
        # Padding counts, as it does for the linker. A hole does not, and overlays count once.
        used += max(0, span.end - (end if _adjoins(span, end) else span.start))
        end = max(end, span.end)
    reserved = sum(region.reserve.values())
    over = max(0, used + reserved - region.size, end - region.origin - region.size)
    return RegionUse(name, region.size, used, reserved, over, ())


def _largest(symbols: list[Symbol], spans: list[Span]) -> tuple[Symbol, ...]:
    sections = {span.section_index for span in spans}
    inside = (symbol for symbol in symbols if symbol.section_index in sections)
    return tuple(heapq.nlargest(LARGEST_SYMBOLS, inside))
