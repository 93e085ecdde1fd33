"""Committed workflows. After a change, run `gen-ci -f MATRIX` for each, and read the diff."""

import subprocess
import sys

import pytest
import yaml
from ruamel.yaml import YAML

from gen_ci.matrix.raw import WorkflowJob
from gen_ci.pipeline.project import load
from gen_ci.system.environment import GIT_TOKEN
from gen_ci.workflow.plan import plan
from gen_ci.workflow.verify import broken_rules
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
    assert result.stdout == ""
    assert "is up to date" in result.stderr
    names_another = matrix.endswith("other-toolchains.yaml")  # its `tool` is a made-up commit
    assert ("jobs install another gen-ci" in result.stderr) == names_another
    assert result.returncode == (1 if names_another else 0)


@each_matrix
def test_the_text_says_what_the_plan_decided(matrix):
    project, text = load(REPOSITORY / matrix), workflow_of(matrix).read_text()
    assert YAML(typ="base", pure=True).load(text) == yaml.load(text, yaml.CBaseLoader)
    mappings, planned_jobs = YAML(typ="safe", pure=True).load(text)["jobs"], plan(project).jobs
    assert list(mappings) == [planned.id for planned in planned_jobs]
    for planned in planned_jobs:
        job = WorkflowJob.from_mapping(mappings[planned.id])
        assert not any(item.other for item in (job, *job.steps))
        assert list(broken_rules(project.matrix, planned, job)) == []
        assert (job.name, job.needs) == (planned.name, planned.needs)
        assert job.condition == (f"${{{{ {planned.condition} }}}}" if planned.condition else None)
        if planned.raw:
            continue
        assert (job.runs_on, job.timeout_minutes) == (planned.runner, planned.timeout_minutes)
        assert job.environment == (
            planned.environment and {"name": planned.environment, "deployment": False}
        )
        assert ("id-token" in (job.permissions or {})) == planned.reads_store
        if planned.work:
            (step,) = (step for step in job.steps if step.run == f"exec {planned.command}")
            token = (GIT_TOKEN,) * planned.work.fetches_submodules
            assert tuple(step.env or ()) == (*token, *planned.work.secrets)
            assert (job.env or {}) == planned.env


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


@each_matrix
def test_jobs_install_a_uv_whose_checksum_is_known(matrix):
    jobs = yaml.safe_load(workflow_of(matrix).read_text())["jobs"].values()
    steps = [step for job in jobs for step in job.get("steps", ())]
    versions = {step["with"]["version"] for step in steps if "setup-uv" in step.get("uses", "")}
    assert versions == {"latest-known"}


def test_check_imports_nothing_heavy():
    code = "import sys; from gen_ci.cli.main import main; main(); print(*sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", code, "--check"], cwd=REPOSITORY)
    modules = set(output.decode().split())
    assert "jinja2" in modules
    assert not modules & {"boto3", "elftools", "pathspec", "subprocess"}
