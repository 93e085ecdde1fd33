"""What changed between two builds of an image."""

from collections import Counter
from collections.abc import Mapping

from gen_ci.compare.stretching import counted_sizes, sizes_of
from gen_ci.image.names import demangled
from gen_ci.results.comparison import Change, ImageChange
from gen_ci.results.images import ImageResult

LISTED_SYMBOLS = 20


def image_change(before: ImageResult, after: ImageResult) -> ImageChange:
    old, new = counted_sizes(before, after)
    old_regions = _region_use(before, old)
    symbols = (
        _differences(before.symbols, after.symbols) if before.symbols and after.symbols else []
    )
    return ImageChange(
        name=after.name,
        total=Change(name="total", before=old.total(), after=new.total()),
        regions=[
            Change(name=name, before=old_regions[name], after=used)
            for name, used in _region_use(after, new).items()
            if name in old_regions  # the base has its own matrix
        ],
        sections=[Change(name=n, before=b, after=a) for n, b, a in _differences(old, new)],
        symbols=[
            Change(name=demangled(n), before=b, after=a) for n, b, a in symbols[:LISTED_SYMBOLS]
        ],
        more_symbols=len(symbols[LISTED_SYMBOLS:]),
    )


def _region_use(image: ImageResult, counted: Counter[str]) -> dict[str, int]:
    used = {region.name: region.used for region in image.regions}
    sizes = sizes_of(image)
    for name, regions in {each.name: each.regions for each in image.sections}.items():
        for region in regions:
            used[region] += counted[name] - sizes[name]
    return used


def _differences(old: Mapping[str, int], new: Mapping[str, int]) -> list[tuple[str, int, int]]:
    """Each name whose size changed, with both sizes. The largest change comes first."""
    sizes = ((name, old.get(name, 0), new.get(name, 0)) for name in old.keys() | new.keys())
    changed = (each for each in sizes if each[1] != each[2])
    return sorted(changed, key=lambda each: (-abs(each[2] - each[1]), each[1] - each[2], each[0]))
