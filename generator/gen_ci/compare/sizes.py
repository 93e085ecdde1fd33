"""What changed between two builds of an image."""

from collections import Counter
from collections.abc import Mapping

from gen_ci.image.names import demangled
from gen_ci.results.comparison import Change, ImageChange
from gen_ci.results.images import ImageResult

LISTED_SYMBOLS = 20


def image_change(before: ImageResult, after: ImageResult) -> ImageChange:
    left_out = _derived_sections(before, after)
    old, new = _section_sizes(before, left_out), _section_sizes(after, left_out)
    old_regions = _region_use(before, left_out)
    symbols = (
        _differences(before.symbols, after.symbols) if before.symbols and after.symbols else []
    )
    return ImageChange(
        name=after.name,
        total=Change(name="total", before=old.total(), after=new.total()),
        regions=[
            Change(name=name, before=old_regions[name], after=used)
            for name, used in _region_use(after, left_out).items()
            if name in old_regions  # the base has its own matrix
        ],
        sections=[Change(name=n, before=b, after=a) for n, b, a in _differences(old, new)],
        symbols=[
            Change(name=demangled(n), before=b, after=a) for n, b, a in symbols[:LISTED_SYMBOLS]
        ],
        more_symbols=len(symbols[LISTED_SYMBOLS:]),
    )


def _derived_sections(before: ImageResult, after: ImageResult) -> set[str]:
    """The sections whose sizes only follow from the others'.

    A heap that takes whatever is left shrinks as the data grows, and would hide that growth. A
    spacer grows with the code that it mirrors, and would count it twice.
    """
    old = {section.name: section for section in before.sections if section.may_stretch}
    stretched = {
        section.name
        for section in after.sections
        if section.may_stretch
        and (was := old.get(section.name))
        and was.address != section.address
        and was.address + was.size == section.address + section.size
    }
    return stretched | {each.name for each in (*before.sections, *after.sections) if each.is_spacer}


def _section_sizes(image: ImageResult, left_out: set[str]) -> Counter[str]:
    sizes: Counter[str] = Counter()
    for section in image.sections:
        if section.name not in left_out:
            sizes[section.name] += section.size
    return sizes


def _region_use(image: ImageResult, left_out: set[str]) -> dict[str, int]:
    derived = [section for section in image.sections if section.name in left_out]
    return {
        region.name: region.used - sum(each.size for each in derived if region.name in each.regions)
        for region in image.regions
    }


def _differences(old: Mapping[str, int], new: Mapping[str, int]) -> list[tuple[str, int, int]]:
    """Each name whose size changed, with both sizes. The largest change comes first."""
    sizes = ((name, old.get(name, 0), new.get(name, 0)) for name in old.keys() | new.keys())
    changed = (each for each in sizes if each[1] != each[2])
    return sorted(changed, key=lambda each: (-abs(each[2] - each[1]), each[1] - each[2], each[0]))
