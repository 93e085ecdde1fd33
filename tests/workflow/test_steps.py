"""The steps that gen-ci writes into a stage's job."""

import json
import os
import subprocess

import pytest
import yaml

from gen_ci.pipeline.project import load
from gen_ci.workflow.pins.actions import SETUP_PYTHON
from gen_ci.workflow.render import render
from rig.git import commit_all, git


@pytest.fixture
def steps(write_matrix):
    def of(stage):
        path = write_matrix(f"stages: {{a: {{run: x, {stage}}}}}")
        return yaml.safe_load(render(load(path)))["jobs"]["a"]["steps"]

    return of


@pytest.mark.parametrize(
    ("stage", "commands"),
    [
        ("python: 3.12", ["exec gen-ci run a"]),
        ("before: [{run: mine}]", ["mine", "exec gen-ci run a"]),
        ("python: 3.12, after: [{run: mine}]", ["exec gen-ci run a", "mine"]),
        (
            "python: 3.12, before: [{run: mine}]",
            ["gen-ci job python a", "mine", "exec gen-ci run a"],
        ),
    ],
)
def test_python_is_made_early_only_for_raw_steps(steps, stage, commands):
    work = steps(stage)[3:]
    assert [step["run"] for step in work if "run" in step and "name" not in step] == commands
    assert "setup-python" not in str(work)


def test_setup_python_needs_no_pin(steps):
    step = steps("before: [{uses: actions/setup-python@v7.0.0}]")[4]
    assert step == {"uses": f"actions/setup-python@{SETUP_PYTHON.commit}"}


def test_a_job_without_tests_uploads_its_reports_even_if_it_fails(steps):
    upload = steps("cache: false")[-1]
    assert upload["if"] == "${{ !cancelled() }}"
    assert upload["with"]["path"] == "gen-ci-out/reports/a"


@pytest.mark.parametrize(("typed", "given"), [("false", None), ("true", True), ("recursive",) * 2])
def test_all_submodules_or_none(steps, typed, given):
    checkout = steps(f"submodules: {typed}")[0]
    assert checkout["with"].get("submodules") == given
    assert "env" not in checkout


def test_only_the_listed_submodules_are_checked_out(steps, tmp_path):
    """Runs the commands of actions/checkout, with SSH addresses that only its step rewrites."""
    wanted = ["libs/a b", "libs/*", "libs/$(x): #'é"]
    tool = "third-party/gen-ci"
    rewrite = ["-c", "protocol.file.allow=always"]
    rewrite += ["-c", f"url.{tmp_path.as_uri()}/.insteadOf=git@github.com:"]
    for name, paths in {
        "inner": [],
        "library": ["nested"],
        "project": [*wanted, "libs/other", tool],
    }.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "file").touch()
        commit_all(tmp_path / name)
        url = f"git@github.com:{'library' if name == 'project' else 'inner'}"
        for number, path in enumerate(paths):
            add = ["submodule", "add", "--force", "--name", f"m{number}", url, path]
            git(tmp_path / name, "--literal-pathspecs", *rewrite, *add)
        commit_all(tmp_path / name)
    git(tmp_path, "clone", "--quiet", "project", "job")

    checkout = steps(f"submodules: {json.dumps(wanted)}")[0]
    assert checkout["with"]["submodules"] is True
    env = os.environ | {name: str(value) for name, value in checkout["env"].items()}
    for command in (["sync"], ["update", "--init", "--force", "--depth=1"]):
        subprocess.run(
            ["git", *rewrite, "submodule", *command], cwd=tmp_path / "job", env=env, check=True
        )
    found = {path.parent for path in (tmp_path / "job").rglob("file")}
    assert found == {tmp_path / "job" / path for path in (".", tool, *wanted)}


def test_each_job_gets_the_base_commit_and_a_compared_one_hands_on_its_artifacts(write_matrix):
    path = write_matrix("""
        stages:
          a: {run: x, artifacts: x, cache: false}
          b: {run: x, needs: a, compare: true}
          c: {run: x, needs: b}
    """)
    jobs = yaml.safe_load(render(load(path)))["jobs"]
    assert [jobs[name]["steps"][0]["with"].get("fetch-depth") for name in "abc"] == [2, 2, 2]
    assert jobs["a"]["steps"][-2]["with"]["path"] == "gen-ci-out/artifacts/a.*tar"
