"""Committed workflows. After a change, run `gen-ci -f MATRIX` for each, and read the diff."""

import subprocess
import sys

import pytest

from gen_ci.pipeline.project import load
from gen_ci.workflow import steps, verify
from rig import REPOSITORY

MATRICES = [
    "matrix.yaml",
    *(
        str(path.relative_to(REPOSITORY))
        for pattern in ("examples/*/matrix.yaml", "tests/workflow/golden/*.yaml")
        for path in sorted(REPOSITORY.glob(pattern))
    ),
]
each_matrix = pytest.mark.parametrize("matrix", MATRICES)


def workflow_of(matrix):
    project = load(REPOSITORY / matrix)
    return project.root / project.matrix.workflow_file


@each_matrix
@pytest.mark.parametrize(
    "system", [{"PYTHONHASHSEED": 1}, {"PYTHONHASHSEED": 2, "LC_ALL": "C", "TZ": "Asia/Tokyo"}]
)
def test_is_current(gen_ci, matrix, system):
    result = gen_ci("--check", "-f", REPOSITORY / matrix, env=system)
    assert (result.returncode, result.stdout) == (0, "")


@each_matrix
def test_keeps_the_rules_that_customisations_must(matrix):
    assert list(verify.problems(load(REPOSITORY / matrix), workflow_of(matrix).read_text())) == []


@each_matrix
def test_linters_find_nothing(need, matrix):
    workflow = workflow_of(matrix)
    for linter in (
        [need("actionlint"), "-shellcheck", need("shellcheck")],
        [need("zizmor"), "--offline", "--persona=pedantic", "--no-config", "--strict-collection"],
    ):
        result = subprocess.run([*linter, workflow], capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
    assert "zizmor" not in workflow.read_text()


def test_shell_scripts_pass_shellcheck(need):
    scripts = [
        path
        for pattern in ("scripts/**/*", ".ci/run", "benchmarks/run")
        for path in REPOSITORY.glob(pattern)
        if path.is_file() and path.suffix in ("", ".sh")
    ]
    result = subprocess.run([need("shellcheck"), *scripts], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


def test_jobs_install_the_uv_that_is_tested():
    assert f"uv=={steps.UV_VERSION} " in (REPOSITORY / "requirements/uv.txt").read_text()


def test_check_imports_nothing_heavy():
    code = "import sys; from gen_ci.cli.main import main; main(); print(*sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", code, "--check"], cwd=REPOSITORY)
    modules = set(output.decode().split())
    assert "jinja2" in modules
    assert not modules & {"boto3", "elftools", "pathspec", "subprocess"}
