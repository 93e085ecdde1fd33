"""Tells the stages whose `if` no pull request can make true, such as one for tags."""

import re

from gen_ci.matrix import expressions
from gen_ci.matrix.events import PULL_REQUEST_EVENTS
from gen_ci.matrix.triggers import Triggers
from gen_ci.pipeline.evaluation import may_be
from gen_ci.pipeline.input_defaults import at_defaults

_ANY_PULL_REQUEST = {"ref": "refs/pull/1/merge", "ref_name": "1/merge", "ref_type": "branch"}
_NAMES_A_NUMBER = re.compile(r"pull/\d|\d/merge|'/?\d+/?'", re.IGNORECASE)


def may_run_for_a_pull_request(condition: str, triggers: Triggers) -> bool:
    """True in any doubt."""
    text = condition if "${{" in condition else f"${{{{ {condition} }}}}"
    # A caller chooses the inputs and the types. A pull request that is `closed` has its base's ref.
    is_called = "workflow_call" in triggers.events
    may_be_closed = is_called or "closed" in triggers.events.get("pull_request", {}).get(
        "types", ()
    )
    known = {} if may_be_closed or _NAMES_A_NUMBER.search(text) else _ANY_PULL_REQUEST
    (expression, _), *_ = expressions.EMBEDDED.findall(
        text if is_called else at_defaults(text, triggers.inputs)
    )
    term = expressions.parse(expression, expressions.CONTEXTS)
    return any(may_be(True, term, known | {"event_name": name}) for name in PULL_REQUEST_EVENTS)
