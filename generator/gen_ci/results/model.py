"""What a job found. `result.json` holds one `JobResult`, and every report renders from it."""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import PlainSerializer

from gen_ci.findings import Finding
from gen_ci.results.comparison import Comparison
from gen_ci.results.images import ImageResult
from gen_ci.results.profile import JobProfile, TestProfile
from gen_ci.results.record import Record

RESULT_FILE = "result.json"

Verdict = Literal["passed", "failed", "skipped"]
CaseVerdict = Literal[Verdict, "broken"]
TestVerdict = Literal[CaseVerdict, "flaky"]
Diagnostic = Annotated[Finding, PlainSerializer(Finding._asdict)]


class Case(Record):
    """One case of a test framework."""

    name: str
    verdict: CaseVerdict
    message: str = ""
    """The assertion that failed, or why the case is skipped or broken."""
    file: str | None = None
    """From the folder in which gen-ci ran if it is the project's, and otherwise as printed."""
    line: int | None = None
    seconds: float | None = None

    @property
    def place(self) -> str:
        return ":".join(str(part) for part in (self.file, self.line) if self.file and part)


class TestResult(Record):
    """One run of one program, or one JUnit file that a script wrote."""

    name: str
    seconds: float
    cycles: int | None = None
    costs: dict[str, int] = {}
    """What each case and each of its operators took, by the board's clock."""
    cost_unit: str | None = None
    inputs: str = ""
    """A digest of its arguments and of the files that they name, without the program."""
    profile: TestProfile | None = None
    unprofiled: str = ""
    """Why it has no profile, if its stage asks for one."""
    cases: list[Case] = []
    faults: list[str] = []
    """Why it failed."""
    remedies: list[str] = []
    excerpt: str = ""
    """Of a failed test: its command, and the end of its output."""

    skipped: str = ""
    """Why it did not run."""
    broken: str = ""
    """The matrix's reason for which it is known to fail. It excuses the faults."""
    failed_tries: list[str] = []
    """Why each try before the last one failed."""

    @property
    def verdict(self) -> TestVerdict:
        if self.skipped:
            return "skipped"
        if self.faults:
            return "broken" if self.broken else "failed"
        return "flaky" if self.failed_tries else "passed"

    @property
    def failed_cases(self) -> list[Case]:
        return [case for case in self.cases if case.verdict == "failed"]

    @property
    def stands_as_a_case(self) -> bool:
        """Whether totals must count the test itself, as none of its cases has its verdict."""
        return all(case.verdict != self.verdict for case in self.cases)


def count_cases(tests: Iterable[TestResult]) -> Counter[TestVerdict]:
    counts: Counter[TestVerdict] = Counter()
    for test in tests:
        counts.update(case.verdict for case in test.cases)
        if test.stands_as_a_case:
            counts[test.verdict] += 1
    return counts


class Reach(Record):
    """How much of what there is to test a job's tests call."""

    goals: str
    """What is counted, as a report names it after "7 of"."""
    total: int
    unreached: list[str]


class JobResult(Record):
    job: str
    verdict: Verdict
    reason: str = ""
    """Why it failed or was skipped."""
    reused: bool = False
    """It did not run, because nothing that it depends on has changed since it passed."""
    exit_code: int = 0
    """With which gen-ci exits because of it. That of a skip counts only if no job ran."""
    seconds: float | None = None
    times: dict[str, float] = {}
    """The seconds that each part of the job took."""
    cache_hits: int = 0
    """How many compilations ccache saved."""
    cache_misses: int = 0
    test_names: list[str] = []
    """All of its tests, sorted, whether they ran or not."""
    tests: list[TestResult] = []
    """Those that this run chose."""
    shard: tuple[int, int] | None = None
    """Which share of the tests it had, counted from 1, and of how many shares."""
    still_failing: list[str] = []
    """Tests that this run left out, and that failed when they last ran."""
    reach: Reach | None = None
    note: str = ""
    """What its core says that a reader of the tests should know."""
    junit: list[TestResult] = []
    """The JUnit files that its scripts wrote."""
    images: list[ImageResult] = []
    profile: JobProfile | None = None
    comparison: Comparison | None = None
    diagnostics: list[Diagnostic] = []
    """Faults that have a place in a file."""
    unchecked: str = ""
    """What could not be checked, and why, in a line each."""
    warnings: list[Diagnostic] = []
    """Those of compilers, on the lines that the change has touched."""
    folder: str | None = None
    """Where it worked, from the project's root."""
    artifacts: str | None = None
    """The file that holds its artifacts, from the project's root."""

    def fail(self, reason: str, exit_code: int) -> None:
        """A job that fails hands on no artifacts."""
        self.verdict, self.reason, self.exit_code = "failed", reason, exit_code
        self.artifacts = None

    def note_unchecked(self, what: str) -> None:
        self.unchecked = f"{self.unchecked}\n{what}".strip()

    @property
    def left_out(self) -> list[str]:
        """The tests that did not run. With any, the result is only a partial one."""
        ran = {test.name for test in self.tests}
        return [name for name in self.test_names if name not in ran]

    @property
    def tests_and_junit(self) -> list[TestResult]:
        return [*self.junit, *self.tests]
