"""Compares a job with a base commit. Whatever goes wrong with the base fails nothing."""

from gen_ci.compare.base import Base
from gen_ci.compare.limits import compare
from gen_ci.errors import GenCiError
from gen_ci.progress import Progress
from gen_ci.results.model import JobResult
from gen_ci.run.baseline import Baseline
from gen_ci.run.machine import Machine
from gen_ci.steps.workspace import Workspace
from gen_ci.system.children import Children


class Against:
    """Make one before the job's scripts run, since they may change its repository."""

    def __init__(
        self, base: Base, workspace: Workspace, received: list[str], machine: Machine
    ) -> None:
        self._commit, self._workspace = base.commit, workspace
        self._baseline: Baseline | str  # text says why there is none
        try:
            self._baseline = base.why_missing or Baseline(workspace, base.commit, received, machine)
        except (GenCiError, OSError) as error:
            self._baseline = workspace.for_people(str(error))

    def setup_ended(self) -> None:
        if isinstance(self._baseline, Baseline):
            self._baseline.setup_ended()

    def compare(self, head: JobResult, children: Children, progress: Progress) -> list[str]:
        """Record the comparison in `head`, and return the limits that the change broke.

        The base's programs belong to `children`, which can be stopped without failing the job.
        """
        base = self._base_result(head, children, progress)
        if limits := self._workspace.job.stage.compare:
            head.comparison = compare(limits, head, base, self._commit)
            return head.comparison.faults
        if isinstance(base, str):  # the job ran on the base only for the jobs that need it
            progress.note(f"No baseline: {base}")
        return []

    def _base_result(
        self, head: JobResult, children: Children, progress: Progress
    ) -> JobResult | str:
        if isinstance(self._baseline, str):
            return self._baseline
        progress.note(f"Running it on the base, {self._commit[:12]}")
        try:
            return self._baseline.run(head, children)
        except (GenCiError, OSError) as error:
            self._workspace.children.raise_if_stopped()
            return f"the base fails: {self._workspace.for_people(str(error))}"
