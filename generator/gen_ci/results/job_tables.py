"""The report of one job, and of a whole run."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import get_args

from gen_ci.results.image_tables import FEW_IMAGES, memory_tables
from gen_ci.results.model import Case, JobResult, TestResult, TestVerdict, count_cases
from gen_ci.results.profile_report import profile_blocks
from gen_ci.results.table import Block, Folded, Listing, Paragraph, Table, counted, duration
from gen_ci.system.text import first_few

MAX_ROWS = 100  # a longer table leaves out the tests that simply passed
BRIEF_ROWS = 10  # the same for a screen, which also leaves out the broken and the skipped
MAX_CAUSES = 10  # of failed tests in a job, and of failed cases in a test
SHORTEST_TIME = 0.05  # of a part of a job that is worth naming


def job_tables(result: JobResult, *, is_brief: bool = False) -> Iterator[Block]:
    """The brief form is for a screen, and has much the same length however many tests there are."""
    yield from memory_tables(result.images, most_apart=1 if is_brief else FEW_IMAGES)
    if result.tests_and_junit:
        yield from _test_tables(result, is_brief)
        yield Paragraph(totals([result]))
    yield from profile_blocks(result)
    yield from map(Paragraph, result.unchecked.splitlines())
    if result.note:
        yield Paragraph(result.note)
    if (reach := result.reach) and (result.shard or not result.left_out):
        names = first_few(reach.unreached) if is_brief else ", ".join(reach.unreached)
        rest = names and f" Not reached: {names}"
        reached = reach.total - len(reach.unreached)
        tests = "All shards together" if result.shard else "The tests"
        yield Paragraph(f"{tests} reach {reached:,} of {reach.goals}.{rest}")
    if (left_out := result.left_out) and not result.shard:
        share = f"{len(left_out):,} of {len(result.test_names):,} tests"
        yield Paragraph(f"This run of {result.job} is partial: it left out {share}.")


def causes(result: JobResult) -> Iterator[Block]:
    """Why a job failed, as exactly as is known."""
    if result.verdict == "failed":
        errors, reason = list(map(str, result.diagnostics)), result.reason.split("\n")
        if errors and reason[0].startswith("`cmake "):  # the errors say more than this command
            del reason[0]
        lines = [*errors[:MAX_CAUSES], *(line for line in reason if line not in errors)]
        yield Listing(f"{result.job} failed", "\n".join(lines))
    for test in [test for test in result.tests_and_junit if test.failed_cases][:MAX_CAUSES]:
        yield Listing(f"Test {test.name} of {result.job}", failed_cases(test))


def failed_cases(test: TestResult) -> str:
    cases = test.failed_cases
    more = [f"and {len(cases) - MAX_CAUSES:,} more"] if len(cases) > MAX_CAUSES else []
    return "\n".join([*map(_assertion, cases[:MAX_CAUSES]), *more])


def run_table(results: Sequence[JobResult]) -> Table:
    rows = [(each.job, each.verdict, duration(each.seconds), why(each)) for each in results]
    return Table("", [("Job", "Result", "Time", "Why"), *rows], (2,)).without_empty_columns()


def why(result: JobResult) -> str:
    """In one line. A compiler's first error says more than the command that failed."""
    if result.reused:
        return "left out: unchanged since it passed"
    if result.verdict == "passed" and result.left_out and not result.shard:
        return f"partial: {len(result.tests):,} of {len(result.test_names):,} tests ran"
    reason = str(result.diagnostics[0]) if result.diagnostics else result.reason
    return reason.partition("\n")[0]


def totals(results: Sequence[JobResult]) -> str:
    counts = count_cases(test for result in results for test in result.tests_and_junit)
    return f"{counted(counts.total(), 'case')}: {_tally(counts)}" if counts else ""


def times(result: JobResult) -> str:
    """Where the time went, such as `cmake 12.0 s, tests 3.1 s`."""
    parts = [f"{part} {duration(s)}" for part, s in result.times.items() if s >= SHORTEST_TIME]
    if compilations := result.cache_hits + result.cache_misses:
        parts.append(f"ccache hit {100 * result.cache_hits // compilations}% of {compilations:,}")
    return ", ".join(parts)


def _remark(test: TestResult) -> str:
    if test.verdict == "flaky":
        return f"it passed on try {len(test.failed_tries) + 1}, after: {test.failed_tries[0]}"
    known = dict.fromkeys(
        f"{case.name} is broken: {case.message.partition(chr(10))[0]}"
        for case in test.cases
        if case.verdict == "broken"
    )
    return (
        test.skipped
        or test.broken
        or "; ".join([*test.faults, *test.remedies] or list(known)[:MAX_CAUSES])
    )


def _test_tables(result: JobResult, is_brief: bool) -> Iterator[Block]:
    tests = result.tests_and_junit
    skipped = [test for test in tests if test.skipped]
    has_many_skips = len(skipped) > MAX_CAUSES
    if has_many_skips:
        tests = [test for test in tests if not test.skipped]
    if shown := _worth_a_row(tests, is_brief):
        part = ""
        if len(shown) < len(tests):
            part = f" ({len(shown):,} of {len(tests):,}; junit.xml has all)"
        rows = [("Test", "Result", "Cases", "Time", "Cycles", "Reason"), *map(_test_row, shown)]
        yield Table(f"Tests of {result.job}{part}", rows, (2, 3, 4)).without_empty_columns()
    if has_many_skips:
        reasons = [("Test", "Reason"), *((test.name, test.skipped) for test in skipped)]
        example = f"such as {skipped[0].name}: {skipped[0].skipped}"
        yield Folded(f"{len(skipped):,} tests are skipped, {example}", Table("", reasons))


def _worth_a_row(tests: list[TestResult], is_brief: bool) -> list[TestResult]:
    if len(tests) <= (BRIEF_ROWS if is_brief else MAX_ROWS):
        return tests
    if is_brief:
        notable = [test for test in tests if test.verdict in ("failed", "flaky")]
    else:
        notable = [test for test in tests if _remark(test) or test.cycles is not None]
    order = "failed", "flaky", "broken", "skipped", "passed"
    return sorted(notable, key=lambda test: order.index(test.verdict))[:MAX_ROWS]


def _tally(counts: Counter[TestVerdict]) -> str:
    return ", ".join(f"{counts[each]:,} {each}" for each in get_args(TestVerdict) if counts[each])


def _assertion(case: Case) -> str:
    heading = f"{case.place}: {case.name}" if case.place else case.name
    return f"{heading}\n{textwrap.indent(case.message, '  ')}".rstrip()


def _test_row(test: TestResult) -> tuple[str, ...]:
    passed = sum(case.verdict == "passed" for case in test.cases)
    cases = f"{passed:,}/{len(test.cases):,}" if test.cases else ""
    cycles = "" if test.cycles is None else f"{test.cycles:,}"
    seconds = "" if test.skipped else duration(test.seconds)
    return test.name, test.verdict, cases, seconds, cycles, _remark(test)
