"""Fills in `${{ }}` with @actions/expressions, and describes events as GitHub does."""

import json
import re
import subprocess
from pathlib import Path

from rig import INSTALLED

LIBRARY = INSTALLED / "node_modules/@actions/expressions/dist/index.js"
_EXPRESSION = re.compile(r"\$\{\{(.*?)\}\}", re.DOTALL)


def fill(text, **context):
    request = {"expressions": _EXPRESSION.findall(text), "context": context}
    output = subprocess.check_output(
        ["node", Path(__file__).with_name("evaluate.mjs"), LIBRARY],
        input=json.dumps(request),
        text=True,
    )
    values = iter(json.loads(output))
    return _EXPRESSION.sub(lambda _: next(values), text)


def pull_request(source, author="contributor", head="0" * 40):
    """The payload of a pull request from the repository `source`; None if that is deleted."""
    repository = source and {"full_name": source}
    request = {"number": 7, "user": {"login": author}, "head": {"repo": repository, "sha": head}}
    return {"number": 7, "pull_request": request}
