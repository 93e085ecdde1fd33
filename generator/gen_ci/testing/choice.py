"""Which of a job's tests a run is for, and what the last run found."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gen_ci.errors import FailureError, InputError
from gen_ci.findings import unknown
from gen_ci.results.model import JobResult
from gen_ci.testing.globs import matches


class FailedTestsError(FailureError):
    """The chosen tests have all run, and some have failed, or they leave a gap."""


class TestFilter(NamedTuple):
    """Each part that is given narrows the choice. The default chooses every test."""

    globs: Sequence[str] = ()
    failed: bool = False  # only those that failed when they last ran
    shard: tuple[int, int] | None = None  # which share, counted from 1, and of how many

    @property
    def is_rerun(self) -> bool:
        return bool(self.globs or self.failed)

    def choose(self, names: Iterable[str], earlier: JobResult | None) -> list[str]:
        chosen = sorted(names)
        if self.shard:
            chosen = chosen[self.shard[0] - 1 :: self.shard[1]]
        if self.globs:
            chosen = [name for name in chosen if any(_names(glob, name) for glob in self.globs)]
        if self.failed:
            failures = failed_tests(earlier)
            chosen = [name for name in chosen if name in failures]
        return chosen

    def require_matches(self, results: Sequence[JobResult]) -> None:
        """Refuse a glob that names no test. Only the end of a run shows what `each` finds."""
        if any(result.verdict == "failed" and not result.test_names for result in results):
            return  # that job, or one that needs it, might have had the test
        names = dict.fromkeys(name for result in results for name in result.test_names)
        for glob in self.globs:
            if not any(_names(glob, name) for name in names):
                raise InputError(unknown("test", glob, names))


def _names(glob: str, test: str) -> bool:
    """`unit/test_add` answers to that, to `unit` and to `test_add`."""
    key, _, file = test.partition("/")
    return any(matches(name, glob) for name in (test, key, file) if name)


def failed_tests(earlier: JobResult | None) -> set[str]:
    if not earlier:
        return set()
    return {*earlier.still_failing, *(t.name for t in earlier.tests if t.verdict == "failed")}
