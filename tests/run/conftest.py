import textwrap
from xml.etree import ElementTree

import pytest

from rig.git import commit_all


@pytest.fixture(autouse=True)
def marks(tmp_path_factory, monkeypatch):
    """A folder outside the project, $MARKS, in which jobs leave traces for the test."""
    folder = tmp_path_factory.mktemp("marks")
    monkeypatch.setenv("MARKS", str(folder))
    return folder


@pytest.fixture
def run(gen_ci, write_matrix):
    """run(matrix, *arguments, env={}) writes the matrix and calls `gen-ci run`."""

    def call(matrix, *arguments, env=None):
        write_matrix(matrix)
        result = gen_ci("run", *arguments, env=env, timeout=120)
        assert "Traceback" not in result.stderr
        return result

    return call


@pytest.fixture
def write(tmp_path):
    """write(name, text) makes a file in the project. One that starts with #! is executable."""

    def make(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        if text.lstrip().startswith("#!"):
            path.chmod(0o755)
        return path

    return make


@pytest.fixture
def verdicts(tmp_path):
    """verdicts(job) reads JUnit XML: each test's reasons to fail, or None."""

    def read(job):
        report = ElementTree.parse(tmp_path / "gen-ci-out/reports" / job / "junit.xml")
        return {
            case.get("name"): next((each.get("message") for each in case.iter("failure")), None)
            for case in report.iter("testcase")
        }

    return read


@pytest.fixture
def commit(write_matrix, tmp_path):
    """commit(matrix) commits the files with that matrix, and gives the commit."""

    def call(matrix):
        write_matrix(matrix)
        return commit_all(tmp_path)

    return call
