"""What changed between two builds of an image."""

import heapq
from collections import Counter
from collections.abc import Mapping

from gen_ci.compare.stretching import counted_sizes, sizes_of
from gen_ci.image.names import demangled
from gen_ci.results.comparison import Change, ImageChange
from gen_ci.results.images import ImageResult

LISTED_SYMBOLS = 20

_Sizes = tuple[str, int, int]  # a name, with its size before and after


def image_change(before: ImageResult, after: ImageResult) -> ImageChange:
    old, new = counted_sizes(before, after)
    old_regions = _region_use(before, old)
    sections = sorted(_differences(old, new), key=_largest_first)
    has_symbols = before.symbols and after.symbols
    symbols = _differences(before.symbols, after.symbols) if has_symbols else []
    listed = heapq.nsmallest(LISTED_SYMBOLS, symbols, key=_largest_first)
    return ImageChange(
        name=after.name,
        total=Change(name="total", before=old.total(), after=new.total()),
        regions=[
            Change(name=name, before=old_regions[name], after=used)
            for name, used in _region_use(after, new).items()
            if name in old_regions  # the base has its own matrix
        ],
        sections=[Change(name=n, before=b, after=a) for n, b, a in sections],
        symbols=[Change(name=demangled(n), before=b, after=a) for n, b, a in listed],
        more_symbols=len(symbols) - len(listed),
    )


def _region_use(image: ImageResult, counted: Counter[str]) -> dict[str, int]:
    used = {region.name: region.used for region in image.regions}
    sizes = sizes_of(image)
    for name, regions in {each.name: each.regions for each in image.sections}.items():
        for region in regions:
            used[region] += counted[name] - sizes[name]
    return used


def _differences(old: Mapping[str, int], new: Mapping[str, int]) -> list[_Sizes]:
    kept = [(name, was, size) for name, size in new.items() if (was := old.get(name, 0)) != size]
    return kept + [(name, old[name], 0) for name in old.keys() - new.keys() if old[name]]


def _largest_first(sizes: _Sizes) -> tuple[int, int, str]:
    name, before, after = sizes
    return -abs(after - before), before - after, name
