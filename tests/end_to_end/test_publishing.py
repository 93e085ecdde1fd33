"""The publishing example under act, with stand-ins for `gh` and for Codecov's uploader."""

import shutil

import pytest

from rig import REPOSITORY
from rig.git import commit_all, git

HOME = "acme/firmware"
ALWAYS = "gate", "drift", "build", "test", "result"
# Each says how it was called, and then runs or shows the file that it was given.
STAND_IN = """#!/bin/sh
echo "${0##*/} $*"
for word; do
  if [ -f "$word" ] && [ -x "$word" ]; then "$word"; elif [ -f "$word" ]; then cat "$word"; fi
done
"""


@pytest.fixture
def project(gen_ci, tmp_path):
    folder = shutil.copytree(REPOSITORY / "examples/publishing", tmp_path / "project")
    for name in ("gh", "pipx"):
        (tmp_path / name).write_text(STAND_IN)
        (tmp_path / name).chmod(0o755)
    text = (folder / "matrix.yaml").read_text()
    text = text.replace(" gh ", f" {tmp_path}/gh ").replace(" pipx ", f" {tmp_path}/pipx ")
    (folder / "matrix.yaml").write_text(text)
    assert gen_ci("upgrade", cwd=folder).returncode == 0
    commit_all(folder)
    return folder


def test_a_tag_is_released_and_its_coverage_is_uploaded(project, run_workflow, tmp_path):
    git(project, "tag", "v1")
    push = {"ref": "refs/tags/v1"}
    token = {"CODECOV_TOKEN": "codecov-token"}
    run = run_workflow(project, tmp_path / "act", HOME, payload=push, secrets=token)
    assert run.results == dict.fromkeys((*ALWAYS, "coverage", "release"), "success")
    assert "gh release create v1 " in run.logs["release"]
    assert "self-test passed" in run.logs["release"]
    assert "Source:main.c" in run.logs["coverage"]


@pytest.mark.parametrize("source", [HOME, "stranger/firmware"])
def test_a_pull_request_is_tested_and_at_home_gets_a_comment(
    project, run_workflow, tmp_path, source
):
    git(project, "switch", "--quiet", "--create", "topic")
    with (project / "main.c").open("a") as file:
        file.write("const char table[4000] = {1};\n")
    head = {"sha": commit_all(project), "repo": {"full_name": source}}
    git(project, "switch", "--quiet", "main")
    git(project, "merge", "--quiet", "--no-ff", "--no-edit", "topic")
    payload = {"pull_request": {"number": 7, "head": head, "user": {"login": "someone"}}}
    run = run_workflow(project, tmp_path / "act", HOME, "pull_request", payload)

    at_home = ("coverage", "comment") if source == HOME else ()
    failed = dict.fromkeys(("build", "result"), "failure")
    assert run.results == dict.fromkeys((*ALWAYS, *at_home), "success") | failed
    if at_home:
        assert "gh pr comment 7 " in run.logs["comment"]
        assert "over the limit of 1KiB" in run.logs["comment"]
        assert "test passed." in run.logs["comment"]
