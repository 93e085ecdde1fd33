"""What the workflow says for machines that need a container, keep their disks, or cancel a job."""

import os
import subprocess

import pytest
import yaml

from gen_ci.errors import InvalidFileError
from gen_ci.pipeline.project import load
from gen_ci.workflow.render import render
from rig import REPOSITORY
from rig.git import commit_all, git


@pytest.fixture
def jobs(write_matrix):
    return lambda matrix: yaml.safe_load(render(load(write_matrix(matrix))))["jobs"]


def test_the_matrixs_container_is_for_every_linux_job_that_names_none(jobs):
    written = jobs("""
        container: top
        toolchains: {t: {container: tools}}
        cores: {c: {toolchain: t}}
        stages:
          plain: {run: x, ignore: "*.md"}
          build: {run: x, cores: c}
          own: {run: x, cores: c, container: own}
        jobs:
          raw: {steps: [{run: x}], env: {A: b}}
          raw-own: {steps: [{run: x}], container: {image: own}}
          mac: {steps: [{run: x}], runs-on: macos-15}
    """)
    assert "container" not in written.pop("mac")
    assert {name: job["container"]["image"] for name, job in written.items()} == dict.fromkeys(
        ("gate", "drift", "plain", "raw", "result"), "top"
    ) | {"build-c": "tools", "own-c": "own", "raw-own": "own"}
    assert {job["steps"][-1]["name"] for job in written.values()} == {"Clean up"}


def test_the_matrixs_container_must_be_public(jobs):
    with pytest.raises(InvalidFileError, match="container: it must be public"):
        jobs("container: {image: a, username: b, password_secret: C}\nstages: {a: {run: x}}")


def test_githubs_time_limit_comes_after_gen_cis(jobs):
    written = jobs("stages: {a: {run: x, timeout: 30}, b: {run: x, timeout: 30, before: [run: y]}}")
    assert [written[name]["timeout-minutes"] for name in "ab"] == [45, 75]


def test_only_a_shard_fails_if_its_reports_cannot_be_uploaded(jobs):
    """`result` counts a shard's tests, and "Re-run failed jobs" must then run the shard again."""
    written = jobs("""
        stages:
          a: {run: x, cache: false}
          b: {run: x, cache: false, shards: 2, junit: {files: a.xml}}
    """)
    uploads = [job["steps"][-1] for name, job in written.items() if name[0] in "ab"]
    assert ["continue-on-error" in step for step in uploads] == [True, False, False]


def test_coverage_that_cannot_be_uploaded_fails_no_run():
    workflow = REPOSITORY / "examples/cortex-m/.github/workflows/firmware.yml"
    upload = yaml.safe_load(workflow.read_text())["jobs"]["result"]["steps"][-1]
    assert upload["with"]["name"] == "coverage.info"
    assert upload["continue-on-error"] is True
    assert upload["with"]["retention-days"] == 30


@pytest.fixture
def kept_disk(tmp_path):
    """The checkout of an earlier job, with a tag and the submodules `kept` and `removed`."""
    checkout = tmp_path / "checkout"
    (tmp_path / "library").mkdir()
    (tmp_path / "library/a.c").write_text("int a;")
    commit_all(tmp_path / "library")
    git(tmp_path, "init", "--quiet", checkout)
    for name in ("kept", "removed"):
        add = "submodule", "--quiet", "add", tmp_path / "library", name
        git(checkout, "-c", "protocol.file.allow=always", *add)
    commit_all(checkout)
    git(checkout, "tag", "v1")
    (checkout / "kept/a.o").write_text("an earlier job built this")
    return checkout


def run_self_hosted(step, folder):
    machine = os.environ | {"RUNNER_ENVIRONMENT": "self-hosted"}
    command = "sh", "-ec", step["run"]
    done = subprocess.run(command, cwd=folder, env=machine, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    return done.stdout + done.stderr


@pytest.mark.parametrize(
    ("submodules", "left"),
    [("false", []), ("true", ["kept/a.c"]), ("[kept]", ["kept/a.c"]), ("recursive", ["kept/a.c"])],
)
def test_a_kept_disk_holds_only_what_a_new_one_would(jobs, kept_disk, submodules, left):
    checkout, tidy, *_ = jobs(f"stages: {{a: {{run: x, submodules: {submodules}}}}}")["a"]["steps"]
    # As the checkout action leaves it, for a commit that has removed a submodule.
    git(kept_disk, "rm", "--quiet", "--cached", "removed")
    git(kept_disk, "commit", "--quiet", "--message=Remove")

    assert "checkout" in checkout["uses"]
    assert run_self_hosted(tidy, kept_disk) == ""
    assert [str(file.relative_to(kept_disk)) for file in kept_disk.glob("*/a.*")] == left
    assert git(kept_disk, "tag") == ""


def test_a_submodule_that_was_never_checked_out_prints_no_error(jobs, kept_disk, tmp_path):
    git(tmp_path, "clone", "--quiet", kept_disk, "clone")
    tidy = jobs("stages: {a: {run: x}}")["a"]["steps"][1]
    assert run_self_hosted(tidy, tmp_path / "clone") == ""


def test_tidying_that_fails_says_why(jobs, kept_disk):
    (kept_disk / ".git/index").write_text("damaged")
    with pytest.raises(AssertionError, match="index file"):
        run_self_hosted(jobs("stages: {a: {run: x}}")["a"]["steps"][1], kept_disk)


def test_the_install_step_moves_a_gen_ci_that_an_earlier_job_left(kept_disk):
    script = kept_disk / "kept/scripts/install-in-job"
    script.parent.mkdir()
    for version in ("old", "new"):
        script.write_text(f"echo {version}")
        commit_all(kept_disk / "kept")
    (kept_disk / "matrix.yaml").write_text("name: a\ntool: ./kept\nstages: {a: {run: x}}")
    commit_all(kept_disk)
    git(kept_disk / "kept", "checkout", "--quiet", "HEAD^")

    steps = yaml.safe_load(render(load(kept_disk / "matrix.yaml")))["jobs"]["a"]["steps"]
    [install] = [step for step in steps if step.get("name") == "Install gen-ci"]
    assert "new" in run_self_hosted(install, kept_disk).splitlines()


@pytest.fixture
def step_before_own_checkout(jobs, tmp_path):
    (tmp_path / "blocks").mkdir()
    (tmp_path / "blocks/checkout.j2").write_text("- run: my-checkout")
    first, second, *_ = jobs("templates: blocks\nstages: {a: {run: x}}")["a"]["steps"]
    assert second == {"run": "my-checkout"}
    return first


def test_a_projects_own_checkout_finds_no_tag_or_submodule(step_before_own_checkout, kept_disk):
    run_self_hosted(step_before_own_checkout, kept_disk)
    assert list(kept_disk.glob("*/a.*")) == []
    assert git(kept_disk, "tag") == ""


def test_a_repository_that_a_cancelled_job_left_locked_goes(step_before_own_checkout, kept_disk):
    (kept_disk / ".git/refs/tags/v1.lock").touch()
    run_self_hosted(step_before_own_checkout, kept_disk)
    assert not (kept_disk / ".git").exists()


@pytest.mark.parametrize(
    ("root", "written"),
    [
        ("", None),
        ("output: .github/workflows/own.yml", None),
        ("root: ..", None),
        ("root: ../..", "."),
        ("root: .", "a/b"),
    ],
)
def test_a_workflow_goes_where_github_looks(write_matrix, gen_ci, tmp_path, root, written):
    (tmp_path / ".git").mkdir()
    result = gen_ci("-f", write_matrix(f"stages: {{a: {{run: x}}}}\n{root}", "a/b/matrix.yaml"))
    assert [folder.parent for folder in tmp_path.rglob(".github")] == (
        [tmp_path / written] if written else []
    )
    assert ("set `root: ../..`" in result.stderr) == (not written)
