"""One short report of what a change did to size and speed, over all jobs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from gen_ci.matrix.stages import BUILD_FOLDER
from gen_ci.results.comparison import Change, Comparison, CountsChange, ImageChange, ProfileChange
from gen_ci.results.comparison_tables import (
    MAX_NAME,
    comparison_tables,
    count_name,
    per_cent,
    signed,
)
from gen_ci.results.image_tables import bar, share
from gen_ci.results.images import ImageResult
from gen_ci.results.model import JobResult
from gen_ci.results.table import Table, counted, markdown, shortened
from gen_ci.system.text import first_few

ROWS_OF_A_UNIT = 8  # so that many slower operators cannot crowd out a larger image
NAME_WIDTH = 60
MOST = 0.9  # of a change
MOST_FUNCTIONS = 3  # that are named as its cause
BAR_WIDTH = 10
NOT_CYCLES = "An instruction count shows which way speed went, and is not a chip's cycles."


class ComparisonReport(NamedTuple):
    table: Table | None
    lines: list[str]
    details: dict[str, list[Table]]  # by job

    def as_text(self) -> str:
        """Without the details, which a terminal cannot fold away."""
        table = self.table.as_text() if self.table else ""
        return table + "".join(f"{line}\n" for line in self.lines)

    def as_markdown(self) -> str:
        parts = [self.table.as_markdown()] if self.table else []
        parts += (f"{markdown(line)}\n\n" for line in self.lines)
        for job, tables in self.details.items():
            parts.append(f"<details><summary>What changed in {markdown(job)}</summary><br>\n\n")
            for table in tables:  # a heading would be larger than the line that unfolds it
                parts.append(f"**{markdown(table.title)}**\n\n")
                parts.append(table._replace(title="").as_markdown())
            parts.append("</details>\n\n")
        return "".join(parts)


class _Row(NamedTuple):
    job: str
    what: str
    figure: Change
    unit: str
    memory: str = ""
    cause: str = ""

    def cells(self) -> tuple[str, ...]:
        figure = self.figure
        limit = f"over the limit of {figure.broken_limit}" if figure.broken_limit else ""
        numbers = f"{figure.after:,}", signed(figure.change), per_cent(figure)
        note = "; ".join(filter(None, (limit, self.cause)))
        return self.job, shortened(self.what, MAX_NAME), *numbers, self.unit, self.memory, note


def comparison_report(results: Sequence[JobResult]) -> ComparisonReport | None:
    """None if no job was compared."""
    compared = _each_image_once(results)
    if not compared:
        return None
    bases = ", ".join(dict.fromkeys(each.base[:10] for each in compared.values() if each.base))
    title = f"Size and speed against {bases}" if bases else "Size and speed"
    rows = sorted(_rows(results, compared), key=_worst_first)
    shown = _shown(rows)

    lines = []
    if rest := len(rows) - len(shown):
        lines.append(f"{rest:,} more changed: each job's result.json has them all.")
    if not rows and (measured := _measured(compared)):
        lines.append(f"{title}: no change in {measured}.")
    if any(row.unit == "instructions" for row in shown):
        lines.append(NOT_CYCLES)
    for jobs, reason in _by_reason({job: each.accepted_growth for job, each in compared.items()}):
        lines.append(f"The growth of {jobs} is accepted: {reason}")
    lines += _gaps(compared)
    if not (rows or lines):
        lines.append(f"{title}: no image and no count to compare.")

    head = ("Job", "What", "Now", "Change", "%", "Unit", "Memory", "Note")
    cells = [head, *(row.cells() for row in shown)]
    table = Table(title, cells, numbers=range(2, 5)).without_empty_columns()
    details = {job: list(comparison_tables(each)) for job, each in compared.items()}
    return ComparisonReport(table if rows else None, lines, {j: t for j, t in details.items() if t})


def _each_image_once(results: Sequence[JobResult]) -> dict[str, Comparison]:
    """By job. One that tests a program has the same figures for it as the job that built it."""
    built = {
        _figures(result, image)
        for result in results
        if result.comparison and not result.tests
        for image in result.comparison.images
    }
    compared = {}
    for result in results:
        if comparison := result.comparison:
            own = [
                image
                for image in comparison.images
                if not result.tests
                or _figures(result, image) not in built
                or any(each.broken_limit for each in (image.total, *image.regions))
            ]
            compared[result.job] = comparison.model_copy(update={"images": own})
    return compared


def _figures(result: JobResult, image: ImageChange) -> tuple[str, str, int, int]:
    return result.images[0].core, image.name, image.total.before, image.total.after


def _rows(results: Sequence[JobResult], compared: Mapping[str, Comparison]) -> Iterator[_Row]:
    for result in results:
        if comparison := compared.get(result.job):
            measured = {image.name: image for image in result.images}
            for change in comparison.images:
                yield from _image_rows(result.job, change, measured[change.name])
            yield from _count_rows(result.job, comparison.tests)
            yield from _profile_rows(result.job, comparison.profiles)


def _image_rows(job: str, change: ImageChange, image: ImageResult) -> Iterator[_Row]:
    """One for each region that changed, or one for the whole image."""
    name = change.name.removeprefix(f"{BUILD_FOLDER}/")
    changed = [region for region in change.regions if region.change]
    cause = ""
    if largest := next(iter(change.symbols or change.sections), None):
        cause = f"{signed(largest.change)} in {shortened(largest.name, NAME_WIDTH)}"
    regions = {region.name: region for region in image.regions}
    for figure in sorted(changed, key=lambda each: -abs(each.change)):
        region = regions[figure.name]
        memory = f"{bar(region, BAR_WIDTH)} {share(region):.0%}"
        yield _Row(job, f"{name} in {figure.name}", figure, "bytes", memory, cause)
        cause = ""
    only_total_broke = change.total.broken_limit and not any(r.broken_limit for r in changed)
    if only_total_broke or (change.changed and not changed):
        yield _Row(job, name, change.total, "bytes", cause=cause)


def _count_rows(job: str, tests: list[CountsChange]) -> Iterator[_Row]:
    """One for each operator that changed, with its worst case, and one for each other case."""
    by_operator = defaultdict(list)
    for test in tests:
        for operator, count in _telling_counts(test):
            if operator:
                case = count_name(test.test, count).removesuffix(f" {operator}")
                row = _Row(job, operator, count, test.unit, cause=_in(case))
                by_operator[operator, test.unit].append(row)
            else:
                yield _Row(job, test.test, count, test.unit, cause=_in(count.name))
    yield from _worst_of_each(by_operator.values(), " and ", "other case")


def _profile_rows(job: str, profiles: list[ProfileChange]) -> Iterator[_Row]:
    """One for each function that leads a change, with its worst test."""
    by_function = defaultdict(list)
    for each in profiles:
        for what, total, parts, unit in (
            (each.test, each.instructions, each.functions, "instructions"),
            (f"{each.test}, observed peak", each.stack, each.frames, "stack bytes"),
        ):
            if total and total.change:
                named = _explaining(total, parts)
                causes = (f"{signed(n.change)} in {shortened(n.name, NAME_WIDTH)}" for n in named)
                row = _Row(job, what, total, unit, cause=", ".join(causes))
                by_function[named[0].name if named else what, unit].append(row)
    yield from _worst_of_each(by_function.values(), "; also in ", "other test")


def _worst_of_each(groups: Iterable[list[_Row]], joint: str, noun: str) -> Iterator[_Row]:
    for rows in groups:
        worst = min(rows, key=_worst_first)
        others = f"{joint}{counted(len(rows) - 1, noun)}" if rows[1:] else ""
        yield worst._replace(cause=worst.cause + others)


def _explaining(total: Change, parts: list[Change]) -> list[Change]:
    """The fewest functions that went the total's way and account for most of it."""
    named: list[Change] = []
    for part in (each for each in parts if each.change * total.change > 0):
        if len(named) == MOST_FUNCTIONS or sum(n.change for n in named) / total.change >= MOST:
            break
        named.append(part)
    return named


def _telling_counts(test: CountsChange) -> Iterator[tuple[str, Change]]:
    """The counts that changed, each with its operator if it has one.

    An operator's name is the last word, behind the name of its case. A case is left out if its
    operators already tell why it changed.
    """
    names = {count.name for count in test.counts}
    operators, cases = defaultdict(list), []
    for count in (count for count in test.counts if count.change):
        case, _, operator = count.name.rpartition(" ")
        if case and case in names:
            operators[case].append(count)
            yield operator, count
        else:
            cases.append(count)
    for count in cases:
        causes = operators[count.name]
        if not causes or (count.broken_limit and not any(each.broken_limit for each in causes)):
            yield "", count


def _in(case: str) -> str:
    return case and f"in {shortened(case, NAME_WIDTH)}"


def _worst_first(row: _Row) -> tuple[bool, float]:
    return not row.figure.broken_limit, -row.figure.ratio


def _shown(rows: list[_Row]) -> list[_Row]:
    taken: Counter[str] = Counter()
    shown = []
    for row in rows:
        taken[row.unit] += 1
        if taken[row.unit] <= ROWS_OF_A_UNIT:
            shown.append(row)
    return shown


def _measured(compared: Mapping[str, Comparison]) -> str:
    """Such as "the size of 2 images or the instructions of 5 tests"."""
    images = sum(len(each.images) for each in compared.values())
    figures = [(job, t.test, t.unit) for job, each in compared.items() for t in each.tests]
    for job, comparison in compared.items():
        figures += ((job, each.test, "instructions") for each in comparison.profiles)
        figures += ((job, each.test, "stack") for each in comparison.profiles if each.stack)
    tests = Counter(unit for _, _, unit in dict.fromkeys(figures))
    parts = [f"the size of {counted(images, 'image')}"] if images else []
    parts += (f"the {unit} of {counted(count, 'test')}" for unit, count in tests.items())
    return " or ".join(parts)


def _by_reason(reasons: Mapping[str, str | None]) -> Iterator[tuple[str, str]]:
    """Each reason once, behind the jobs that give it."""
    for reason in dict.fromkeys(filter(None, reasons.values())):
        yield first_few([job for job in reasons if reasons[job] == reason]), reason


def _gaps(compared: Mapping[str, Comparison]) -> Iterator[str]:
    """What could not be compared, so that silence about it does not read as no change."""
    first_lines = {job: (c.no_baseline or "").partition("\n")[0] for job, c in compared.items()}
    for jobs, reason in _by_reason(first_lines):
        yield f"No baseline for {jobs}: {reason.rstrip('.')}."
    if unaffected := [job for job, comparison in compared.items() if comparison.same_inputs]:
        yield f"Not compared, since the change touches no input of {first_few(unaffected)}."
    others = [
        f"{shortened(each.name, NAME_WIDTH)} in {job} ({each.reason})"
        for job, comparison in compared.items()
        for each in comparison.not_comparable
    ]
    if others:
        yield f"Not comparable: {first_few(others)}."
