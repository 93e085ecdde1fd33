"""examples/pipeline on GitHub's runner, unedited: ID token, the store, cross-build, simulator."""

import re
import shutil

import pytest

from gen_ci.pipeline.project import load
from rig import REPOSITORY, oidc, store, vendor
from rig.git import commit_all, copy_gen_ci, git

EXAMPLE = load(REPOSITORY / "examples/pipeline/matrix.yaml")
HOME, FORK = EXAMPLE.matrix.repository, "someone/their-fork"
LICENSED = {"xtensa-build-lx106-vendor", "iss-test-lx106-vendor"}
EVERY_JOB = {"gate", "drift", "audit", *EXAMPLE.jobs, "result"}


@pytest.fixture(scope="module")
def cloud(tmp_path_factory, need, loopback_only):
    """A bucket and a role for the home repository, and another pair for the fork."""
    need(store.WEED)
    matrix = EXAMPLE.root / EXAMPLE.matrix_file
    accounts = {
        HOME: store.account(matrix, "home-tools"),
        FORK: store.account(matrix, "fork-tools", FORK),
    }
    folder = tmp_path_factory.mktemp("store")
    with oidc.issuer() as issuer, store.running(folder, issuer, [*accounts.values()]) as server:
        yield issuer, server, accounts


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "project"
    shutil.copytree(EXAMPLE.root, folder, ignore=shutil.ignore_patterns("gen-ci-out", "cmake-out"))
    copy_gen_ci(folder / EXAMPLE.matrix.tool)
    return folder


@pytest.fixture
def push(project, cloud, start_github, gen_ci, need):
    """Publishes the archives to a repository's bucket, and runs the workflow there."""
    issuer, server, accounts = cloud

    def run(repository, only=None):
        variables = accounts[repository].variables
        archives = need(vendor.TOOLS_ARCHIVE), need(vendor.CORE_ARCHIVE)
        published = gen_ci("store", "publish", *archives, cwd=project, env=server.owner | variables)
        assert published.returncode == 0, published.stderr
        commit_all(project)
        github = start_github(issuer=issuer, variables=server.endpoint)
        github.serve(repository, project)
        tokens_before = len(issuer.tokens)
        result = github.push(repository, variables).run(only)
        assert len(issuer.tokens) > tokens_before

        private = [vendor.LICENSE.strip(), *issuer.tokens, *(job.token for job in github.jobs)]
        private.append("eyJhbGciOi")  # how the store's session tokens start
        files = [file for name in result.artifacts for file in result.files(name).values()]
        assert files
        for public in (*(log.encode() for log in result.logs.values()), *files):
            assert [text for text in private if text.encode() in public] == []
        return result

    return run


def test_green_at_home(push):
    result = push(HOME)
    assert result.results == dict.fromkeys(EVERY_JOB, "success")
    for job in LICENSED:
        assert vendor.TOOLS_KEY in result.logs[job]
    assert b"<testcase" in result.files("iss-test-lx106-vendor.reports")["junit.xml"]


def test_red_in_a_fork_that_swapped_the_variables_and_broke_a_kernel(push, project):
    [kernel] = project.glob("backends/*/*/operators/op_add.cpp")
    assert "] + b.at" in kernel.read_text()
    kernel.write_text(kernel.read_text().replace("] + b.at", "] - b.at"))
    passed, failed = ("gate", "audit", "xtensa-build-lx106-vendor"), "iss-test-lx106-vendor"
    result = push(FORK, only=[*passed, failed])
    assert result.results == dict.fromkeys(passed, "success") | {failed: "failure"}
    assert any(name.endswith(".log") for name in result.files(f"{failed}.reports"))


def merge_a_grown_table_and_a_slowed_kernel(project):
    """Leaves the merge commit that GitHub checks out for a pull request."""
    [kernels] = project.glob("backends/*/*/kernels/kernels.cpp")
    text = kernels.read_text()
    table = "const volatile int8_t bias[256] = {};\n\nint32_t dot("
    text = text.replace("int32_t dot(", table).replace("sum = 0;", "sum = bias[length];")
    kernels.write_text(text)
    commit_all(project)
    git(project, "switch", "--quiet", "--create", "change")
    kernels.write_text(
        text.replace("bias[256]", "bias[2304]").replace("* b[i]", "* b[i] + bias[i]")
    )
    commit_all(project)
    git(project, "switch", "--quiet", "main")
    git(project, "merge", "--quiet", "--no-ff", "--no-edit", "change")


def test_a_forks_pull_request_sees_its_cost_and_why_licensed_jobs_skip(project, github):
    merge_a_grown_table_and_a_slowed_kernel(project)
    github.serve(HOME, project)
    result = github.pull_request(HOME, FORK).run()
    assert result.results == dict.fromkeys(EVERY_JOB - LICENSED, "success")
    for job in LICENSED:
        assert re.search(f"{job} +skipped +a pull request from a fork", result.logs["result"])

    report = result.logs["result"].partition("Size and speed against")[2]
    size, speed = sorted(re.findall(r"(?m)^\S+-lx106 .*  [+-]\d.*", report), reverse=True)
    assert re.search(r"run_kernel in ram .* bytes .* \+2,048 in impl::lx106::kernels::bias", size)
    assert re.search(r" \+\d+ .* instructions .* in dsp::depthwise_conv1d.out", speed)
