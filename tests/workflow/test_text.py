"""Any valid matrix gives YAML that parses back to the values given."""

import re

import jsonschema
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

from gen_ci.matrix.schema import schema
from gen_ci.pipeline.project import load
from gen_ci.workflow.emit import block, scalar
from gen_ci.workflow.render import render

AWKWARD = [
    *"'\"#:-?,[]{}&*!|>%@`\\ \n\t\r\x85\u2028\ufeff\x7fé日😀$.0_",
    *("ON", "no", "y", "null", "~", "3.10", "010", "1e3", "0o7", ".inf", "<<", "<%", "}}", "---"),
    *(": ", " #", "a", "word", "\n\n", "\n  "),
]
texts = st.one_of(
    st.lists(st.sampled_from(AWKWARD), max_size=6).map("".join),
    st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=12),
).filter(lambda text: "${{" not in text)
filled = texts.map(lambda text: f"{text}x")
lines = texts.map(lambda text: re.sub("[\0-\x1f\x7f-\x9f\u2028\u2029]", "", text).strip() or "x")
labels = lines.map(lambda text: text.replace(",", "").strip() or "x")
branches = lines.map(lambda text: re.sub(r"^!|[\s~^:]", "x", text))
names = st.sampled_from(["on", "no", "null", "a", "B_2", "true", "y", "_1"])
trees = st.recursive(
    texts, lambda tree: st.lists(tree) | st.dictionaries(texts, tree), max_leaves=8
)
VALIDATOR = jsonschema.Draft202012Validator(schema())


@settings(max_examples=500)
@given(st.dictionaries(texts, trees, min_size=1, max_size=3))
@example({"a": ["x\n", "x\ny", "x\n\n", " x\ny", "x\n\n  y\n", "x\n \ny", [["z"], {"k": "a\nb"}]]})
def test_any_value_reads_back(value):
    assert yaml.safe_load(block(value)) == value


@given(st.from_regex(r"[-+]?(\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?|0o[0-7]+", fullmatch=True))
def test_numbers_of_yaml_1_2_are_quoted_too(text):
    assert re.match("['\"]", scalar(text))


@st.composite
def matrices(draw):
    stages = {}
    for name in draw(st.lists(names, min_size=1, max_size=3, unique=True)):
        stages[name] = {
            "needs": draw(st.lists(st.sampled_from([*stages]), unique=True)) if stages else [],
            "cores": draw(st.sampled_from([[], ["010"]])),
            "run": draw(filled),
            "runner": draw(labels),
            "container": draw(lines),
            "env": draw(st.dictionaries(names, texts, max_size=3)),
            "after": [{"name": draw(texts), "run": draw(filled)}],
        }
    return {
        "name": draw(lines),
        "tool": "./gen-ci",
        "triggers": {"branches": draw(st.lists(branches, min_size=1, max_size=3))},
        "cores": {"010": {}, "parked": {"disabled": draw(filled)}},
        "stages": stages,
    }


@given(matrices())
def test_a_matrix_reaches_the_workflow_as_text(tmp_path_factory, matrix):
    path = tmp_path_factory.getbasetemp() / "any.yaml"
    path.write_text(yaml.safe_dump(matrix, default_style='"'))
    workflow = yaml.safe_load(render(load(path)))

    VALIDATOR.validate(matrix)
    assert workflow["name"] == matrix["name"]
    assert workflow[True]["push"] == matrix["triggers"]  # YAML 1.1 reads `on` as true
    assert len(workflow["jobs"]) == len(matrix["stages"]) + 2
    for name, stage in matrix["stages"].items():
        job = workflow["jobs"][f"{name}-010" if stage["cores"] else name]
        assert job["runs-on"] == stage["runner"]
        assert job["container"]["image"] == stage["container"]
        assert job.get("env", {}) == stage["env"]
        assert job["steps"][-3] == stage["after"][0]
