"""What a job found. `result.json` holds one `JobResult`, and every report renders from it."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, PlainSerializer

from gen_ci.findings import Finding

RESULT_FILE = "result.json"

Verdict = Literal["passed", "failed", "skipped"]
Diagnostic = Annotated[Finding, PlainSerializer(Finding._asdict)]


class Record(BaseModel):
    """All text in a record is printable, and holds no secret."""

    model_config = ConfigDict(defer_build=True)


class TestResult(Record):
    """One run of one program."""

    name: str
    seconds: float
    cycles: int | None = None
    faults: list[str] = []
    """Why it failed."""
    remedies: list[str] = []
    excerpt: str = ""
    """Of a failed test: its command, and the end of its output."""

    @property
    def verdict(self) -> Verdict:
        return "failed" if self.faults else "passed"


class RegionResult(Record):
    """One memory region, in bytes."""

    name: str
    size: int
    used: int
    reserved: int
    over: int
    largest: list[tuple[str, int]] = []
    """Of a region that overflows: the largest symbols and their sizes."""


class ImageResult(Record):
    """A linked program, held against its core's memory."""

    name: str
    core: str
    regions: list[RegionResult]
    faults: list[str]
    """Why it does not fit."""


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
    diagnostics: list[Diagnostic] = []
    """Faults that have a place in a file."""
    folder: str | None = None
    """Where it worked, from the project's root."""
    artifacts: str | None = None
    """The file that holds its artifacts, from the project's root."""
