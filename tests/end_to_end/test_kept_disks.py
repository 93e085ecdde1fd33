"""What one job leaves for the next on a machine that keeps its disk, however it ends."""

import shutil

import pytest

from rig.git import commit_all
from rig.github.machine import USER

HOME = "acme/firmware"
LICENCE = "FEATURE cc vendor 1.0 permanent uncounted SIGN=0123456789ABCDEF"

LICENSED = """
toolchains: {vendor: {license: {secret: LICENCE}}}
cores: {dsp: {toolchain: vendor}}
stages:
  build:
    cores: all
    %s
    run: |
      mkdir out && touch out/app
      test -s "$LM_LICENSE_FILE"
      test "$GITHUB_RUN_ATTEMPT" = 2 || exit 0
      trap 'sleep 0.5; touch returned; exit' TERM
      touch started
      sleep 600 & wait
"""


@pytest.mark.parametrize("container", ["container: debian:12", ""])
def test_a_cancelled_job_returns_its_licence_and_leaves_nothing(github, project, container):
    github.serve(HOME, project(LICENSED % container))
    work = github.machine.disk / "_work"
    run = github.push(HOME, secrets={"LICENCE": LICENCE}).run(only=["gate"])

    run.run(only=["build-dsp"], cancel_when=(work / "firmware/firmware/started").exists)
    assert run.results["build-dsp"] == "cancelled"
    assert (work / "firmware/firmware/returned").exists()
    assert list((work / "_temp").iterdir()) == []
    assert {path.lstat().st_uid for path in work.rglob("*") if path.is_dir()} == {USER}

    if container:  # `drift` and `result` have none, and check out over the files that root wrote
        run.run(only=["drift", "build-dsp", "result"])
        assert set(run.results.values()) == {"success"}
        assert list((work / "_temp").iterdir()) == []


def test_a_second_run_has_no_submodule_of_the_first(github, project, gen_ci_repository, tmp_path):
    tool = shutil.copytree(gen_ci_repository[0], tmp_path / "project/tool")
    address = github.serve("acme/tool", tool)
    files = {".gitmodules": ""}
    shutil.copytree(tool, tmp_path / "project/library")
    for name in ("tool", "library"):
        files[".gitmodules"] += f'[submodule "{name}"]\npath = {name}\nurl = {address}\n'
    folder = project("stages: {a: {submodules: true, run: ls library/*}}", files, tool="./tool")
    github.serve(HOME, folder)
    assert github.push(HOME).run(only=["a"]).results == {"a": "success"}

    with (tool / "scripts/install-in-job").open("a") as script:
        script.write("echo The newer one is installed\n")
    commit_all(tool)
    project("stages: {a: {run: ls library/*}}", tool="./tool")
    run = github.push(HOME).run(only=["a"])
    assert "\nThe newer one is installed\n" in run.logs["a"]
    assert "ls: cannot access 'library/*'" in run.logs["a"]
