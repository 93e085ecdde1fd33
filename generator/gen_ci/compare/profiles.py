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


def _why_not_comparable(test: TestResult, old: TestProfile | None) -> str:
    if not (new := test.profile):
        return test.unprofiled
    # Only the base's runs are repeated. The same program as there cannot have grown.
    varies = old and old.unsteady == UNREPEATABLE and old.digest != new.digest
    return new.unsteady or (UNREPEATABLE if varies else "")
