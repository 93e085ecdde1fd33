"""Fills in `${{ }}` with @actions/expressions, and describes events as GitHub does."""

import json
import re
import subprocess
from pathlib import Path

from rig import INSTALLED

LIBRARY = INSTALLED / "node_modules/@actions/expressions/dist/index.js"
_EXPRESSION = re.compile(r"\$\{\{(.*?)\}\}", re.DOTALL)


def _ask(**request):
    command = ["node", Path(__file__).with_name("evaluate.mjs"), LIBRARY]
    return json.loads(subprocess.check_output(command, input=json.dumps(request), text=True))


def fill(text, **context):
    values = iter(_ask(expressions=_EXPRESSION.findall(text), context=context))
    return _EXPRESSION.sub(lambda _: next(values), text)


def accepted(expressions, contexts):
    return _ask(expressions=expressions, context=dict.fromkeys(contexts), onlyParse=True)


def pull_request(source, author="contributor", head="0" * 40):
    """The payload of a pull request from the repository `source`; None if that is deleted."""
    repository = source and {"full_name": source}
    request = {"number": 7, "user": {"login": author}, "head": {"repo": repository, "sha": head}}
    return {"number": 7, "pull_request": request}
