"""Tells real growth from the changes of sections that only take whatever the others leave.

A fill, a heap or a stack of that kind shrinks as the program grows, and would hide the growth.
"""

from collections import Counter

from gen_ci.results.images import ImageResult, SectionResult

_SLACK = 16  # bytes by which a linker script's small ALIGNs may move a figure


def counted_sizes(before: ImageResult, after: ImageResult) -> tuple[Counter[str], Counter[str]]:
    """For each image, the bytes with which each section counts in a comparison."""
    old, new = sizes_of(before), sizes_of(after)
    changes = {name: new[name] - old[name] for name in old | new}
    now = {section.name: section for section in after.sections}
    for was in before.sections:
        name = was.name
        section = now.get(name) or was.model_copy(update={"size": 0})
        content_change = section.in_symbols - was.in_symbols
        if was.may_stretch and not content_change and _gave_way(was, section, after, changes):
            old[name] = new[name] = 0
        elif was.end == section.end:  # its own padding may run to a fixed address
            if was.padding > _SLACK:  # which also shows data that has no symbols
                content_change = max(content_change, changes[name] + was.padding - section.padding)
            if content_change > changes[name] + _SLACK:
                new[name] = old[name] + content_change
    for section in (*before.sections, *after.sections):
        if section.is_spacer:  # it grows with the code that it mirrors, and would count it twice
            old[section.name] = new[section.name] = 0
    return old, new


def sizes_of(image: ImageResult) -> Counter[str]:
    sizes: Counter[str] = Counter()
    for section in image.sections:
        sizes[section.name] += section.size
    return sizes


def _gave_way(
    was: SectionResult, now: SectionResult, image: ImageResult, changes: dict[str, int]
) -> bool:
    """Whether the section's change follows from the others'. In doubt, it pays for nothing."""
    if (change := changes[was.name]) <= 0:
        return change < 0 and max(changes.values()) > 0
    if was.end == now.end:  # then it must start right behind the others, but for an ALIGN
        alignment = min(each.address & -each.address for each in (was, now))
        return max(was.gap, now.gap) < max(alignment, _SLACK)
    # Below the data, as with flip-link, it has taken what the sections above it have lost.
    above = [s for s in image.sections if s.address >= now.end and s.regions == now.regions]
    return abs(change + sum(changes[each.name] for each in above)) <= _SLACK < change
