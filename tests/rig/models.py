"""Parts of a matrix, for tests that need no file."""

import json

from gen_ci.matrix.validation import validate


def model_of(model, keys):
    """As if the keys had been typed, which makes each number a text."""
    made, problems = validate(model, json.loads(json.dumps(keys), parse_int=str, parse_float=str))
    assert problems == []
    return made
