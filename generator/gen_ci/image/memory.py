"""Works out what an image takes of a memory region, and whether the reserves still have room."""

from typing import NamedTuple

from gen_ci.image.elf import Span
from gen_ci.image.placement import adjoins
from gen_ci.matrix.cores import Region

END_PADDING = 16  # a stack at the top of a region ends this close to it, or closer


class RegionUse(NamedTuple):
    """In bytes."""

    used: int
    reserved: int
    holes: int
    over: int  # 0 if the image fits


def region_use(region: Region, spans: list[Span]) -> RegionUse:
    """`spans` are in ascending order."""
    limit = region.origin + region.size
    reserve = _unmet_reserves(region, spans)
    used, holes, rooms, end = 0, 0, [], region.origin
    fixed, floating = _fixed_and_floating(spans)
    for span in fixed:
        gap = span.start - end
        if adjoins(span, end):  # padding counts, as it does for the linker, and overlays count once
            used += max(0, span.end - end)
        else:
            used += span.size
            if _may_be_alignment(span, gap) and not _is_top_stack(span, limit):
                holes += gap
            else:
                rooms.append(gap)
        end = max(end, span.end)

    shortfall = _shortfall([*floating, *reserve], [*rooms, limit - end])
    beyond = max((span.end - limit for span in spans), default=0)
    return RegionUse(used + sum(floating), sum(reserve), holes, max(0, shortfall, beyond))


def _fixed_and_floating(spans: list[Span]) -> tuple[list[Span], list[int]]:
    """A placeholder that overlaps another section needs room of its size somewhere else."""
    fixed, floating = [span for span in spans if not span.is_placeholder], []
    for span in (span for span in spans if span.is_placeholder):
        if any(other.start < span.end and span.start < other.end for other in fixed):
            floating.append(span.size)
        else:
            fixed.append(span)
    return sorted(fixed), floating


def _unmet_reserves(region: Region, spans: list[Span]) -> list[int]:
    """A heap or a stack that runs to the region's end holds the reserve of the same name.

    The Pico SDK's heap takes all that is left, so a reserve can only say how much that must be.
    """
    reserve = dict(region.reserve)
    for span in spans:
        if _ends_at(span, region.origin + region.size):
            room = span.size
            for name in sorted(span.purposes & reserve.keys()):
                held = min(room, reserve[name])
                reserve[name] -= held
                room -= held
    return list(reserve.values())


def _may_be_alignment(span: Span, gap: int) -> bool:
    """An ALIGN in a script leaves no trace but an address that is the next multiple of 2**n."""
    return gap < span.start & -span.start


def _is_top_stack(span: Span, limit: int) -> bool:
    return "stack" in span.purposes and _ends_at(span, limit)


def _ends_at(span: Span, limit: int) -> bool:
    return 0 <= limit - span.end <= END_PADDING


def _shortfall(needs: list[int], rooms: list[int]) -> int:
    """How many bytes are missing when each need, the largest first, takes the largest room left."""
    for need in sorted(needs, reverse=True):
        rooms[rooms.index(max(rooms))] -= need
    return -sum(room for room in rooms if room < 0)
