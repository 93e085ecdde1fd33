import os
import shutil
import signal
import socket
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

GEN_CI = Path(sys.executable).with_name("gen-ci")

SLOW_FIXTURES = {"need", "loopback_only", "gen_ci"}  # the rig, and gen-ci as a process of its own

# The starts of the names of variables that would bring in the settings of whoever runs the tests.
FOREIGN_SETTINGS = (
    *("GITHUB_", "ACTIONS_", "RUNNER_", "AWS_", "GEN_CI_", "XTENSA"),
    *("XDG_", "CCACHE_", "UV_", "PIP_", "GIT_", "PRE_COMMIT_"),
)


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out the tests with slow fixtures")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--quick"):
        items[:] = [test for test in items if SLOW_FIXTURES.isdisjoint(test.fixturenames)]


@pytest.fixture(scope="session", autouse=True)
def _children_can_be_interrupted():
    """A shell's `&` ignores SIGINT, `nohup` ignores SIGHUP, and every child would inherit that.

    No child inherits a handler, so one that does nothing keeps the effect to pytest itself.
    """
    for number in (signal.SIGINT, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


@pytest.fixture(scope="session", autouse=True)
def _on_a_bare_account(tmp_path_factory):
    """The tests may run in a job, or for someone with AWS credentials and caches of their own."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(FOREIGN_SETTINGS):
                patch.delenv(name)
        patch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("UV_OFFLINE", "1")
        patch.setenv("UV_PYTHON_DOWNLOADS", "never")
        patch.setenv("AWS_CONFIG_FILE", os.devnull)
        patch.setenv("AWS_SHARED_CREDENTIALS_FILE", os.devnull)
        patch.setenv("GEN_CI_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


def _lacking(reason):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


@pytest.fixture(scope="session")
def need():
    """need(program or path) gives its path. A missing part skips the test, or fails it in CI."""

    def find(part):
        found = (part.exists() and part) if isinstance(part, Path) else shutil.which(part)
        return Path(found) if found else _lacking(f"{part} is missing: run scripts/test")

    return find


@pytest.fixture(scope="session")
def loopback_only():
    """For every test that starts act, the store or boto3."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
    if len(Path("/proc/net/route").read_text().splitlines()) > 1:
        _lacking("this test needs a network namespace: run it through scripts/isolated")


@pytest.fixture
def gen_ci(tmp_path):
    """gen_ci(*arguments, cwd=tmp_path, env={}) runs the real command."""

    def run(*arguments, cwd=tmp_path, env=None, timeout=300):
        return subprocess.run(
            [GEN_CI, *map(str, arguments)],
            cwd=cwd,
            env=os.environ | {name: str(value) for name, value in (env or {}).items()},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=timeout,
        )

    return run


@pytest.fixture
def folder_of(tmp_path):
    """folder_of(job, root=tmp_path) is where that job works."""
    return lambda job, root=tmp_path: root / "gen-ci-out/jobs" / job / root.name


@pytest.fixture
def write_matrix(tmp_path):
    """write_matrix(text) writes matrix.yaml, with `name` and `tool` on its last two lines."""

    def write(text, file="matrix.yaml", name="Demo"):
        path = tmp_path / file
        path.parent.mkdir(parents=True, exist_ok=True)
        body = textwrap.dedent(text).strip("\n").rstrip(" \n")
        path.write_text(f"{body}\nname: {name}\ntool: ./third-party/gen-ci\n", encoding="utf-8")
        return path

    return write
