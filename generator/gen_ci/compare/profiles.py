"""What changed between two profiles of a test, and which limits they leave unchecked."""

from collections.abc import Iterator, Mapping

from gen_ci.matrix.compare import Compare
from gen_ci.results.comparison import Change, NotComparable, ProfileChange
from gen_ci.results.model import JobResult, TestResult
from gen_ci.results.profile import UNREPEATABLE, TestProfile

LISTED_FUNCTIONS = 20


def profile_changes(
    before: TestResult, after: TestResult
) -> Iterator[ProfileChange | NotComparable]:
    old, new = before.profile, after.profile
    if not new:
        why = after.unprofiled
    elif not old:
        why = f"the base has no profile: {before.unprofiled or 'it did not start'}"
    elif old.digest == new.digest and old.instructions != new.instructions:
        why = new.unsteady or UNREPEATABLE
    elif not (why := new.unsteady or old.unsteady):
        change = ProfileChange(
            test=after.name,
            instructions=Change(name="", before=old.instructions, after=new.instructions),
            functions=_largest_changes(old.functions, new.functions),
        )
        if old.stack is not None and new.stack is not None:
            change.stack = Change(name="", before=old.stack, after=new.stack)
            if change.stack.change and old.frames and new.frames:
                change.frames = _largest_changes(old.frames, new.frames)
        elif new.stack is not None:
            yield NotComparable(name=f"the stack of {after.name}", reason="the base has no peak")
        yield change
    if why:
        yield NotComparable(name=f"the profile of {after.name}", reason=why)


def _largest_changes(old: Mapping[str, int], new: Mapping[str, int]) -> list[Change]:
    names = sorted(name for name in {*old, *new} if old.get(name, 0) != new.get(name, 0))
    changes = [Change(name=n, before=old.get(n, 0), after=new.get(n, 0)) for n in names]
    return sorted(changes, key=lambda each: -abs(each.change))[:LISTED_FUNCTIONS]


def unchecked_limits(limits: Compare, head: JobResult, base: JobResult | None) -> Iterator[str]:
    """A test that could not be measured must not pass for one within its limit."""
    old = {test.name: test.profile for test in base.tests} if base else {}
    gaps = [(test, _why_not_comparable(test, old.get(test.name))) for test in head.tests]
    for test, why in gaps if limits.cycles else ():
        if why and not (test.costs or test.cycles):
            yield f"`compare.cycles` cannot be checked for {test.name}: {why}"
            break
    for test, why in gaps if limits.stack else ():
        if reason := why or (test.profile and test.profile.no_stack):
            yield f"`compare.stack` cannot be checked for {test.name}: {reason}"
            break


def limits_without_a_base(limits: Compare, head: JobResult, base: JobResult) -> Iterator[str]:
    """A test that passes at the base and gives no figure there may have grown by any amount.

    No change can mend its base, so `Accept-Growth` excuses these. One that fails at the base is
    left alone, as a base that does not build is.
    """
    old = {test.name: test for test in base.tests if test.verdict == "passed"}
    gaps: dict[str, str] = {}  # the first for each limit
    for test in head.tests:
        before = old.get(test.name)
        if not (before and before.inputs == test.inputs and test.profile):
            continue  # it is new or changed, or `unchecked_limits` has a reason of its own
        if limits.cycles and not (before.profile or test.costs or test.cycles):
            gaps.setdefault("cycles", f"{test.name}: the base has no profile: {before.unprofiled}")
        if limits.stack and not before.profile:
            gaps.setdefault("stack", f"{test.name}: the base has no profile: {before.unprofiled}")
        elif limits.stack and before.profile and (why := before.profile.no_stack):
            gaps.setdefault("stack", f"{test.name}: the base has no peak: {why}")
    for key, gap in gaps.items():
        yield f"`compare.{key}` cannot be checked for {gap}; `Accept-Growth` would allow that"


def _why_not_comparable(test: TestResult, old: TestProfile | None) -> str:
    if not (new := test.profile):
        return test.unprofiled
    # Only the base's runs are repeated. The same program as there cannot have grown.
    varies = old and old.unsteady == UNREPEATABLE and old.digest != new.digest
    return new.unsteady or (UNREPEATABLE if varies else "")
