"""What earlier releases committed still works.

`released/` has their matrices, apart from those that the later release did not change, and from
those that ship with gen-ci. Of most workflows it has only the header. Never edit or regenerate
these files.
"""

import shutil
from pathlib import Path

import pytest

from gen_ci.vendoring import merge
from rig.git import commit_all

RELEASED = Path(__file__).with_name("released")
MATRICES = sorted(
    str(file.relative_to(top))
    for top in (RELEASED, merge.RELEASED)
    for file in top.glob("*/*.yaml")
)


def lay_out(version, project):
    for top in (RELEASED, merge.RELEASED):
        shutil.copytree(top / version, project, dirs_exist_ok=True)
    (project / "executorch-cadence.yaml").rename(project / "matrix.yaml")  # as its workflow says


@pytest.mark.parametrize("matrix", MATRICES)
def test_it_generates(command, project, matrix):
    version, name = matrix.replace("executorch-cadence", "matrix").split("/")
    lay_out(version, project)
    code, said = command("-f", name)
    assert code == 0, said
    assert "is up to date" in command("-f", name, "--check")[1]


@pytest.mark.parametrize(
    ("version", "matrix", "workflow"),
    [
        ("0.1.0", "customised.yaml", "customised.yml"),
        ("0.1.0", "matrix.yaml", "workflows_out/build-cadence-runner.yml"),
        ("0.2.0", "matrix.yaml", "workflows_out/build-cadence-runner.yml"),
    ],
)
def test_it_generates_over_its_old_workflow(command, project, version, matrix, workflow):
    lay_out(version, project)
    code, said = command("-f", matrix, "--check")
    assert code == 1
    assert "differs from what" in said
    assert command("-f", matrix)[0] == 0
    assert command("-f", matrix, "--check")[0] == 0
    assert "latest-known" in (project / workflow).read_text()


@pytest.mark.parametrize("version", ["0.1.0", "0.2.0"])
def test_upgrade_carries_its_first_preset_to_a_green_run(command, gen_ci, need, project, version):
    for program in ("xtensa-lx106-elf-gcc", "qemu-system-xtensa", "ccache"):
        need(program)
    shutil.copytree(RELEASED / version / "cmake-qemu", project, dirs_exist_ok=True)
    commit_all(project)
    assert command("upgrade")[0] == 0
    assert command("--check")[0] == 0
    done = gen_ci("run", cwd=project)
    assert done.returncode == 0, done.stderr
    assert (project / "gen-ci-out/reports/test-lx106/junit.xml").exists()
