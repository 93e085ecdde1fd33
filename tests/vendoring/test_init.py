import pytest
import yaml

from gen_ci.resources import PRESETS
from gen_ci.vendoring import tool, wheel
from gen_ci.vendoring.fetching import without_login
from gen_ci.vendoring.provenance import Provenance, provenance
from rig import REPOSITORY
from rig.git import commit_all, git

WHEEL = f"./third-party/{wheel.file_name()}"


def tool_of(project):
    return yaml.safe_load((project / "matrix.yaml").read_text())["tool"]


@pytest.mark.parametrize("own", ["Makefile", "app/boot/start.S", "main.c"])
def test_a_project_that_is_there_is_left_alone(command, project, own):
    (project / own).parent.mkdir(parents=True, exist_ok=True)
    (project / own).write_text("mine")
    code, said = command("init", "cmake-qemu")
    assert code == 0
    assert "your project's commands" in said
    assert (project / own).read_text() == "mine"
    assert not (project / "CMakeLists.txt").exists()


def test_a_readme_and_a_virtual_environment_are_no_project(command, project):
    for name in ("README.md", "LICENSE", "venv/pyvenv.cfg", "venv/lib/module.py"):
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text("mine")
    assert command("init")[0] == 0
    assert (project / "main.c").read_text() == PRESETS["cmake-qemu"].with_name("main.c").read_text()
    assert (project / "README.md").read_text() == "mine"


def test_gen_ci_is_one_file(command, project):
    assert command("init", "zephyr")[0] == 0
    untracked = git(project, "ls-files", "--others").split()
    assert untracked == [".gen-ci.schema.json", "matrix.yaml", WHEEL.removeprefix("./")]


@pytest.mark.parametrize("attributes", ["* text eol=lf", "* eol=lf", "*.whl filter=big"])
def test_no_rule_of_the_project_keeps_the_wheel_from_a_job(command, project, tmp_path, attributes):
    (project / ".gitignore").write_text("*.whl\n")
    (project / ".gitattributes").write_text(f"{attributes}\n")
    git(project, "config", "filter.big.clean", "cksum")
    assert command("init")[0] == 0
    commit_all(project)
    git(tmp_path, "clone", "--quiet", project, "job")
    assert wheel.differences(tmp_path / "job" / WHEEL) == []


def test_no_wheel_is_written_through_a_link(command, project, tmp_path):
    (tmp_path / "outside").mkdir()
    (project / "third-party").symlink_to(tmp_path / "outside")
    code, said = command("init")
    assert code == 2
    assert "behind a link" in said
    assert list((tmp_path / "outside").iterdir()) == []


def test_no_schema_is_written_through_a_link(command, project, tmp_path):
    (tmp_path / "mine").write_text("mine")
    (project / ".gen-ci.schema.json").symlink_to(tmp_path / "mine")
    for name in ("init", "upgrade"):
        code, said = command(name)
        assert code == 0
        assert "left .gen-ci.schema.json, which is a link" in said
    assert (tmp_path / "mine").read_text() == "mine"


def test_no_rule_for_git_is_written_through_a_link(command, project, tmp_path):
    (tmp_path / "mine").write_text("mine")
    (project / ".gitignore").write_text("*.whl")
    (project / "third-party").mkdir()
    (project / "third-party/.gitignore").symlink_to(tmp_path / "mine")
    code, said = command("init")
    assert code == 2
    assert ".gitignore is a link" in said
    assert (tmp_path / "mine").read_text() == "mine"


@pytest.mark.parametrize("is_public", [True, False])
def test_a_url_is_kept_only_if_jobs_can_fetch_it(
    command, project, installed_from, monkeypatch, is_public
):
    url, commit = "https://github.com/acme/gen-ci", "a" * 40
    installed_from(None, "ssh://git@github.com/acme/gen-ci", commit)
    monkeypatch.setattr(tool, "can_fetch", lambda *asked: is_public and asked == (url, commit))
    assert command("init")[0] == 0
    assert tool_of(project) == (f"git+{url}@{commit}" if is_public else WHEEL)
    assert (project / "third-party").exists() != is_public


@pytest.mark.parametrize("kind", ["copy", "ignored", "clone"])
def test_a_source_in_the_repository_is_used_if_it_gets_pushed(
    command, project, installed_from, write_copy, kind
):
    write_copy(project / "ci/tool")
    installed_from(project / "ci/tool")
    if kind == "ignored":
        (project / ".gitignore").write_text("ci/\n")
    if kind == "clone":
        git(project / "ci/tool", "init", "--quiet")
    assert command("init")[0] == 0
    assert tool_of(project) == ("./ci/tool" if kind == "copy" else WHEEL)
    assert (project / "main.c").exists()


def test_the_origin_of_an_editable_install():
    assert provenance()._replace(url=None, commit=None) == Provenance(REPOSITORY)


@pytest.mark.parametrize(
    "url",
    [
        "git@example.org:acme/gen-ci.git",
        "ssh://git@example.org:22/acme/gen-ci.git",
        "https://user:token@example.org/acme/gen-ci.git",
    ],
)
def test_a_login_is_dropped(url):
    assert without_login(url) == "https://example.org/acme/gen-ci.git"
