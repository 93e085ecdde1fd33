"""What changed between two runs of a test, by the board's clock and by its profile."""

from collections.abc import Iterator

from gen_ci.compare.profiles import profile_changes
from gen_ci.results.comparison import Change, CountsChange, NotComparable, ProfileChange
from gen_ci.results.model import JobResult, TestResult


def counts_of(test: TestResult) -> dict[tuple[str, str], int]:
    """By unit and name."""
    counts = {(test.cost_unit or "cycles", name): count for name, count in test.costs.items()}
    if test.cycles is not None:
        counts["cycles", ""] = test.cycles
    return counts


def counts_changes(
    base: JobResult, head: JobResult
) -> Iterator[CountsChange | ProfileChange | NotComparable]:
    old, new = ({test.name: test for test in each.tests} for each in (base, head))
    for name in new | old:
        before, after = old.get(name), new.get(name)
        sides = [test for test in (before, after) if test]
        has_counts = any(map(counts_of, sides))
        if not (has_counts or any(test.profile or test.unprofiled for test in sides)):
            continue
        if not before:
            reason = "a new test"
        elif not after:
            reason = "a removed test"
        elif before.skipped or after.skipped:
            reason = "it was skipped"
        elif before.inputs != after.inputs:
            reason = "its inputs changed"
        else:
            yield from _of_one_test(before, after) if has_counts else ()
            yield from profile_changes(before, after)
            continue
        yield NotComparable(name=name, reason=reason)


def _of_one_test(before: TestResult, after: TestResult) -> Iterator[CountsChange | NotComparable]:
    old, new = counts_of(before), counts_of(after)
    by_unit: dict[str, list[Change]] = {}
    for unit, name in new:
        if (unit, name) in old:
            change = Change(name=name, before=old[unit, name], after=new[unit, name])
            by_unit.setdefault(unit, []).append(change)
    if not by_unit:
        yield NotComparable(name=after.name, reason=_why_none_match(before, after))
        return
    for unit, counts in by_unit.items():
        yield CountsChange(test=after.name, unit=unit, counts=counts)
    for unit, name in new | old:
        if ((unit, name) in new) != ((unit, name) in old):
            reason = "a new count" if (unit, name) in new else "a removed count"
            yield NotComparable(name=f"{after.name} {name}".rstrip(), reason=reason)


def _why_none_match(before: TestResult, after: TestResult) -> str:
    if not counts_of(before):
        return "it printed no count at the base"
    if not counts_of(after):
        return "it no longer prints a count"
    if before.cost_unit != after.cost_unit:
        return "its unit changed"
    return "its counts have other names"
