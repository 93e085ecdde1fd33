"""Compares a job's result with its base's, and holds the growth against the stage's limits."""

from collections.abc import Iterable, Iterator

from gen_ci.compare.counts import counts_changes, counts_of
from gen_ci.compare.profiles import limits_without_a_base, unchecked_limits
from gen_ci.compare.renames import renames
from gen_ci.compare.sizes import image_change
from gen_ci.matrix.compare import Compare, allowed_growth
from gen_ci.results.comparison import Change, Comparison, CountsChange, NotComparable, ProfileChange
from gen_ci.results.model import JobResult


def compare(limits: Compare, head: JobResult, base: JobResult | None, found: Comparison) -> None:
    """Fill in `found`. Without a base, only a limit that has nothing to hold is a fault."""
    # An image that does not fit stops its job before the tests, which are then not removed ones.
    reached_tests = not any(image.faults for image in head.images)
    if base:
        _add_images(found, base, head)
        for change in counts_changes(base, head) if reached_tests else ():
            if isinstance(change, CountsChange):
                found.tests.append(change)
            elif isinstance(change, ProfileChange):
                found.profiles.append(change)
            else:
                found.not_comparable.append(change)
    growth = list(_hold_to_limits(found, limits))
    if base:
        growth += limits_without_a_base(limits, head, base)
    found.faults = [] if found.accepted_growth else growth
    if not growth:
        found.accepted_growth = None
    if reached_tests and not any(test.verdict == "failed" for test in head.tests):
        found.faults += _idle_limits(limits, head, base)


def _add_images(comparison: Comparison, base: JobResult, head: JobResult) -> None:
    old, new = ({image.name: image for image in each.images} for each in (base, head))
    libraries = {name for name in old | new if name.endswith(".a")}
    for kind in libraries, (old | new).keys() - libraries:
        for was, now in renames(kind - new.keys(), kind - old.keys(), is_alone=len(kind) == 2):
            old[now] = old.pop(was)
    for name in new | old:
        if name in old and name in new:
            comparison.images.append(image_change(old[name], new[name]))
        else:
            reason = "a new image" if name in new else "a removed image"
            comparison.not_comparable.append(NotComparable(name=name, reason=reason))


def _hold_to_limits(comparison: Comparison, limits: Compare) -> Iterator[str]:
    for image in comparison.images:
        broken = _mark_broken([*image.regions, image.total], limits.size)
        for change in broken:
            if change is not image.total:
                yield _fault(f"{image.name} in region {change.name}", change, "bytes")
            elif len(broken) == 1:
                yield _fault(image.name, change, "bytes")
    for test in comparison.tests:
        for change in _mark_broken(test.counts, limits.cycles):
            yield _fault(f"{test.test} {change.name}".rstrip(), change, test.unit)
    for profile in comparison.profiles:
        for change in _mark_broken([profile.instructions], limits.cycles):
            yield _fault(profile.test, change, "instructions")
        for change in _mark_broken([profile.stack] if profile.stack else [], limits.stack):
            yield _fault(f"the observed stack of {profile.test}", change, "bytes")


def _mark_broken(changes: Iterable[Change], limit: str | None) -> list[Change]:
    broken = [
        change
        for change in changes
        if limit and change.change > allowed_growth(limit, change.before)
    ]
    for change in broken:
        change.broken_limit = limit
    return broken


def _fault(what: str, change: Change, unit: str) -> str:
    unit = unit.removesuffix("s") if change.change == 1 else unit
    share = f" ({change.ratio:.2%})" if change.before else ""
    return f"{what} grew by {change.change:,} {unit}{share}; the limit is {change.broken_limit}"


def _idle_limits(limits: Compare, head: JobResult, base: JobResult | None) -> Iterator[str]:
    """A limit with nothing to measure would pass every change."""
    if limits.size and not head.images:
        yield "`compare.size` has nothing to hold: list an ELF image or a library under `artifacts`"
    if head.profile:
        yield from unchecked_limits(limits, head, base)
    elif limits.cycles and not any(map(counts_of, head.tests)):
        yield "`compare.cycles` has nothing to hold: no test printed a `# cost` line or its cycles"
