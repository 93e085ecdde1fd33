"""Who may start a licensed job: once as the workflow's expression, once as a reason for people.

Any code in a licensed job can copy the toolchain, so the rule is about whose code it is.
"""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from gen_ci.matrix.events import EVENTS, PULL_REQUEST_EVENTS
from gen_ci.matrix.expressions import EMBEDDED
from gen_ci.matrix.model import Matrix
from gen_ci.matrix.raw import WorkflowJob
from gen_ci.pipeline.key import GATE
from gen_ci.pipeline.project import Project

DEPENDABOT = "dependabot[bot]"
OPT_IN_VARIABLE = "GEN_CI_LICENSED"  # what a fork sets when the matrix has no store
IS_LICENSED = f"needs.{GATE}.outputs.licensed == 'true'"

# Any use of the `secrets` context but GITHUB_TOKEN, which every job has.
_SECRET = re.compile(r"(?<![\w.'-])secrets(?![\w'-]|\.GITHUB_TOKEN\b)", re.IGNORECASE)


class Event(NamedTuple):
    name: str  # as in github.event_name
    outsider: Literal["fork", "dependabot"] | None = None  # who opened the pull request
    in_home_repository: bool = True
    has_variables: bool = True
    changed: tuple[str, ...] | None = None  # None when unknown


def environment(matrix: Matrix) -> str:
    return matrix.store.environment if matrix.store else "licensed"


def _variables(matrix: Matrix) -> tuple[str, ...]:
    return matrix.store.variables.names if matrix.store else (OPT_IN_VARIABLE,)


def _maintainers_events(matrix: Matrix) -> list[str]:
    """The events that only someone with write access can cause.

    The rule lists these, and not the others, because a caller can bring any event with it.
    """
    others = (name for name in matrix.triggers.events if EVENTS[name].needs_write_access)
    return list(dict.fromkeys(("push", "schedule", "workflow_dispatch", "merge_group", *others)))


def _pull_request_events(matrix: Matrix) -> list[str]:
    return [
        name for name in PULL_REQUEST_EVENTS if name in ("pull_request", *matrix.triggers.events)
    ]


def _is_one_of(events: list[str]) -> str:
    if len(events) == 1:
        return f"github.event_name == '{events[0]}'"
    return f"contains(fromJSON('{json.dumps(events)}'), github.event_name)"


def expression(matrix: Matrix) -> str:
    """The expression that is true when licensed jobs may run."""
    # One variable is enough, so that a fork that is half set up is told which ones it lacks.
    configured = " || ".join(f"vars.{name} != ''" for name in _variables(matrix))
    return (
        f"${{{{ ({_is_one_of(_maintainers_events(matrix))} ||\n"
        f"  ({_is_one_of(_pull_request_events(matrix))} &&\n"
        "  github.event.pull_request.head.repo.full_name == github.repository &&\n"
        f"  github.event.pull_request.user.login != '{DEPENDABOT}')) &&\n"
        f"  (github.repository == '{matrix.repository}' ||\n"
        f"  {configured}) }}}}"
    )


def why_unlicensed(matrix: Matrix, event: Event) -> str | None:
    """Why licensed jobs do not run for this event, and how to get them."""
    if event.outsider:
        who = "a fork" if event.outsider == "fork" else "Dependabot"
        tags = matrix.triggers.reviewed_tags
        place = f"a tag that matches {tags[0]}" if tags else "a branch here, for a new pull request"
        return (
            f"a pull request from {who} gets no licence; "
            f"to run it, a maintainer pushes the reviewed commit to {place}"
        )
    if event.name not in (*_maintainers_events(matrix), *_pull_request_events(matrix)):
        return (
            f"the event {event.name} does not prove write access, and so gets no licence; "
            "to run it, a maintainer starts a manual run"
        )
    if not (event.in_home_repository or event.has_variables):
        names = ", ".join(_variables(matrix))
        return f"this fork has no licence set up; to run it, set the repository variables {names}"
    return None


def licensed_jobs(project: Project) -> set[str]:
    raw = {job_id for job_id, job in project.matrix.jobs.items() if privilege(job)}
    return raw | {job.id for job in project.jobs.values() if job.licensed}


def privilege(job: WorkflowJob) -> str | None:
    """What a job asks for that only a licensed job may have, if anything."""
    permissions = job.permissions
    if permissions == "write-all" or (
        isinstance(permissions, dict) and permissions.get("id-token") == "write"
    ):
        return "`id-token: write`"
    if job.environment is not None:
        return "an environment"
    if job.secrets is not None or any(map(_SECRET.search, expressions(job.texts()))):
        return "a secret"
    return None


def expressions(texts: Iterable[str]) -> Iterator[str]:
    """What stands inside each `${{ }}` of the texts."""
    for text in texts:
        if "${{" in text:
            yield from (expression for expression, _ in EMBEDDED.findall(text))
