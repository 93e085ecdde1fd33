"""The files in a job's reports folder that render from its result."""

from collections.abc import Callable, Iterator
from pathlib import Path

from pydantic import ValidationError

from gen_ci.results import job_tables
from gen_ci.results.model import RESULT_FILE, JobResult
from gen_ci.results.profile import COVERAGE_FILE, lcov
from gen_ci.results.table import Block, Paragraph
from gen_ci.system.files import write_atomically
from gen_ci.system.text import printable

SUMMARY_FILE = "summary.md"  # for a later job to post
MAX_RESULT_BYTES = 256 << 20


def write_reports(
    result: JobResult, folder: Path, redact: Callable[[Path], None] = lambda _: None
) -> None:
    if result.tests_and_junit or result.test_names:
        from gen_ci.results.junit import junit_xml

        write_atomically(folder / "junit.xml", junit_xml(result))
    if result.profile and result.profile.lines:
        write_atomically(folder / COVERAGE_FILE, lcov(result.profile.lines))
    write_atomically(folder / RESULT_FILE, f"{result.model_dump_json(indent=2)}\n".encode())
    redact(folder / "junit.xml")
    redact(folder / RESULT_FILE)
    # Markdown escapes text, so a secret is masked before it becomes Markdown.
    masked = read_result(folder / RESULT_FILE) or JobResult(job=result.job, verdict=result.verdict)
    (folder / SUMMARY_FILE).unlink(missing_ok=True)  # a script may have left a link there
    summary = "".join(block.as_markdown() for block in _summary(masked))
    write_atomically(folder / SUMMARY_FILE, printable(summary).encode())


def _summary(result: JobResult) -> Iterator[Block]:
    if result.verdict != "failed":  # a failure has its own heading
        yield Paragraph(f"{result.job} {result.verdict}.")
    yield from job_tables.causes(result)
    yield from job_tables.job_tables(result)
    if result.comparison:
        from gen_ci.results.comparison_report import comparison_report

        if report := comparison_report([result]):
            yield report


def read_result(file: Path) -> JobResult | None:
    """Nothing if the file is missing or damaged. Its text is whatever the file's writer chose."""
    try:
        if file.is_file() and file.stat().st_size <= MAX_RESULT_BYTES:
            return JobResult.model_validate_json(file.read_bytes())
    except (OSError, ValidationError):
        pass
    return None
