"""Decides the workflow's `on`, and which runs a newer one cancels."""

import re
from typing import Any

from gen_ci.matrix.triggers import Input, Triggers
from gen_ci.pipeline.input_defaults import quoted

_TAG_PUSH = "github.event_name == 'push' && github.ref_type == 'tag'"


def events(triggers: Triggers) -> dict[str, Any]:
    """Each event with its settings, or with None."""
    # In this order, a `!` pattern of the release tags cannot take away a reviewed tag.
    push = {"branches": triggers.branches, "tags": [*triggers.tags, *triggers.reviewed_tags]}
    on: dict[str, Any] = {}
    if push := {key: patterns for key, patterns in push.items() if patterns}:
        on["push"] = push
    if triggers.schedule:
        on["schedule"] = [{"cron": line} for line in triggers.schedule]
    # A merge queue waits for ever for a required check that its event does not start.
    on |= {"pull_request": {}, "merge_group": {}, "workflow_dispatch": {}}
    for name, filters in triggers.events.items():
        on[name] = on.get(name, {}) | filters
    for name in on.keys() & {"workflow_dispatch", "workflow_call"} if triggers.inputs else ():
        on[name] = {"inputs": {key: _input(each, name) for key, each in triggers.inputs.items()}}
    return {name: settings or None for name, settings in on.items()}


def _input(declared: Input, event: str) -> dict[str, Any]:
    is_choice = declared.type == "choice" and event == "workflow_dispatch"
    has_only_text = event == "workflow_call" and declared.type in ("choice", "environment")
    default = declared.value
    keys = {
        "description": declared.description,
        "type": "string" if has_only_text else declared.type,
        "options": declared.options if is_choice else None,
        # A caller that must give the input could never use its default.
        "required": (declared.required and (event != "workflow_call" or default == "")) or None,
        "default": int(default) if isinstance(default, float) and default.is_integer() else default,
    }
    return {key: value for key, value in keys.items() if value not in (None, "")}


def superseded_runs(triggers: Triggers) -> str:
    """The expression that is true of a run that the next one for its ref makes pointless."""
    pull_request = "github.event_name == 'pull_request'"
    if not triggers.tags:
        return f"({pull_request} || ({_TAG_PUSH}))"
    # A release is never cut short. An expression has no globs, so a tag that starts like one of
    # theirs counts as a release.
    starts = dict.fromkeys(re.split(r".?[?+]|[*[\\]", tag)[0] for tag in triggers.tags)
    releases = (f"startsWith(github.ref_name, {quoted(s)})" for s in starts if s[:1] != "!")
    return f"({pull_request} || ({_TAG_PUSH} && !({' || '.join(releases)})))"
