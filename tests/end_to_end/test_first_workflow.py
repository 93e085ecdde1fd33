"""From an empty repository to a green workflow, however gen-ci was installed."""

import sys

import pytest

from rig import INSTALLED
from rig.act import UV
from rig.commands import succeed
from rig.git import commit_all, git


@pytest.mark.parametrize(
    ("kind", "preset", "core"),
    [("wheel", "cortex-m", "m4"), ("path", "cmake-qemu", "lx106"), ("git", "cmake-qemu", "lx106")],
)
def test_it_works_as_written(gen_ci_repository, run_workflow, need, tmp_path, kind, preset, core):
    for part in ("arm-none-eabi-gcc", "xtensa-lx106-elf-gcc", "ccache"):
        need(part)
    unity = {"UNITY_DIR": need(INSTALLED / "unity")}
    source, commit = gen_ci_repository
    requirement = f"git+{source.as_uri()}@{commit}" if kind == "git" else source
    if kind == "wheel":
        succeed(UV, "build", "--out-dir", tmp_path, source, cwd=tmp_path)  # by way of the sdist
        [requirement] = tmp_path.glob("*.whl")
    succeed(UV, "venv", "--python", sys.executable, cwd=tmp_path)
    succeed(UV, "pip", "install", "--python", ".venv", requirement, cwd=tmp_path)

    project = tmp_path / "firmware"
    git(tmp_path, "init", "--quiet", project)
    (project / ".gitignore").write_text("results/\nTesting\ntesting/\n*.in\nrequirements/\n")
    for arguments in (["init", preset], [], ["audit"], ["run"], ["--check"]):
        succeed(tmp_path / ".venv/bin/gen-ci", *arguments, cwd=project, **unity)
    commit_all(project)

    git(tmp_path, "clone", "--quiet", project, "pushed")
    result = run_workflow(tmp_path / "pushed", tmp_path / "act", "acme/firmware", env=unity)
    jobs = "drift", f"build-{core}", f"test-{core}", "result"
    assert result.results == dict.fromkeys(jobs, "success")
