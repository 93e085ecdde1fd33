"""The files in a job's reports folder that render from its result."""

from collections.abc import Callable
from pathlib import Path

from pydantic import ValidationError

from gen_ci.results.model import RESULT_FILE, JobResult
from gen_ci.results.profile import COVERAGE_FILE, lcov
from gen_ci.results.summary import SUMMARY_FILE, summary
from gen_ci.system.files import write_atomically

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
    write_atomically(folder / SUMMARY_FILE, summary(masked).encode())


def read_result(file: Path) -> JobResult | None:
    """Nothing if the file is missing or damaged. Its text is whatever the file's writer chose."""
    try:
        if file.is_file() and file.stat().st_size <= MAX_RESULT_BYTES:
            return JobResult.model_validate_json(file.read_bytes())
    except (OSError, ValidationError):
        pass
    return None
