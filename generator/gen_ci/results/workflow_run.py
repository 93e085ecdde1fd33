"""The last job's verdict. GitHub counts a skipped job as a success; this does not."""

import json
from typing import Any, NamedTuple

from gen_ci.pipeline.key import GATE
from gen_ci.pipeline.project import Project


class Outcome(NamedTuple):
    job: str
    result: str
    is_fine: bool
    reason: str = ""


def outcomes(project: Project, needs: dict[str, Any]) -> list[Outcome]:
    """Judge each job from the workflow's `needs` context."""
    excused = json.loads(needs.get(GATE, {}).get("outputs", {}).get("skipped") or "{}")
    judged: dict[str, Outcome] = {}
    for job in (*(job for job in needs if job not in project.needs), *project.needs):
        if job not in needs:
            judged[job] = Outcome(job, "missing", False, "the workflow is stale: run `gen-ci`")
        elif (result := needs[job]["result"]) != "skipped":
            judged[job] = Outcome(job, result, result == "success")
        elif job in excused:
            judged[job] = Outcome(job, result, True, excused[job])
        else:
            judged[job] = _unforeseen_skip(project, job, judged)
    return list(judged.values())


def _unforeseen_skip(project: Project, job: str, judged: dict[str, Outcome]) -> Outcome:
    for need in project.needs.get(job, ()):
        if judged[need].result != "success":
            return Outcome(job, "skipped", judged[need].is_fine, f"it needs {need}")
    if "if" in project.matrix.jobs.get(job, {}):
        return Outcome(job, "skipped", True, "its own `if` is false")
    return Outcome(job, "skipped", False, "it should have run")
