"""The tables of one job, and of a whole run."""

from collections.abc import Iterator, Sequence

from gen_ci.results.image_tables import image_tables
from gen_ci.results.model import JobResult, TestResult
from gen_ci.results.table import Table, duration


def job_tables(result: JobResult) -> Iterator[Table]:
    for image in result.images:
        yield from image_tables(image)
    if result.tests:
        rows = [("Test", "Result", "Time", "Cycles", "Reason"), *map(_test_row, result.tests)]
        yield Table(f"Tests of {result.job}", rows).without_empty_columns()


def run_table(results: Sequence[JobResult]) -> Table:
    rows = [
        (result.job, result.verdict, duration(result.seconds), result.reason.partition("\n")[0])
        for result in results
    ]
    return Table("Result", [("Job", "Result", "Time", "Why"), *rows]).without_empty_columns()


def _test_row(test: TestResult) -> tuple[str, ...]:
    cycles = "" if test.cycles is None else f"{test.cycles:,}"
    reason = "; ".join([*test.faults, *test.remedies])
    return test.name, test.verdict, duration(test.seconds), cycles, reason
