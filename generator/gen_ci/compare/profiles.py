"""What changed between two profiles of a test, and which limits they leave unchecked."""

from collections.abc import Iterator, Mapping

from gen_ci.matrix.compare import Compare
from gen_ci.results.comparison import Change, Comparison, NotComparable, ProfileChange
from gen_ci.results.model import JobResult, TestResult
from gen_ci.results.profile import UNREPEATABLE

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


def unchecked_limits(limits: Compare, head: JobResult, found: Comparison) -> Iterator[str]:
    """A test that could not be measured must not pass for one within its limit."""
    for test in head.tests if limits.cycles else ():
        if test.unprofiled and not (test.costs or test.cycles):
            yield f"`compare.cycles` cannot be checked for {test.name}: {test.unprofiled}"
            break
    for test in head.tests if limits.stack else ():
        if why := test.unprofiled or (test.profile and test.profile.no_stack):
            yield f"`compare.stack` cannot be checked for {test.name}: {why}"
            break

    # Among others, a test whose figures vary is only named. Alone, it would make a limit idle.
    profiles = [test.profile for test in head.tests if test.profile]
    reasons = [each.reason for each in found.not_comparable if each.reason == UNREPEATABLE]
    reasons += (each.unsteady for each in profiles if each.unsteady)
    if profiles and len(reasons) >= len(profiles) and not found.profiles:
        if limits.cycles and not any(test.costs or test.cycles for test in head.tests):
            yield f"`compare.cycles` has no comparable test to hold: {reasons[0]}"
        if limits.stack:
            yield f"`compare.stack` has no comparable test to hold: {reasons[0]}"
