"""`summary.md`: one job's report as Markdown, for a later job to post."""

from collections.abc import Iterator

from gen_ci.results import job_tables
from gen_ci.results.model import JobResult
from gen_ci.results.table import Block, Paragraph
from gen_ci.system.text import printable

SUMMARY_FILE = "summary.md"


def summary(result: JobResult) -> str:
    return printable("".join(block.as_markdown() for block in _blocks(result)))


def _blocks(result: JobResult) -> Iterator[Block]:
    if result.verdict != "failed":  # a failure has its own heading
        yield Paragraph(f"{result.job} {result.verdict}.")
    yield from job_tables.causes(result)
    yield from job_tables.job_tables(result)
    if result.comparison:
        from gen_ci.results.comparison_report import comparison_report

        if report := comparison_report([result]):
            yield report
