"""gen-ci away from its checkout: from a wheel, from a git URL, and under lint runners."""

import re
import sys

import pytest
import yaml

from gen_ci.resources import PRESETS
from rig import REPOSITORY
from rig.act import UV
from rig.commands import run, succeed
from rig.git import commit_all


def test_generates_with_its_own_files(gen_ci_repository, tmp_path):
    source, commit = gen_ci_repository
    requirement = f"git+{source.as_uri()}@{commit}"
    succeed(UV, "venv", "--python", sys.executable, cwd=tmp_path)
    venv = tmp_path / ".venv"
    succeed(UV, "pip", "install", "--python", venv, requirement, cwd=tmp_path)
    gen_ci = venv / "bin/gen-ci"

    (tmp_path / "matrix.yaml").write_bytes((REPOSITORY / "matrix.yaml").read_bytes())
    succeed(gen_ci, cwd=tmp_path)
    generated = "workflows_out/build-cadence-runner.yml"
    assert (tmp_path / generated).read_bytes() == (REPOSITORY / generated).read_bytes()

    for preset in PRESETS:
        matrix = tmp_path / preset / "matrix.yaml"
        succeed(gen_ci, "init", preset, "-f", matrix, cwd=tmp_path)
        succeed(gen_ci, cwd=matrix.parent)
        assert len(list(matrix.parent.glob(".github/workflows/*.yml"))) == 1

    other = tmp_path / "other.yaml"
    for tool, code in ((requirement, 0), (requirement.replace(commit, "0" * 40), 1)):
        other.write_text(f"name: Other\ntool: {tool}\nstages: {{a: {{run: make}}}}")
        succeed(gen_ci, "-f", other, cwd=tmp_path)
        assert run(gen_ci, "-f", other, "--check", cwd=tmp_path).returncode == code

    stage = "stages: {a: {run: 'cp \"$GEN_CI_RUNNER/CMakeLists.txt\" found'}}"
    (tmp_path / ".gitignore").write_text("*\n")
    (tmp_path / "runner.yaml").write_text(f"name: x\ntool: .\n{stage}")
    succeed(gen_ci, "-f", "runner.yaml", "run", cwd=tmp_path)
    assert (
        next(tmp_path.glob("gen-ci-out/jobs/a/*/found")).read_bytes()
        == (REPOSITORY / "runner/CMakeLists.txt").read_bytes()
    )


def test_init_never_overwrites_and_finds_the_root(gen_ci, tmp_path):
    commit_all(tmp_path)
    assert gen_ci("init", "-f", "ci/matrix.yaml").returncode == 0
    text = (tmp_path / "ci/matrix.yaml").read_text()
    schema_file = re.match(r"# yaml-language-server: \$schema=(.*)", text)[1]
    assert (tmp_path / "ci" / schema_file).read_text() == gen_ci("schema").stdout
    assert gen_ci("-f", "ci/matrix.yaml").returncode == 0
    assert len(list(tmp_path.glob(".github/workflows/*.yml"))) == 1

    again = gen_ci("init", "zephyr", "-f", "ci/matrix.yaml")
    assert (again.returncode, (tmp_path / "ci/matrix.yaml").read_text()) == (2, text)


def documented(language):
    page = (REPOSITORY / "docs/updating.md").read_text()
    return re.search(f"```{language}\n(.*?)```", page, re.DOTALL)[1]


@pytest.fixture
def make_stale(write_matrix, gen_ci, tmp_path):
    write_matrix("stages: {a: {run: make}}")
    gen_ci()

    def change(stage="{run: make, timeout: 5}"):
        write_matrix(f"stages: {{a: {stage}}}")

    return change


def test_pre_commit(make_stale, gen_ci_repository, need, tmp_path, tmp_path_factory):
    config = yaml.safe_load(documented("yaml"))
    config["repos"][0] |= {"repo": gen_ci_repository[0].as_uri(), "rev": gen_ci_repository[1]}
    (tmp_path / ".pre-commit-config.yaml").write_text(yaml.safe_dump(config))
    commit_all(tmp_path)
    command, home = [need("pre-commit"), "run", "--all-files"], tmp_path_factory.mktemp("hooks")
    assert "Passed" in succeed(*command, cwd=tmp_path, PRE_COMMIT_HOME=home).stdout
    make_stale()
    result = run(*command, cwd=tmp_path, PRE_COMMIT_HOME=home)
    assert (result.returncode, "+    timeout-minutes: 20" in result.stdout) == (1, True)


def test_lintrunner(make_stale, gen_ci, need, tmp_path, tmp_path_factory):
    (tmp_path / ".lintrunner.toml").write_text(documented("toml"))
    commit_all(tmp_path)
    command = [need("lintrunner"), "--data-path", tmp_path_factory.mktemp("data"), "--all-files"]
    succeed(*command, cwd=tmp_path)

    make_stale("{rnu: make}")
    result = run(*command, cwd=tmp_path)
    assert (result.returncode, "did you mean 'run'" in result.stdout) == (1, True)

    make_stale()
    result = run(*command, cwd=tmp_path)
    assert (result.returncode, "(GENCI) stale" in result.stdout) == (1, True)
    run(*command, "--apply-patches", cwd=tmp_path)
    assert gen_ci("--check").returncode == 0
