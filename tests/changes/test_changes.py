"""Running only what a pull request can affect."""

import pytest

from gen_ci.changes.pull_request import changed_by_merge
from gen_ci.changes.skips import skipped_jobs
from gen_ci.executorch import hooks
from gen_ci.pipeline.project import load
from gen_ci.pipeline.trust import Event
from rig import REPOSITORY
from rig.git import commit_all, git

MATRIX = """\
layout: {backend: b}
ignore: [/docs/, "*.md", "*.y*ml", /third-party/, "*.cmake"]
cores: {h4: {family: hifi}, h5: {family: hifi}, v: {family: vision}, g: {family: generic}}
stages:
  host: {run: x}
  build: {cores: all, cmake: {toolchain_file: cross.cmake}}
"""
ALL = {"h4", "h5", "v", "g"}


def building(path, *changed, event="pull_request"):
    project = load(path, hooks)
    skipped = skipped_jobs(project, Event(event, changed=changed))
    assert "host" not in skipped
    return {core for core in ALL if f"build-{core}" not in skipped}


@pytest.mark.parametrize(
    ("changed", "expected"),
    [
        (["docs/a.rst", "b/hifi/README.md"], set()),
        (["b/hifi/op.cpp", "docs/a.rst"], {"h4", "h5"}),
        (["b/vision/op.cpp"], {"v"}),
        (["b/vision/op.cpp", "b/hifi/op.cpp"], {"h4", "h5", "v"}),
        (["b/generic/op.cpp"], ALL),
        (["b/hifi5/op.cpp"], ALL),
        (["b/CMakeLists.txt"], ALL),
        (["docs/a.rst", "src/docs/main.c"], ALL),
        (["matrix.yaml"], ALL),
        ([".github/workflows/demo.yml"], ALL),
        (["third-party/gen-ci"], ALL),
        (["third-party/gen-ci/pyproject.toml"], ALL),
        (["cross.cmake"], ALL),
        ([], ALL),
    ],
)
def test_pull_requests(write_matrix, changed, expected):
    assert building(write_matrix(MATRIX), *changed) == expected


@pytest.mark.parametrize("event", ["push", "schedule", "workflow_dispatch"])
def test_other_events_run_everything(write_matrix, event):
    assert building(write_matrix(MATRIX), "docs/a.rst", event=event) == ALL


def test_a_job_that_runs_keeps_what_it_needs(write_matrix):
    path = write_matrix(MATRIX + "  package: {needs: build, cores: [], run: x}")
    assert building(path, "b/vision/op.cpp") == ALL


def test_the_diff_has_both_names_of_a_rename_and_deletions(tmp_path):
    for name in ("moved é.c", "deleted.c"):
        (tmp_path / name).write_text(name * 50)
    commit_all(tmp_path)
    git(tmp_path, "switch", "--quiet", "--create", "topic")
    (tmp_path / "moved é.c").rename(tmp_path / "notes.md")
    commit_all(tmp_path)
    (tmp_path / "deleted.c").unlink()
    head = commit_all(tmp_path)
    assert changed_by_merge(tmp_path, head) is None  # not a merge

    git(tmp_path, "switch", "--quiet", "main")
    (tmp_path / "meanwhile.c").touch()
    commit_all(tmp_path)
    git(tmp_path, "merge", "--quiet", "--no-edit", "topic")
    for depth, expected in ((2, ("deleted.c", "moved é.c", "notes.md")), (1, None)):
        git(tmp_path, "clone", "--quiet", f"--depth={depth}", tmp_path.as_uri(), f"clone{depth}")
        assert changed_by_merge(tmp_path / f"clone{depth}", head) == expected
    assert changed_by_merge(tmp_path, "0" * 40) is None  # the merge of something else


@pytest.mark.parametrize(
    ("changed", "is_ignored"),
    [
        ("backends/arm/CMakeLists.txt", True),
        ("backends/cadence/README.md", True),
        ("examples/models/llama/model.py", True),
        ("kernels/portable/test/op_add_test.cpp", True),
        ("backends/transforms/remove_clone_ops.py", False),
        ("backends/cadence/cadence.cmake", False),
        ("backends/cadence/common/xt_macros.h", False),
        ("examples/models/model_factory.py", False),
        ("examples/models/toy_model/model.py", False),
        ("examples/portable/scripts/export.py", False),
    ],
)
def test_the_cadence_ignore_list(changed, is_ignored):
    event = Event("pull_request", changed=(changed,))
    skipped = skipped_jobs(load(REPOSITORY / "matrix.yaml", hooks), event)
    assert ("open-test-lx106" in skipped) == ("iss-test-hifi4" in skipped) == is_ignored


@pytest.mark.parametrize(
    ("changed", "is_ignored"),
    [
        ("backends/arm/arm_backend.py", True),
        ("backends/cadence/hifi/operators/op_add.cpp", True),
        ("exir/tests/test_passes.py", True),
        ("backends/cadence/aot/tests/test_new_pass.py", False),
        ("backends/cadence/generic/operators/op_add.cpp", False),
        ("examples/cadence/operators/test_new_op.py", False),
        ("examples/conftest.py", False),
        ("exir/tests/models.py", False),
    ],
)
def test_what_the_cadence_pytest_suites_ignore(changed, is_ignored):
    event = Event("pull_request", changed=(changed,))
    skipped = skipped_jobs(load(REPOSITORY / "matrix.yaml", hooks), event)
    assert ("cpu-test-aot" in skipped) == ("cpu-test-operators" in skipped) == is_ignored
