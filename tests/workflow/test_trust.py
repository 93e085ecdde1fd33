"""The trust table and the concurrency key, on the Cadence workflow, by GitHub's evaluator."""

import json
import shutil

import pytest
import yaml

from gen_ci.pipeline.project import load
from gen_ci.workflow.render import render
from rig import REPOSITORY
from rig.expressions import LIBRARY, fill, pull_request
from rig.git import commit_all, git

MATRIX = REPOSITORY / "matrix.yaml"
TEXT = (REPOSITORY / "workflows_out/build-cadence-runner.yml").read_text()
WORKFLOW = yaml.safe_load(TEXT)
JOBS = WORKFLOW["jobs"]

HOME, FORK = "pytorch/executorch", "acme/executorch"
SET = {f"CADENCE_CI_{name}": "x" for name in ("AWS_ROLE", "AWS_REGION", "S3_BUCKET")}
BUILT_IN = {"gate", "drift", "audit", "result"}
CPU = {"cpu-build", "cpu-test-aot", "cpu-test-operators"}
ON_THE_HOST = CPU | {"dsp-headers", "export"}
GENERIC = {"open-build-lx106", "open-test-lx106"}
HIFI_HOST = {"host-build-hifi_host", "host-test-hifi_host"}
OTHER_HOSTS = {"host-build-vision_host", "host-test-vision_host"}
OTHER_HOSTS |= {"generic-host-build-generic_host", "generic-host-test-generic_host"}
OPEN = BUILT_IN | ON_THE_HOST | GENERIC | HIFI_HOST | OTHER_HOSTS
HIFI = {"xtensa-build-hifi4", "sweep-build-hifi4", "op-tests-hifi4", "iss-test-hifi4"}
LICENSED = HIFI | {"xtensa-build-vision", "sweep-build-vision", "iss-test-vision"}


@pytest.fixture(autouse=True)
def _evaluator(need):
    need("node")
    need(LIBRARY)


@pytest.fixture
def run(gen_ci, tmp_path):
    """Plays GitHub's part: gives the jobs that would run, and the gate's summary."""
    project = tmp_path / "project"
    project.mkdir()
    shutil.copy(MATRIX, project)

    def start(repository, event_name, event, variables, jobs=JOBS):
        github = {"repository": repository, "event_name": event_name, "event": event}
        licensed = fill(jobs["gate"]["env"]["LICENSED"], github=github, vars=variables)
        (tmp_path / "event").write_text(json.dumps(event))
        env = {
            "LICENSED": licensed,
            "GITHUB_REPOSITORY": repository,
            "GITHUB_EVENT_NAME": event_name,
            "GITHUB_EVENT_PATH": tmp_path / "event",
            "GITHUB_OUTPUT": tmp_path / "output",
            "GITHUB_STEP_SUMMARY": tmp_path / "summary",
        }
        assert gen_ci("job", "gate", cwd=project, env=env).returncode == 0
        skipped = (tmp_path / "output").read_text().splitlines()[1]
        needs = {"gate": {"outputs": {"licensed": licensed, "skipped": skipped}}}
        staged = {name: job for name, job in jobs.items() if name != "result"}
        conditions = fill(" ".join(job.get("if", "true") for job in staged.values()), needs=needs)
        ran = set()
        for (name, job), condition in zip(staged.items(), conditions.split(), strict=True):
            if condition == "true" and ran.issuperset(job.get("needs", ())):
                ran.add(name)
        return ran | {"result"}, (tmp_path / "summary").read_text()

    start.project = project
    return start


def planned(gen_ci, options, matrix=MATRIX):
    plan = json.loads(gen_ci("plan", "-f", matrix, "--format=json", *options.split()).stdout)
    return {job["id"] for job in plan["jobs"] if job["runs"]}


NO_LICENCE = "pushes the reviewed commit to a tag that matches ciflow/cadence/"
NO_VARIABLES = "set the repository variables CADENCE"
BARE_FORK = "--fork without-variables"


@pytest.mark.parametrize(
    ("options", "repository", "event_name", "event", "variables", "reason"),
    [
        ("push", HOME, "push", {}, SET, None),
        ("push", HOME, "push", {}, {}, None),  # runs, to fail and name the variable
        ("push", HOME.upper(), "push", {}, {}, None),
        ("schedule", HOME, "schedule", {}, SET, None),
        ("manual", HOME, "workflow_dispatch", {}, SET, None),
        ("reviewed-tag", HOME, "push", {"ref": "refs/tags/ciflow/cadence/7"}, SET, None),
        ("merge-queue", HOME, "merge_group", {}, SET, None),
        ("pull-request", HOME, "pull_request", pull_request(HOME), SET, None),
        ("fork-pull-request", HOME, "pull_request", pull_request(FORK), {}, NO_LICENCE),
        ("fork-pull-request", HOME, "pull_request", pull_request(FORK), SET, NO_LICENCE),
        ("fork-pull-request", HOME, "pull_request", pull_request(None), SET, NO_LICENCE),
        (
            "dependabot",
            HOME,
            "pull_request",
            pull_request(HOME, "dependabot[bot]"),
            SET,
            NO_LICENCE,
        ),
        ("push --fork with-variables", FORK, "push", {}, SET, None),
        ("push --fork with-variables", FORK, "push", {}, {"CADENCE_CI_S3_BUCKET": "b"}, None),
        ("pull-request --fork with-variables", FORK, "pull_request", pull_request(FORK), SET, None),
        (
            "fork-pull-request --fork with-variables",
            *(FORK, "pull_request", pull_request(HOME), SET, NO_LICENCE),
        ),
        (f"push {BARE_FORK}", FORK, "push", {}, {}, NO_VARIABLES),
        (f"schedule {BARE_FORK}", FORK, "schedule", {}, {}, NO_VARIABLES),
        (f"pull-request {BARE_FORK}", FORK, "pull_request", pull_request(FORK), {}, NO_VARIABLES),
    ],
)
def test_trust_table(run, gen_ci, options, repository, event_name, event, variables, reason):
    ran, summary = run(repository, event_name, event, variables)
    assert ran == (OPEN if reason else OPEN | LICENSED)
    assert ran == planned(gen_ci, f"--event {options}")
    assert summary.count(reason or "is skipped") == (len(LICENSED) if reason else 0)


@pytest.mark.parametrize(
    ("option", "event_name", "event", "is_licensed"),
    [
        ("tag", "push", {"ref": "refs/tags/v1"}, True),
        ("release", "release", {}, True),
        ("issue_comment", "issue_comment", {}, False),
        ("pull_request_review", "pull_request_review", pull_request(HOME), True),
        ("fork-pull-request", "pull_request_review", pull_request(FORK), False),
        (None, "pull_request_target", pull_request(FORK), False),  # by way of workflow_call
    ],
)
def test_other_events(run, gen_ci, write_matrix, option, event_name, event, is_licensed):
    text = f"""
        repository: {HOME}
        triggers:
          tags: v*
          events: {{release: , issue_comment: , pull_request_review: , workflow_call: }}
        stages: {{paid: {{run: x, secrets: KEY}}}}
    """
    matrix = write_matrix(text, "project/matrix.yaml")
    ran, summary = run(HOME, event_name, event, {}, yaml.safe_load(render(load(matrix)))["jobs"])
    assert ("paid" in ran) == is_licensed
    assert ("gets no licence" in summary) == (not is_licensed)
    assert option is None or ran == planned(gen_ci, f"--event {option}", matrix)


def test_no_word_from_the_gates_step_can_start_a_licensed_job():
    needs = {"gate": {"outputs": {"licensed": "false", "skipped": "{}"}}}
    assert {fill(JOBS[name]["if"], needs=needs) for name in LICENSED} == {"false"}


@pytest.mark.parametrize(
    ("changed", "expected"),
    [
        ("docs/index.rst", BUILT_IN),
        ("backends/cadence/hifi/kernels/kernels.cpp", OPEN - CPU - GENERIC - OTHER_HOSTS | HIFI),
        ("runtime/executor/method.cpp", OPEN | LICENSED),
    ],
)
def test_changed_paths(run, gen_ci, changed, expected):
    commit_all(run.project)
    git(run.project, "switch", "--quiet", "--create", "topic")
    (run.project / changed).parent.mkdir(parents=True)
    (run.project / changed).touch()
    head = commit_all(run.project)
    git(run.project, "switch", "--quiet", "main")
    git(run.project, "merge", "--quiet", "--no-ff", "--no-edit", "topic")
    assert run(HOME, "pull_request", pull_request(HOME, head=head), SET)[0] == expected
    assert planned(gen_ci, f"--changed {changed}", run.project / "matrix.yaml") == expected


@pytest.mark.parametrize(
    ("option", "event_name", "runs"),
    [
        ("push", "push", False),
        ("schedule", "schedule", True),
        ("manual", "workflow_dispatch", True),
    ],
)
def test_nightly_stages(run, gen_ci, option, event_name, runs):
    matrix = REPOSITORY / "tests/workflow/golden/other-toolchains.yaml"
    shutil.copy(matrix, run.project / "matrix.yaml")
    jobs = yaml.safe_load(matrix.with_suffix(".yml").read_text())["jobs"]
    ran, _ = run("acme/firmware", event_name, {}, {}, jobs)
    assert ("soak-m3-gcc" in ran) == runs
    assert "build-m3-gcc" in ran
    assert ran == planned(gen_ci, f"--event {option}", matrix)


def test_only_licensed_jobs_are_privileged():
    assert set(WORKFLOW[True]) == {
        "push",
        "schedule",
        "pull_request",
        "merge_group",
        "workflow_dispatch",
    }
    assert WORKFLOW["permissions"] == {"contents": "read"}
    assert {name for name, job in JOBS.items() if "environment" in job} == LICENSED
    assert {name for name, job in JOBS.items() if "permissions" in job} == LICENSED
    assert set(JOBS["result"]["needs"]) == set(JOBS) - {"result"}
    assert all("ref" not in job["steps"][0]["with"] for job in JOBS.values())  # the event's commit


@pytest.mark.parametrize(
    ("event_name", "ref", "cancels"),
    [
        ("pull_request", "refs/pull/7/merge", True),
        ("push", "refs/tags/ciflow/cadence/7", True),
        ("push", "refs/heads/main", False),
        ("push", "refs/heads/release/1", False),
        ("schedule", "refs/heads/main", False),
        ("workflow_dispatch", "refs/heads/main", False),
        ("workflow_dispatch", "refs/tags/v1", False),
    ],
)
def test_concurrency(event_name, ref, cancels):
    def group(ref, run_id):
        ref_type = "tag" if ref.startswith("refs/tags/") else "branch"
        github = {"event_name": event_name, "ref": ref, "ref_type": ref_type, "run_id": run_id}
        return fill(WORKFLOW["concurrency"]["group"], github=github)

    assert WORKFLOW["concurrency"]["cancel-in-progress"] is True
    assert (group(ref, "1") == group(ref, "2")) == cancels
    assert group(ref, "1") != group(f"{ref}0", "2")


def test_a_release_tag_is_never_cancelled():
    workflow = yaml.safe_load((REPOSITORY / "tests/workflow/golden/variants.yml").read_text())

    def group(tag):
        push = {"event_name": "push", "ref_type": "tag", "run_id": "1"}
        github = push | {"ref": f"refs/tags/{tag}", "ref_name": tag}
        return fill(workflow["concurrency"]["group"], github=github)

    assert group("v1.0") == "variants.yml-1"
    assert group("ci/7") == "variants.yml-refs/tags/ci/7"


def test_a_fork_swaps_the_runner():
    label = JOBS["cpu-build"]["runs-on"]
    assert fill(label, vars={}) == "ubuntu-24.04"
    assert fill(label, vars={"CADENCE_CI_RUNNER": "linux.2xlarge"}) == "linux.2xlarge"
