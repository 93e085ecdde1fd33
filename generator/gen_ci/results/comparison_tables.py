"""The full tables of a comparison, which a summary folds away."""

from collections.abc import Iterator, Sequence

from gen_ci.results.comparison import Change, Comparison, ImageChange, ProfileChange
from gen_ci.results.table import Table, shortened

MAX_ROWS = 50  # GitHub drops a whole summary that passes 1 MiB
MAX_NAME = 200


def comparison_tables(comparison: Comparison) -> Iterator[Table]:
    for image in comparison.images:
        if image.changed:
            yield from image_change_tables(image)
    for unit in dict.fromkeys(test.unit for test in comparison.tests):
        changes = [
            count.model_copy(update={"name": count_name(test.test, count)})
            for test in comparison.tests
            for count in test.counts
            if test.unit == unit and count.change
        ]
        if changes:
            changes.sort(key=lambda each: -each.ratio)
            yield _table(f"Counts, in {unit}", "Test, case and operator", changes)
    yield from _profile_tables(comparison.profiles)
    if others := comparison.not_comparable:
        rows = [(each.name, each.reason) for each in others[:MAX_ROWS]]
        title = _with_rest("Not comparable", len(others) - len(rows))
        yield Table(title, [("What", "Why"), *rows])


def _profile_tables(profiles: list[ProfileChange]) -> Iterator[Table]:
    """Under each test that changed stand the functions that explain it."""
    instructions = [(each.test, each.instructions, each.functions) for each in profiles]
    stacks = [(each.test, each.stack, each.frames) for each in profiles if each.stack]
    for title, tests in (
        ("Instructions", instructions),
        ("Observed peak stack and frames, in bytes", stacks),
    ):
        changes = [
            change.model_copy(update={"name": count_name(test, change)})
            for test, total, parts in sorted(tests, key=lambda each: -each[1].ratio)
            if total.change or parts
            for change in (total, *parts)
        ]
        if changes:
            yield _table(title, "Test and function", changes)


def image_change_tables(image: ImageChange) -> Iterator[Table]:
    if image.regions:
        yield _table(f"Regions of {image.name}, in bytes", "Region", image.regions)
    sections = [*image.sections[: MAX_ROWS - 1], image.total]
    unlisted = len(image.sections[MAX_ROWS - 1 :])
    yield _table(f"Sections of {image.name}, in bytes", "Section", sections, unlisted)
    if image.symbols:
        title = f"Symbols of {image.name}, in bytes"
        yield _table(title, "Symbol", image.symbols, image.more_symbols)


def count_name(test: str, count: Change) -> str:
    return f"{test}: {count.name}" if count.name else test


def signed(number: int) -> str:
    return f"{number:+,}" if number else "0"


def per_cent(change: Change) -> str:
    if not change.change:
        return ""
    if not change.before:
        return "new"
    if abs(change.ratio) < 0.0001:  # rounding would show it as no change
        return "<0.01%"
    return f"{change.ratio:+.2%}"


def _table(title: str, kind: str, changes: Sequence[Change], unlisted: int = 0) -> Table:
    rows = [
        (
            f"{each.before:,}",
            f"{each.after:,}",
            signed(each.change),
            per_cent(each),
            shortened(each.name, MAX_NAME),
        )
        for each in changes[:MAX_ROWS]
    ]
    title = _with_rest(title, unlisted + len(changes) - len(rows))
    return Table(title, [("Base", "Now", "Change", "%", kind), *rows], numbers=range(4))


def _with_rest(title: str, unlisted: int) -> str:
    return f"{title} ({unlisted:,} more not shown)" if unlisted else title
