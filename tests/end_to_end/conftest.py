import shutil
import textwrap
from contextlib import ExitStack

import pytest

from rig import act
from rig.commands import succeed
from rig.git import commit_all, copy_gen_ci
from rig.github import hub
from rig.github.bundle import ESBUILD, NODE, Bundle
from rig.github.containers import DEBIAN
from rig.github.machine import RUNNER


@pytest.fixture(scope="session")
def gen_ci_repository(tmp_path_factory):
    """gen-ci as a git repository elsewhere on this machine, and its commit."""
    folder = copy_gen_ci(tmp_path_factory.mktemp("gen-ci"))
    return folder, commit_all(folder)


@pytest.fixture(scope="session")
def wheel(gen_ci_repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    succeed(act.UV, "build", "--wheel", "--out-dir", folder, gen_ci_repository[0], cwd=folder)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="session")
def run_workflow(need, loopback_only):
    need(act.ACT)
    return act.act


@pytest.fixture(scope="session")
def bundle(need, tmp_path_factory):
    need(NODE), need(ESBUILD)
    return Bundle(tmp_path_factory.mktemp("bundle"))


@pytest.fixture
def start_github(bundle, need, loopback_only, tmp_path):
    """start_github(issuer, variables, mounts) gives GitHub, and a machine with a kept disk."""
    for part in (RUNNER, DEBIAN, "bwrap"):
        need(part)
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(
            hub.running(tmp_path / "disk", bundle, **options)
        )


@pytest.fixture
def github(start_github):
    return start_github()


@pytest.fixture
def project(gen_ci, wheel, tmp_path):
    """project(matrix, files) commits these and their workflow, and gives the repository."""
    folder = tmp_path / "project"
    folder.mkdir()
    shutil.copy(wheel, folder)

    def commit(matrix, files=(), tool=f"./{wheel.name}"):
        head = f"name: Demo\nrepository: acme/firmware\ntool: {tool}\n"
        for name, text in {"matrix.yaml": head + textwrap.dedent(matrix), **dict(files)}.items():
            (folder / name).write_text(text)
        written = gen_ci(cwd=folder)
        assert written.returncode == 0, written.stderr
        commit_all(folder)
        return folder

    return commit
