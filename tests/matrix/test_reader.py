import codecs

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gen_ci.errors import InvalidFileError
from gen_ci.matrix import reader
from gen_ci.pipeline.project import load
from gen_ci.workflow.render import render
from rig import REPOSITORY

CLEAN = (REPOSITORY / "matrix.yaml").read_text()


def parse(text):
    return reader.parse(text.encode(), "m.yaml").data


@pytest.mark.parametrize(
    "text", ["ON", "no", "25.10", "3.10", "010", "0x10", "1e3", "null", "8:30"]
)
def test_scalars_mean_what_was_typed(write_matrix, text):
    stage = load(write_matrix(f"stages:\n a:\n  cmake:\n   options:\n    X: {text}")).matrix.stages
    assert stage["a"].cmake.options == {"X": text}


def test_own_keys_win_over_merged_ones_and_earlier_merges_over_later():
    data = parse(
        "a: &a {x: 1, y: 1, z: 1}\nb: &b {y: 2}\nc: {x: 3, <<: [*b, *a]}\nd: {<<: *a, x: 4}"
    )
    assert data["c"] == {"x": "3", "y": "2", "z": "1"}
    assert data["d"]["x"] == "4"


@pytest.mark.parametrize(
    "content",
    [
        codecs.BOM_UTF8 + CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.replace("\n", "  \n").rstrip().encode(),
        f"%YAML 1.2\n---\n{CLEAN}...\n".encode(),
        f"---\n{CLEAN}---\n".encode(),
    ],
    ids=["bom", "crlf", "utf-16", "trailing spaces", "markers", "empty second document"],
)
def test_files_as_people_save_them(tmp_path, content):
    (tmp_path / "matrix.yaml").write_bytes(content)
    assert render(load(tmp_path / "matrix.yaml")) == render(load(REPOSITORY / "matrix.yaml"))


def test_another_encoding_is_named():
    with pytest.raises(InvalidFileError, match=r"m.yaml:2:.*save the file as plain UTF-8"):
        reader.parse("a: b\nname: Café au lait\n".encode("cp1252"), "m.yaml")


def chain(item, links):
    return "a0: &a0 x\n" + "".join(
        f"a{n + 1}: &a{n + 1} {item.replace('@', f'*a{n}')}\n" for n in range(links)
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (chain("[@, @, @, @, @, @, @, @, @]", 12), "once aliases are expanded"),
        (f"a: &a {'x' * 500_000}\nb: [{'*a, ' * 100}]", "once aliases are expanded"),
        ("[" * 100 + "]" * 100, "nested more than 40 levels"),
        ("[" * 500_000, "nested more than 40 levels|maximum nesting depth"),
        (chain("[@]", 100), "nested more than 40 levels"),
        ("#" * (2 << 20), "larger than 1,048,576 bytes"),
    ],
    ids=["alias explosion", "long text by alias", "deep", "very deep", "deep by alias", "large"],
)
def test_limits(text, expected):
    with pytest.raises(InvalidFileError, match=expected):
        parse(text)


def test_too_many_jobs(write_matrix):
    def cores(count):
        names = ", ".join(f"c{n}: {{}}" for n in range(count))
        return write_matrix(f"cores: {{{names}}}\nstages: {{a: {{cores: all, run: x}}}}")

    stages = ", ".join(f"s{n}: {{run: x}}" for n in range(1000))
    with pytest.raises(InvalidFileError, match="over GitHub's 512,000 bytes"):
        render(load(write_matrix(f"stages: {{{stages}}}")))
    with pytest.raises(InvalidFileError, match="more than 2,000 jobs"):
        load(cores(3000))


PIECES = [
    *"[]{}:,-&*!|>'\"#\n\t\\\0é",
    "  ",
    ": ",
    "<<: ",
    "${{",
    "*sources",
    "needs: ",
    "[]",
    "{}",
]
EDITS = st.tuples(st.integers(0, len(CLEAN)), st.integers(0, 40), st.sampled_from(["", *PIECES]))


@settings(max_examples=400)
@given(st.lists(EDITS, min_size=1, max_size=3))
def test_a_damaged_matrix_gives_a_workflow_or_placed_errors(tmp_path_factory, edits):
    text = CLEAN
    for start, length, piece in edits:
        text = text[:start] + piece + text[start + length :]
    path = tmp_path_factory.getbasetemp() / "damaged.yaml"
    path.write_text(text)
    try:
        workflow, findings = render(load(path)), ()
    except InvalidFileError as error:
        workflow, findings = None, error.findings
    assert findings or "result" in parse(workflow)["jobs"]
    assert all(finding.line and finding.column and finding.message for finding in findings)
