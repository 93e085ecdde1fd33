import pytest

from rig import act
from rig.git import commit_all, copy_gen_ci


@pytest.fixture(scope="session")
def gen_ci_repository(tmp_path_factory):
    """gen-ci as a git repository elsewhere on this machine, and its commit."""
    folder = copy_gen_ci(tmp_path_factory.mktemp("gen-ci"))
    return folder, commit_all(folder)


@pytest.fixture(scope="session")
def run_workflow(need, loopback_only):
    need(act.ACT)
    return act.act
