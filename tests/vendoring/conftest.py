import sys

import pytest

from gen_ci.cli import generate, init, upgrade
from gen_ci.cli.arguments import parse
from gen_ci.cli.output import show_error
from gen_ci.errors import GenCiError
from gen_ci.vendoring import copy, provenance, tool
from rig.git import commit_all, git


@pytest.fixture
def project(tmp_path, monkeypatch):
    git(tmp_path, "init", "--quiet", "firmware")
    monkeypatch.chdir(tmp_path / "firmware")
    return tmp_path / "firmware"


@pytest.fixture
def command(project, monkeypatch, capsys):
    """command(*arguments) runs in this process, and gives the exit code and all that it said."""

    def call(*words):
        monkeypatch.setattr(sys, "argv", ["gen-ci", *words])
        arguments = parse()
        module = {"init": init, "upgrade": upgrade, None: generate}[arguments.command]
        try:
            code = module.main(arguments)
        except GenCiError as error:
            code = show_error(error)
        return code, "".join(capsys.readouterr())

    return call


@pytest.fixture(autouse=True)
def installed_from(monkeypatch):
    """installed_from(folder, url, commit) sets the provenance. Without it, that is a wheel."""

    def pretend(*known):
        for module in (provenance, tool):
            monkeypatch.setattr(module, "provenance", lambda: provenance.Provenance(*known))

    pretend()
    return pretend


@pytest.fixture(scope="session")
def write_copy():
    """write_copy(folder) puts the sources of the running gen-ci there."""

    def write(folder):
        for name, content in copy.own_files().items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        return folder

    return write


@pytest.fixture(scope="session")
def releases(tmp_path_factory, write_copy):
    """A repository of gen-ci, an older commit, and the commit that is running."""
    folder = write_copy(tmp_path_factory.mktemp("releases"))
    (folder / "templates/dropped.j2").write_text("old\n")
    old = commit_all(folder)
    (folder / "templates/dropped.j2").unlink()
    return folder, old, commit_all(folder)
