"""The files in a job's reports folder that render from its result."""

from pathlib import Path

from gen_ci.files import write_atomically
from gen_ci.results.model import RESULT_FILE, JobResult


def write_reports(result: JobResult, folder: Path) -> None:
    if result.tests:
        from gen_ci.results.junit import junit_xml

        write_atomically(folder / "junit.xml", junit_xml(result))
    write_atomically(folder / RESULT_FILE, f"{result.model_dump_json(indent=2)}\n".encode())
