"""The model of what a job's tests may leave out of a family's kernels."""

from gen_ci.matrix.values import Filled, Model, ProjectPath, Reason, Words

Excuses = dict[Reason, Words[Filled]]


class FamilyReach(Model):
    """The gaps that one family's tests are known to have. Any other fails the job, and so does an
    excuse that is no longer needed. Each excuse is a reason, and a list of names or globs."""

    skipped: Excuses = {}
    """Files of `each` that call an operator for which the family has no kernel."""
    unreached: Excuses = {}
    """Operators that have a kernel, and that no test calls."""
    also: ProjectPath | None = None
    """A further kernel list that the program registers, such as one that its build writes."""
    unlisted: Excuses = {}
    """Operators that are in `also`, and not in the family's own list."""
