"""Finds the memory regions that hold each section of an image."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from gen_ci.image.elf import Span
from gen_ci.matrix.cores import Region


class Placed(NamedTuple):
    span: Span
    regions: tuple[str, ...]  # several if the matrix's regions overlap; none if it is outside all
    gap: int  # between it and the section below it


def spans_in(name: str, regions: Mapping[str, Region], placed: list[Placed]) -> list[Span]:
    """A region that lies inside a larger one gets only its own part of what flows through it.

    Sections that were put into it, and do not just follow the ones below it, have to fit it.
    """
    region, spans, flows_in = regions[name], [], False
    for span, homes, gap in placed:
        follows = span.start != region.origin and adjoins(span, span.start - gap)
        flows_in = span.start < region.origin or (flows_in and follows)
        if name in homes:
            if flows_in and len(homes) > 1 and _fits_one(span, [regions[home] for home in homes]):
                start = max(span.start, region.origin)
                size = min(span.end, region.origin + region.size) - start
                span = span._replace(start=start, size=size)
            spans.append(span)
    return spans


def place(spans: list[Span], regions: Mapping[str, Region]) -> list[Placed]:
    """Leaves out the placeholders that stand for no memory."""
    placed: list[Placed] = []
    below: tuple[str, ...] = ()
    end = 0
    for span in _with_addresses(spans):
        follows = bool(placed) and adjoins(span, end)
        homes = tuple(name for name, region in regions.items() if _touches(span, region))
        if follows and not any(_starts_in(span, regions[name]) for name in homes):
            homes = below  # what an overflow pushes past a region's end still belongs to it
        elif not _fits_one(span, [regions[name] for name in homes]):
            homes = tuple(name for name in homes if _starts_in(span, regions[name]))
        # Logging libraries keep their strings in such a section, at an address that is made up.
        if span.is_placeholder and not span.purposes:
            inside_another = any(
                other.start < span.start < other.end and not other.is_placeholder for other in spans
            )
            if inside_another or not (homes or follows):
                continue
        placed.append(Placed(span, homes, span.start - end))
        if not span.is_placeholder:
            below, end = homes, max(end, span.end)
    return placed


def adjoins(span: Span, end: int) -> bool:
    """Whether nothing but padding lies between `end` and the span."""
    return span.start - end < max(span.alignment, 16)  # linker scripts add small ALIGNs


def _with_addresses(spans: list[Span]) -> list[Span]:
    """LLD leaves a placeholder at 0. It belongs behind the section that the script puts first."""

    def moved() -> Iterator[Span]:
        end = 0
        for span in sorted(spans, key=lambda each: each.section_index):
            if not (span.is_placeholder or span.is_load_copy):
                end = span.end
            yield span._replace(start=end) if span.is_placeholder and not span.start else span

    return sorted(moved())


def _starts_in(span: Span, region: Region) -> bool:
    return 0 <= span.start - region.origin < region.size


def _touches(span: Span, region: Region) -> bool:
    return span.start < region.origin + region.size and region.origin < span.end


def _fits_one(span: Span, regions: list[Region]) -> bool:
    return any(_starts_in(span, each) and span.end <= each.origin + each.size for each in regions)
