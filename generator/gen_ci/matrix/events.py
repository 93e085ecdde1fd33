"""GitHub's events: what each one takes, and who can cause it."""

from typing import Any, NamedTuple

from gen_ci.findings import unknown
from gen_ci.matrix.values import as_words


class EventKind(NamedTuple):
    needs_write_access: bool  # to cause it; otherwise a stranger can
    types: str = ""  # its activity types, separated by spaces
    keys: str = ""  # the others that it takes, likewise


_EDITS = "created edited deleted"
_TRIAGE = "labeled unlabeled locked unlocked"
_ASSIGNMENT = "assigned unassigned milestoned demilestoned"

EVENTS = {
    "branch_protection_rule": EventKind(True, _EDITS),
    "check_run": EventKind(False, "created rerequested completed requested_action"),
    "check_suite": EventKind(False, "completed"),
    "create": EventKind(True),
    "delete": EventKind(True),
    "deployment": EventKind(True),
    "deployment_status": EventKind(True),
    "discussion": EventKind(
        False,
        f"{_EDITS} {_TRIAGE} transferred pinned unpinned category_changed answered unanswered",
    ),
    "discussion_comment": EventKind(False, _EDITS),
    "fork": EventKind(False),
    "gollum": EventKind(False),
    "issue_comment": EventKind(False, _EDITS),
    "issues": EventKind(
        False,
        f"opened edited deleted closed reopened transferred pinned unpinned typed untyped "
        f"{_TRIAGE} {_ASSIGNMENT}",
    ),
    "label": EventKind(True, _EDITS),
    "merge_group": EventKind(True, "checks_requested", "branches branches-ignore"),
    "milestone": EventKind(True, f"{_EDITS} opened closed"),
    "page_build": EventKind(True),
    "public": EventKind(True),
    "pull_request": EventKind(
        False,
        f"opened edited closed reopened synchronize converted_to_draft ready_for_review enqueued "
        f"dequeued review_requested review_request_removed auto_merge_enabled auto_merge_disabled "
        f"{_TRIAGE} {_ASSIGNMENT}",
        "branches branches-ignore",
    ),
    "pull_request_review": EventKind(False, "submitted edited dismissed"),
    "pull_request_review_comment": EventKind(False, _EDITS),
    "push": EventKind(True, keys="paths paths-ignore"),
    "registry_package": EventKind(True, "published updated"),
    "release": EventKind(True, f"{_EDITS} published unpublished prereleased released"),
    "repository_dispatch": EventKind(True, keys="types"),  # its types are the sender's own
    "status": EventKind(False),
    "watch": EventKind(False, "started"),
    "workflow_call": EventKind(False),  # a called workflow has its caller's event
}
# These run a pull request's code, so who wrote that code matters, not who caused the event.
PULL_REQUEST_EVENTS = ("pull_request", "pull_request_review", "pull_request_review_comment")

_STRANGERS_CODE = "it would give the repository's secrets to a run that a stranger's code can steer"
_REFUSED = {
    "pull_request_target": f"{_STRANGERS_CODE}; use `reviewed_tags`",
    "workflow_run": f"{_STRANGERS_CODE}; use `workflow_call`",
    "schedule": "use `triggers.schedule`",
    "workflow_dispatch": "it is always there, and takes `triggers.inputs`",
}


def event_name(name: str) -> str:
    if name in _REFUSED:
        raise ValueError(f"{name} is refused: {_REFUSED[name]}")
    if name not in EVENTS:
        raise ValueError(unknown("event", name, EVENTS))
    return name


def event_filters(value: Any) -> dict[str, list[str]]:
    """What follows an event's name: nothing, or lists by key."""
    if value in ("", "~", "null"):
        return {}
    if not isinstance(value, dict):
        raise ValueError("expected nothing, or a mapping such as {types: [created]}")
    filters = {key: as_words(items) for key, items in value.items()}
    for key, items in filters.items():
        if not (isinstance(items, list) and items and all(isinstance(i, str) and i for i in items)):
            raise ValueError(f"`{key}` takes a list of texts")
        if any("${{" in item for item in items):
            raise ValueError(f"`{key}` takes no `${{{{ }}}}` expression")
    return {key: list(map(str, items)) for key, items in filters.items()}


def fault_in_filters(name: str, filters: dict[str, list[str]]) -> str | None:
    kind = EVENTS[name]
    keys = [*kind.keys.split(), *(["types"] if kind.types else [])]
    for key in filters:
        if name == "pull_request" and key.startswith("paths"):
            return f"with `{key}`, the required check would wait for ever; use `ignore`"
        if name == "push" and key.startswith(("branches", "tags")):
            return "use `triggers.branches` and `triggers.tags`"
        if name == "workflow_call":
            return "it takes `triggers.inputs`, and the caller gives it `secrets: inherit`"
        if key not in keys:
            return unknown("key", key, keys)
        if f"{key}-ignore" in filters:
            return f"give either `{key}` or `{key}-ignore`, not both"
    types = filters.get("types", [])
    if kind.types and (strays := [each for each in types if each not in kind.types.split()]):
        return unknown("type", strays[0], kind.types.split())
    if name == "pull_request" and types and not {"opened", "synchronize"} <= set(types):
        return "`types` must have opened and synchronize, or a new commit would get no check"
    return None
