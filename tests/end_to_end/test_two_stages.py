"""A generated workflow under act."""

import pytest

from rig.git import commit_all

MATRIX = """\
name: Two stages
tool: {tool}
stages:
  build:
    env: {{GREETING: "it's $HOME: `id` # é", EVENT: "${{{{ github.event_name }}}}"}}
    run: |
      mkdir out
      printf '#!/bin/sh\\ncat out/greeting\\n' > out/hello
      printf '%s on %s\\n' "$GREETING" "$EVENT" > out/greeting
      chmod +x out/hello
      ln -s hello out/link
      {last_command}
    artifacts: out
  test:
    needs: build
    run: test -L out/link && out/link
"""


@pytest.fixture
def run(gen_ci, gen_ci_repository, run_workflow, tmp_path):
    def start(last_command):
        project = tmp_path / "project"
        project.mkdir()
        source, commit = gen_ci_repository
        text = MATRIX.format(tool=f"git+{source.as_uri()}@{commit}", last_command=last_command)
        (project / "matrix.yaml").write_text(text)
        assert gen_ci(cwd=project).returncode == 0
        commit_all(project)
        return run_workflow(project, tmp_path / "act", "acme/firmware")

    return start


def test_hands_on_an_executable(run):
    result = run("true")
    assert result.results == dict.fromkeys(("drift", "build", "test", "result"), "success")
    assert "\nit's $HOME: `id` # é on push\n" in result.logs["test"]


def test_the_last_job_is_red_when_a_stage_fails(run):
    result = run("false")
    assert result.results == {"drift": "success", "build": "failure", "result": "failure"}
    assert "did not pass: build, test" in result.logs["result"]
