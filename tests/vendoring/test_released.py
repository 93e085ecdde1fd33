"""Matrices of version 0.1.0 generate over the workflows that it wrote."""

import shutil
from pathlib import Path

import pytest

RELEASED = Path(__file__).with_name("released")  # never regenerate these


@pytest.mark.parametrize(
    ("matrix", "workflow"),
    [
        ("customised.yaml", "customised.yml"),
        ("matrix.yaml", "workflows_out/build-cadence-runner.yml"),  # only its first lines are kept
    ],
)
def test_generates_over_its_old_workflow(command, project, matrix, workflow):
    shutil.copytree(RELEASED, project, dirs_exist_ok=True)
    code, said = command("-f", matrix, "--check")
    assert (code, "differs from what" in said) == (1, True)
    assert command("-f", matrix)[0] == command("-f", matrix, "--check")[0] == 0
    assert "latest-known" in (project / workflow).read_text()
