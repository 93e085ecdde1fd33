"""What a job found. `result.json` holds one `JobResult`, and every report renders from it."""

from typing import Annotated, Literal

from pydantic import PlainSerializer

from gen_ci.findings import Finding
from gen_ci.results.comparison import Comparison
from gen_ci.results.images import ImageResult
from gen_ci.results.record import Record

RESULT_FILE = "result.json"

Verdict = Literal["passed", "failed", "skipped"]
Diagnostic = Annotated[Finding, PlainSerializer(Finding._asdict)]


class TestResult(Record):
    """One run of one program."""

    name: str
    seconds: float
    cycles: int | None = None
    costs: dict[str, int] = {}
    """What each case and each of its operators took, by the board's clock."""
    cost_unit: str | None = None
    inputs: str = ""
    """A digest of its arguments and of the files that they name, without the program."""
    faults: list[str] = []
    """Why it failed."""
    remedies: list[str] = []
    excerpt: str = ""
    """Of a failed test: its command, and the end of its output."""

    @property
    def verdict(self) -> Verdict:
        return "failed" if self.faults else "passed"


class JobResult(Record):
    job: str
    verdict: Verdict
    reason: str = ""
    """Why it failed or was skipped."""
    exit_code: int = 0
    """With which gen-ci exits because of it. That of a skip counts only if no job ran."""
    seconds: float | None = None
    times: dict[str, float] = {}
    """The seconds that each part of the job took."""
    tests: list[TestResult] = []
    images: list[ImageResult] = []
    comparison: Comparison | None = None
    diagnostics: list[Diagnostic] = []
    """Faults that have a place in a file."""
    folder: str | None = None
    """Where it worked, from the project's root."""
    artifacts: str | None = None
    """The file that holds its artifacts, from the project's root."""
