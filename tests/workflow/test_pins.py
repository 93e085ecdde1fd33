"""`gen-ci pin`, and the bumps of bots."""

import pytest

from gen_ci.workflow.pins.actions import CHECKOUT
from rig.git import commit_all, git

A, B, C = "a" * 40, "b" * 40, "c" * 40


def using(*references, pins="{}"):
    steps = ", ".join(f"{{uses: {reference}}}" for reference in references)
    return f"stages: {{a: {{run: x, after: [{steps}]}}}}\npins: {pins}"


@pytest.fixture
def edited(write_matrix, gen_ci, tmp_path):
    """Generates, replaces text in the workflow as a bot would, and gives the workflow's path."""

    def edit(matrix, old, new, count=-1):
        write_matrix(matrix)
        assert gen_ci().returncode == 0
        output = tmp_path / ".github/workflows/demo.yml"
        assert old in output.read_text()
        output.write_text(output.read_text().replace(old, new, count))
        return output

    return edit


@pytest.mark.parametrize(
    ("matrix", "old", "new"),
    [
        (using(), str(CHECKOUT), f"actions/checkout@{B} # v7.0.2"),
        (using(), str(CHECKOUT), f"actions/checkout@{B} # v10.0.0"),
        (using("o/r/sub@v1.2", pins=f"{{o/r@v1.2: {A}}}"), f"{A} # v1.2", f"{B} # v1.10"),
        (using("o/r@main", pins=f"{{o/r@main: {A}}}"), f"{A} # main", f"{B} # main"),
        (
            using("actions/checkout@v4", pins=f"{{actions/checkout@v4: {A}}}"),
            *(f"actions/checkout@{A} # v4", str(CHECKOUT)),
        ),
        (f"stages:\n a:\n  run: x\n  after:\n  - uses: o/r@{A} # v1", f"{A} # v1", f"{B} # v2"),
    ],
)
def test_a_bump_passes_and_outlives_regeneration(edited, write_matrix, gen_ci, matrix, old, new):
    output = edited(matrix, old, new)
    assert gen_ci("--check").returncode == 0
    write_matrix(f"runner: other\n{matrix}")
    assert (gen_ci("--check").returncode, gen_ci().returncode) == (1, 0)
    assert new in output.read_text()
    assert old not in output.read_text()


@pytest.mark.parametrize(
    ("new", "count"),
    [
        (f"evil/checkout@{B} # v8.0.0", -1),
        ("actions/checkout@v8.0.0", -1),
        ("actions/checkout@v8 # v8.0.0", -1),
        (f"actions/checkout@{B}", -1),
        (f"actions/checkout@{B[:7]} # v8.0.0", -1),
        (f"actions/checkout@{B} # {CHECKOUT.tag}", -1),
        (f"actions/checkout@{B} # v6.0.0", -1),
        (f"actions/checkout@{CHECKOUT.commit} # v8.0.0", -1),
        (f"actions/checkout@{B} # v8.0.0\n        if: false", -1),
        (f"actions/checkout@{B} # v8.0.0", 1),
    ],
)
def test_any_other_edit_is_drift(edited, gen_ci, new, count):
    edited(using(), str(CHECKOUT), new, count)
    assert gen_ci("--check").returncode == 1


@pytest.mark.parametrize(("before", "after"), [("v2", "v1"), ("main", "main")])
def test_the_matrix_can_step_back(write_matrix, gen_ci, tmp_path, before, after):
    for tag, commit in ((before, B), (after, A)):
        write_matrix(using(f"o/r@{tag}", pins=f"{{o/r@{tag}: {commit}}}"))
        assert (gen_ci().returncode, gen_ci("--check").returncode) == (0, 0)
        assert f"o/r@{commit} # {tag}" in (tmp_path / ".github/workflows/demo.yml").read_text()


def python(version):
    return using(f"actions/setup-python@v7.0.0, with: {{cache: pip, python-version: {version}}}")


@pytest.mark.parametrize(("new", "code"), [("'3.13'", 0), ("'3.9'", 1), ("pypy", 1)])
def test_a_bot_may_only_raise_a_version(edited, gen_ci, new, code):
    edited(python("3.12"), "'3.12'", new)
    assert gen_ci("--check").returncode == code


@pytest.mark.parametrize(("in_matrix", "kept"), [("3.12", "3.13"), ("3.11", "3.11")])
def test_a_raised_version_stays_until_the_matrix_changes_it(
    edited, write_matrix, gen_ci, in_matrix, kept
):
    output = edited(python("3.12"), "'3.12'", "'3.13'")
    write_matrix(f"runner: other\n{python(in_matrix)}")
    assert (gen_ci().returncode, gen_ci("--check").returncode) == (0, 0)
    assert f"python-version: '{kept}'" in output.read_text()


def test_two_versions_of_one_action_stay_two(write_matrix, gen_ci):
    write_matrix(using("o/r@v1", "o/r@v2", pins=f"{{o/r@v1: {A}, o/r@v2: {B}}}"))
    assert (gen_ci().returncode, gen_ci("--check").returncode) == (0, 0)


@pytest.fixture
def server(tmp_path):
    """A local stand-in for github.com, and the commit of each name in its `acme/tool`."""
    repository = tmp_path / "server/acme/tool"
    repository.mkdir(parents=True)
    commits = {"v1": commit_all(repository)}
    git(repository, "tag", "v1")
    commits["v2"] = commit_all(repository)
    git(repository, "tag", "--annotate", "--message=Two", "v2")
    commits["main"] = commit_all(repository)
    return {"GITHUB_SERVER_URL": (tmp_path / "server").as_uri()}, commits


BODY = """\
# Café: a comment that must stay.
name:   Demo    # and odd   spacing
tool: './gen-ci'
stages:
    a:
        run: x
        after: [ {uses: acme/tool@v1}, {uses: acme/tool/sub@v2} ]
jobs:
    b:
        uses: acme/tool/.github/workflows/b.yml@main
"""


@pytest.mark.parametrize(
    "text",
    [
        BODY,
        BODY.rstrip(),
        f"\ufeff{BODY}".replace("\n", "\r\n"),
        f"---\n{BODY}# the end\n...\n",
        f"pins:\n    o/r@v9: {C} # mine\n\n{BODY}",
        f"pins: {{o/r@v9: {C}}}\n{BODY}",
        f"{BODY}pins: {{}}\n",
    ],
    ids=["plain", "no newline", "windows", "markers", "block", "flow", "empty"],
)
def test_pin_only_inserts(gen_ci, server, tmp_path, text):
    env, commits = server
    matrix = tmp_path / "matrix.yaml"
    matrix.write_bytes(text.encode())
    refused = gen_ci()
    assert refused.returncode == 2
    assert (
        "after[0].uses: acme/tool@v1 is not pinned to a commit: run `gen-ci pin`" in refused.stderr
    )

    assert gen_ci("pin", env=env).returncode == 0
    pinned = matrix.read_bytes().decode()
    cut = next(
        (i for i, (old, new) in enumerate(zip(text, pinned, strict=False)) if old != new), None
    )
    assert pinned.startswith(text) if cut is None else pinned.endswith(text[cut:])
    assert ("\r" in text) == (pinned.count("\r") == pinned.count("\n"))

    assert gen_ci().returncode == 0
    workflow = (tmp_path / ".github/workflows/demo.yml").read_text()
    assert all(f"@{commit} # {tag}\n" in workflow for tag, commit in commits.items())
    assert "every action is pinned" in gen_ci("pin", env=env).stderr


@pytest.mark.parametrize(
    ("reference", "code", "message"),
    [
        ("acme/tool@v3", 2, "acme/tool has no tag or branch 'v3'"),
        ("acme/tool", 2, "expected OWNER/REPO@TAG"),
        ("acme/gone@v1", 3, "cannot list the tags of"),
    ],
)
def test_pin_fails_whole(write_matrix, gen_ci, server, reference, code, message):
    matrix = write_matrix(using("acme/tool@v1", reference))
    before = matrix.read_bytes()
    result = gen_ci("pin", env=server[0])
    assert result.returncode == code
    assert matrix.read_bytes() == before
    assert message in result.stderr
