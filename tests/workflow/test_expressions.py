"""Users' expressions: what is refused, and what defaults give, beside GitHub's own evaluator."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gen_ci.errors import InvalidFileError
from gen_ci.matrix.expressions import parse
from gen_ci.matrix.triggers import Input
from gen_ci.pipeline.input_defaults import value_by_default, with_defaults
from gen_ci.pipeline.project import load
from gen_ci.workflow.render import render
from rig.expressions import LIBRARY, accepted, fill

INPUTS = {
    "text": Input(default="It's"),
    "empty": Input(),
    "on": Input(type="boolean", default="true"),
    "off": Input(type="boolean"),
    "count": Input(type="number", default="3"),
}
LITERALS = ["true", "false", "null", "0", "3", "-1.5", "0xff", "''", "'3'", "'it''S'", "'true'"]
PIECES = [
    *LITERALS,
    *"()[].,!*'\"=&|<>-+ \n\xa0é",
    *("==", "!=", "&&", "||", "<=", "1e3", ".5", "1.", "0o7", "1_0", "NaN", "Infinity", "True"),
    *("github", "GitHub", "env", "a-b", "contains(", "toJSON(", "case(", "nope(", "x"),
]


def expressions(atoms, *forms):
    forms += ("{} && {}", "{} || {}", "({}) == ({})", "({}) != ({})", "({}) < ({})", "!({})")
    forms += ("contains({}, {})", "startsWith({}, {})", "format('{{0}}-{{1}}', {}, {})")
    return st.recursive(
        st.sampled_from(atoms),
        lambda inner: st.builds(str.format, st.sampled_from(forms), inner, inner),
        max_leaves=5,
    )


@st.composite
def nearly_valid(draw):
    atoms = [*LITERALS, "github", "github.ref", "github.*.true"]
    text = draw(expressions(atoms, "({})[{}]", "{}.x", "case({}, {}, 1)", "{} >= {}"))
    at, length = draw(st.integers(0, len(text))), draw(st.integers(0, 1))
    return text[:at] + draw(st.sampled_from(["", *PIECES])) + text[at + length :]


def sample(strategy, count):
    """The same examples on every run, all at once, so that Node starts once."""
    found = set()
    settings(max_examples=count)(given(strategy)(lambda text: found.add(text)))()
    return sorted(found)


@pytest.fixture
def _evaluator(need):
    need("node")
    need(LIBRARY)


def parses(text):
    try:
        return bool(parse(text, ("github",)))
    except ValueError:
        return False


@pytest.mark.usefixtures("_evaluator")
def test_the_parser_agrees_with_githubs():
    texts = sample(nearly_valid() | st.lists(st.sampled_from(PIECES), max_size=4).map("".join), 600)
    for depth in (48, 49, 50):
        texts += ["(" * depth + "1" + ")" * depth, "!" * depth + "1", "github" + ".a" * depth]
    # The library lets these two pass, and gen-ci does not: no expression, and a comma before `)`.
    texts = [text for text in texts if text.strip() and not re.search(r",\s*\)", text)]
    theirs = dict(zip(texts, accepted(texts, ["github"]), strict=True))
    assert {text: parses(text) for text in texts} == theirs
    assert 50 < sum(theirs.values()) < len(texts) - 50


@pytest.mark.usefixtures("_evaluator")
def test_defaults_are_the_same_here_in_a_push_and_in_a_manual_run():
    atoms = [*LITERALS, *(f"inputs.{name}" for name in INPUTS), "inputs['Text']"]
    texts = [f"${{{{ {text} }}}}" for text in sample(expressions(atoms), 200)]
    here = [value_by_default(text, INPUTS) for text in texts]
    manual = {name: each.value for name, each in INPUTS.items()}
    assert fill("\n".join(texts), inputs=manual).split("\n") == here
    texts = [text for text in texts if "empty" not in text]  # which a push has as null
    in_workflow = with_defaults("\n".join(texts), INPUTS)
    assert fill(in_workflow, inputs={}) == fill("\n".join(texts), inputs=manual)
    chosen = {"text": "x", "on": False, "off": True, "count": 0}
    assert fill(in_workflow, inputs=chosen) == fill("\n".join(texts), inputs=chosen)


@pytest.mark.parametrize(
    ("place", "text", "message"),
    [
        ("env", '${{ github.ref == "main" }}', "stages.a.env.A: unexpected '\"main\"'"),
        ("env", "${{ inputs.levle }}", "unknown input 'levle' (did you mean 'level'?)"),
        ("env", "${{ github.event.inputs.other }}", "unknown input 'other'"),
        ("env", "${{ runner.os }}", "does not give this key the context 'runner'"),
        ("env", "${{ hashFiles('a') }}", "does not give this key the function 'hashFiles'"),
        ("env", "${{ startWith('a', 'b') }}", "did you mean 'startswith'?"),
        ("env", "${{ contains('a') }}", "contains() cannot take 1 argument"),
        ("env", "${{ }}", "ends too soon"),
        ("env", "${{ 'a }}", "never closed"),
        ("step", "secrets.A != ''", "stages.a.after[0].if: GitHub does not give this key"),
        ("step", "${{ true }} && ${{ false }}", "makes a condition always true"),
        ("job", "matrix.os == 'a'", "jobs.b.if: GitHub does not give this key"),
        ("job", "needs.a.result == 'success'", "unknown job among its needs 'a'"),
    ],
)
def test_refused_with_its_place(write_matrix, place, text, message):
    texts = {"env": "x", "step": "failure()", "job": "false"} | {place: text}
    env, step, job = map(json.dumps, texts.values())
    path = write_matrix(f"""
        triggers: {{inputs: {{level: quick}}}}
        stages:
          a: {{run: x, variants: {{v: [x]}}, env: {{A: {env}}}, after: [{{run: x, if: {step}}}]}}
        jobs: {{b: {{needs: a, if: {job}, steps: [{{run: x}}]}}}}
    """)
    with pytest.raises(InvalidFileError, match=re.escape(message)):
        render(load(path))
