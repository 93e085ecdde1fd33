"""What the role's policies must allow, as the workflow's header records it.

The policies live in AWS, out of sight. So a change to the matrix is compared with this record.
"""

import json

from gen_ci.pipeline.project import Project
from gen_ci.store.inventory import keys_of

_PREFIX = "# The store's role must allow "


def header_lines(project: Project) -> list[str]:
    matrix = project.matrix
    if not (matrix.store and (keys := keys_of(project))):
        return []
    subject = f"{matrix.repository}:environment:{matrix.store.environment}"
    return [
        f"{_PREFIX}the subject {json.dumps(f'repo:{subject}')}.",
        *(f"{_PREFIX}the key {json.dumps(key)}." for key in keys),
    ]


def notice(old_workflow: str, new_workflow: str) -> str | None:
    """What to tell the user, if the new workflow needs more than the old one did."""
    old = set(old_workflow.split("\n"))
    added = [
        line.removeprefix(_PREFIX).removesuffix(".")
        for line in new_workflow.split("\n")
        if line.startswith(_PREFIX) and line not in old
    ]
    if not (old_workflow and added):
        return None
    return (
        f"the store's role must allow {' and '.join(added)}: renew its policy by running the "
        "script that `gen-ci store policy` prints"
    )
