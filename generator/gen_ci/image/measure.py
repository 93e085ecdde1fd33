"""Measures a linked image, as a part of a job's result."""

import heapq
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from gen_ci.image import elf
from gen_ci.image.elf import Span, Symbols
from gen_ci.image.memory import region_use
from gen_ci.image.names import demangled, shown
from gen_ci.image.placement import Placed, place, spans_in
from gen_ci.matrix.cores import Region
from gen_ci.results.images import ImageResult, RegionResult, SectionResult

LARGEST_SYMBOLS = 10
_PAGE = 256  # a section that is padded to a fixed address ends at a multiple of this
_OF_A_COMPILER = re.compile("text|data|bss|literal|exidx|extab|except|eh_frame|_array|tors|got")


def measure(
    file: Path, name: str, core: str, regions: Mapping[str, Region], *, with_symbols: bool = False
) -> ImageResult:
    """`with_symbols` keeps every symbol's size, which only a comparison needs."""
    placed = place(elf.spans(file), regions)
    results = [_region(file, key, regions[key], spans_in(key, regions, placed)) for key in regions]
    outside = [each.span for each in placed if regions and not each.regions]
    symbols = _symbols_in(file, [each.span for each in placed]) if with_symbols else {}
    in_sections: defaultdict[int, int] = defaultdict(int)
    for index, _, size in symbols:
        in_sections[index] += size
    may_be_padded = [
        span for span, _, _ in placed if with_symbols and span.is_stored and not span.end % _PAGE
    ]
    padding = elf.final_runs(file, may_be_padded) if may_be_padded else {}
    return ImageResult(
        name=name,
        core=core,
        regions=results,
        faults=list(_faults(results, outside, core)),
        sections=_sections(placed, in_sections, padding),
        symbols=elf.sizes_by_name(symbols),
    )


def _region(file: Path, name: str, region: Region, spans: list[Span]) -> RegionResult:
    use = region_use(region, spans)
    symbols = _symbols_in(file, spans) if use.over else {}
    by_size = ((size, name.decode(errors="replace")) for (_, _, size), name in symbols.items())
    largest = heapq.nlargest(LARGEST_SYMBOLS, by_size)
    return RegionResult(
        name=name,
        size=region.size,
        used=use.used,
        reserved=use.reserved,
        holes=use.holes,
        over=use.over,
        largest=[(demangled(shown(symbol)), size) for size, symbol in largest],
    )


def _symbols_in(file: Path, spans: list[Span]) -> Symbols:
    with elf.opened(file) as image:
        return elf.sized_symbols(image, {span.section_index for span in spans})


def _sections(
    placed: list[Placed], in_symbols: defaultdict[int, int], padding: dict[int, int]
) -> list[SectionResult]:
    copies = {each.span.section_index: each.regions for each in placed if each.span.is_load_copy}
    return [
        SectionResult(
            name=span.section,
            address=span.start,
            size=span.size,
            regions=[*regions, *copies.get(span.section_index, ())],
            may_stretch=bool(span.purposes)
            or not (span.is_code or _OF_A_COMPILER.search(span.section)),
            gap=gap,
            in_symbols=in_symbols[span.section_index],
            padding=padding.get(span.section_index, 0),
            # Such as ESP-IDF's .dram0.dummy and .flash_rodata_dummy.
            is_spacer="dummy" in span.section
            and not (span.is_stored or span.purposes or in_symbols[span.section_index]),
        )
        for span, regions, gap in placed
        if not span.is_load_copy
    ]


def _faults(regions: list[RegionResult], outside: list[Span], core: str) -> Iterator[str]:
    for region in regions:
        if region.over:
            fault = f"{region.over:,} bytes over the budget of region {region.name} on {core}"
            if region.used + region.reserved <= region.size:
                fault += ": gaps between its sections hold the rest of its free bytes"
            yield fault
    for span in outside:
        section = f"the stored copy of {span.section}" if span.is_load_copy else span.section
        yield (
            f"{section} ({span.size:,} bytes at {span.start:#x}) is in no region: "
            f"add one to cores.{core}.memory, or mend the linker script"
        )
