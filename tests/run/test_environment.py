"""A job's environment is the same on a laptop and in the workflow."""

import sys
from pathlib import Path

import pytest

from rig.act import OFFLINE

PYTHON = "{}.{}".format(*sys.version_info)
OPT = """
    toolchains: {t: {env: {OPT: -O0, FLAGS: "$ENV{BASE} -g"}}}
    cores: {c: {toolchain: t}}
    stages:
      s:
        cores: all
        env: {OPT: "${{ vars.OPT }}", AWS_REGION: "${{ vars.REGION }}", BASE: -Wall}
        run: echo "got $OPT $AWS_REGION $FLAGS"
"""


def test_the_stages_env_wins_and_the_toolchains_can_use_it(run):
    result = run(OPT, env={"OPT": "-O3", "AWS_REGION": "eu-west-1"})
    assert "got -O3 eu-west-1 -Wall -g" in result.stderr


def test_later_steps_get_the_toolchain_and_still_the_stages_value(run, marks):
    in_job = {"GITHUB_ACTIONS": "true", "RUNNER_TEMP": marks, "OPT": "-O3"}
    assert run(OPT, "s", env=in_job).returncode == 0
    assert (marks / "gen-ci-later/env").read_text().splitlines()[1::3] == ["-O3", "-Wall -g"]


@pytest.mark.parametrize("version", [PYTHON, f"{PYTHON}.x"])
def test_python_is_the_jobs_own_and_follows_its_setup(run, folder_of, version):
    matrix = f"""
        stages:
          s:
            python: {version}
            setup: pip install --quiet %s
            run: python -m pip show editables
    """
    result = run(matrix % "editables", env=OFFLINE)
    assert f"{folder_of('s').resolve().parent}/.python/lib/python{PYTHON}" in result.stderr
    assert run(matrix % "editables", "--no-setup", env=OFFLINE).returncode == 0
    assert "not found: editables" in run(matrix % "pluggy", env=OFFLINE).stderr


def test_before_steps_get_the_python_that_the_job_then_uses(run, gen_ci, write_matrix, marks):
    stage = f"python: {PYTHON}, before: [{{run: x}}], run: 'test -e $VIRTUAL_ENV/bin/from-before'"
    matrix = f"stages: {{s: {{{stage}}}}}"
    write_matrix(matrix)
    env = OFFLINE | {"GITHUB_ACTIONS": "true", "RUNNER_TEMP": marks, "GITHUB_PATH": marks / "path"}
    assert gen_ci("job", "python", "s", env=env).returncode == 0
    Path((marks / "path").read_text().strip(), "from-before").touch()
    assert run(matrix, "s", env=env).returncode == 0


def test_a_python_that_cannot_be_had_is_the_machines_fault(run):
    result = run("stages: {s: {python: 3.99, run: 'true'}}", env=OFFLINE)
    assert result.returncode == 3
    assert "with Python 3.99" in result.stderr
