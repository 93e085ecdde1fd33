import json
import shutil
import subprocess
from zipfile import ZipFile

import pytest
import yaml

from gen_ci.vendoring import wheel
from rig.git import commit_all, git

COPY = "third-party/gen-ci"
TEMPLATE = "templates/job.yml.j2"
WHEEL = f"./third-party/{wheel.file_name()}"
MATRIX = "# Ours.\nname:   Demo\ntool:   {}   # stays\n\nstages: {{a: {{run: make}}}}\n"


@pytest.fixture
def matrix(project):
    def write(tool):
        (project / "matrix.yaml").write_text(MATRIX.format(tool))
        return project / "matrix.yaml"

    return write


@pytest.fixture
def submodule(project, matrix, releases):
    folder, old, _ = releases
    matrix(f"./{COPY}")
    git(project, "-c", "protocol.file.allow=always", "submodule", "add", "--quiet", folder, COPY)
    git(project / COPY, "checkout", "--quiet", old)
    commit_all(project)
    return project / COPY


def files_in(folder):
    return {str(file.relative_to(folder)) for file in folder.rglob("*") if not file.is_dir()}


def test_a_copy_stays_until_it_differs_and_then_only_edits_stay(
    command, project, matrix, write_copy
):
    before = matrix(f"./{COPY}").read_text()
    write_copy(project / COPY)
    assert command("upgrade")[0] == 0
    assert command("--check")[0] == 0
    assert (project / "matrix.yaml").read_text() == before
    template = project / COPY / TEMPLATE
    template.write_bytes(template.read_bytes().replace(b"\n", b"\r\n"))
    assert command("--check")[0] == 0

    template.write_text("my edit")
    (project / COPY / "generator/gen_ci/dropped.py").touch()
    (project / COPY / "NOTES").touch()
    code, said = command("--check")
    assert code == 1
    assert "matrix.yaml:3:1: tool: jobs install another gen-ci" in said
    assert "dropped.py and 1 more); run `gen-ci upgrade`" in said
    assert json.loads(command("--lintrunner")[1])["name"] == "tool"
    assert command()[0] == 0

    (project / ".gen-ci.schema.json").write_text("{}")
    assert command("upgrade")[0] == 0
    assert command("--check")[0] == 0
    assert files_in(project / COPY) == {"NOTES", "generator/gen_ci/dropped.py", TEMPLATE}
    assert "stages" in json.loads((project / ".gen-ci.schema.json").read_text())["properties"]
    assert (project / "matrix.yaml").read_text() == MATRIX.format(WHEEL)


@pytest.fixture
def old_copy(project, matrix, write_copy):
    matrix(f"./{COPY}")
    (write_copy(project / COPY) / TEMPLATE).unlink()
    (project / COPY / ".gitignore").write_text("!*\n__pycache__/\n.DS_Store\n")  # as 0.2.0 wrote
    return project / COPY


def test_an_old_copy_becomes_a_wheel(command, project, old_copy):
    assert command("upgrade")[0] == 0
    assert command("--check")[0] == 0
    assert list((project / "third-party").iterdir()) == [project / WHEEL]


def test_a_file_of_a_release_is_known_only_in_its_own_place(command, old_copy):
    shutil.copy(old_copy / "LICENSE", old_copy / "runner/LICENSE")
    command("upgrade")
    assert files_in(old_copy) == {"runner/LICENSE"}


@pytest.mark.parametrize("link", ["runner", "runner/CMakeLists.txt", "."])
def test_nothing_is_removed_through_a_link(command, old_copy, tmp_path, link):
    (old_copy / link).rename(tmp_path / "mine")
    (old_copy / link).symlink_to(tmp_path / "mine")
    before = files_in(tmp_path / "mine")
    assert command("upgrade")[0] == 0
    assert files_in(tmp_path / "mine") == before
    assert (old_copy / link).exists()


def test_a_clone_is_left_whole(command, old_copy):
    commit_all(old_copy)
    assert command("upgrade")[0] == 0
    assert git(old_copy, "status", "--porcelain") == ""


def test_a_copy_goes_with_the_last_matrix_that_uses_it(command, project, old_copy):
    (project / "b.yaml").write_text(MATRIX.format(f"./{COPY}").replace("Demo", "Other"))
    command("-f", "b.yaml")
    assert "still named in .github/workflows/other.yml" in command("upgrade")[1]
    assert (old_copy / "scripts/install-in-job").exists()
    assert command("-f", "b.yaml", "upgrade")[0] == 0
    assert not old_copy.exists()


def test_a_copy_stays_if_the_matrix_uses_a_file_of_it(command, project, old_copy):
    file = project / "matrix.yaml"
    file.write_text(file.read_text().replace("make", f"make -C {COPY}/runner"))
    assert "still named in matrix.yaml" in command("upgrade")[1]
    assert (old_copy / "runner/CMakeLists.txt").exists()


@pytest.mark.parametrize("is_edited", [False, True])
@pytest.mark.parametrize("stem", ["gen_ci-0.0.1", wheel.file_name().partition("-py3")[0]])
def test_an_older_wheel_goes_unless_somebody_changed_it(
    command, project, matrix, monkeypatch, stem, is_edited
):
    old = project / f"third-party/{stem}-py3-none-any.whl"
    with monkeypatch.context() as older:
        older.setattr(wheel, "_stem", lambda: stem)
        older.setattr(wheel, "_package", lambda: {"gen_ci/shipped/LICENSE": b"old"})
        wheel.write(old)
    if is_edited:
        with ZipFile(old, "a") as archive:
            archive.writestr("gen_ci/mine.py", "")
    before = old.read_bytes()
    matrix(f"./third-party/{old.name}")
    command()
    assert command("--check")[0] == 1
    assert command("upgrade")[0] == 0
    assert command("--check")[0] == 0
    assert any(file.read_bytes() == before for file in old.parent.iterdir()) == is_edited


@pytest.mark.parametrize("content", [None, b"PK"])
def test_a_missing_or_damaged_wheel_is_a_difference(command, project, matrix, content):
    matrix(WHEEL)
    command("upgrade")
    (project / WHEEL).unlink()
    if content:
        (project / WHEEL).write_bytes(content)
    assert command("--check")[0] == 1
    assert command("upgrade")[0] == 0
    assert command("--check")[0] == 0


@pytest.mark.parametrize("stub", [None, "scripts/install-in-job"])
def test_a_folder_without_gen_ci_is_no_difference(command, project, matrix, stub):
    matrix("./tool")
    if stub:
        (project / "tool/scripts").mkdir(parents=True)
        (project / "tool" / stub).touch()
    command()
    assert command("--check") == (0, ".github/workflows/demo.yml is up to date\n")


@pytest.mark.parametrize("form", ["{}", "'{}'", '"{}"'])
@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_url(command, project, releases, installed_from, form, start, newline):
    folder, old, new = releases
    text = start + MATRIX.format(form.format(f"git+{folder.as_uri()}@{old}")).replace("\n", newline)
    (project / "matrix.yaml").write_bytes(text.encode())
    installed_from(None, folder.as_uri(), new)
    command()
    code, said = command("--check")
    assert code == 1
    assert f"this one is at {new[:12]}" in said

    assert command("upgrade")[0] == 0
    assert command("--check")[0] == 0
    assert (project / "matrix.yaml").read_bytes() == text.replace(old, new).encode()
    assert new in (project / ".github/workflows/demo.yml").read_text()


def test_a_wheel_cannot_tell_its_commit_and_is_committed(command, matrix, releases):
    file = matrix(f"git+{releases[0].as_uri()}@{releases[1]}")
    command()
    code, said = command("--check")
    assert code == 0
    assert "cannot tell" in said
    assert command("upgrade")[0] == 0
    assert file.read_text() == MATRIX.format(WHEEL)


def test_a_value_that_another_key_shares_is_not_edited(command, project, releases):
    text = f"x-tool: &tool git+file:///gone@{releases[1]}\n{MATRIX.format('*tool')}"
    (project / "matrix.yaml").write_text(text)
    code, said = command("upgrade")
    assert code == 2
    assert f"set `tool: {WHEEL}` yourself" in said
    assert (project / "matrix.yaml").read_text() == text


def test_a_submodule(command, submodule, releases, installed_from):
    command()
    assert command("--check")[0] == 1
    code, said = command("upgrade")
    assert code == 2
    assert "at no known commit" in said

    installed_from(None, None, releases[2])
    assert command("upgrade")[0] == 0
    assert command("--check")[0] == 0
    assert git(submodule, "rev-parse", "HEAD") == releases[2]


def test_init_refuses_a_submodule_from_this_machine(command, submodule, installed_from):
    installed_from(submodule)
    code, said = command("init", "-f", "other.yaml")
    assert code == 2
    assert "give it a public address" in said


def test_a_private_submodule_is_refused_and_the_remedy_works(
    command, project, submodule, releases, installed_from, monkeypatch
):
    """Only this user's git settings lead to the repository, as a saved password would."""
    git(submodule, "remote", "set-url", "origin", "file:///private")
    for name, value in (("COUNT", "1"), ("KEY_0", f"url.{releases[0]}.insteadOf")):
        monkeypatch.setenv(f"GIT_CONFIG_{name}", value)
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", "file:///private")
    git(submodule, "fetch", "--quiet")
    installed_from(None, None, releases[2])
    code, said = command("upgrade")
    assert code == 2
    assert f"if the repository is private, run `git rm -f {COPY}`" in said

    git(project, "rm", "-f", COPY)
    assert command("upgrade")[0] == 0
    assert command("--check")[0] == 0
    assert (project / WHEEL).exists()


def test_a_job_that_cannot_fetch_gen_ci_gives_the_remedy(command, project, submodule, tmp_path):
    git(project, "submodule", "set-url", COPY, "file:///private")
    command()
    commit_all(project)
    git(tmp_path, "clone", "--quiet", project, "job")
    shutil.rmtree(project)
    jobs = yaml.safe_load((tmp_path / "job/.github/workflows/demo.yml").read_text())["jobs"]
    for job in jobs.values():
        [script] = [step["run"] for step in job["steps"] if step.get("name") == "Install gen-ci"]
        result = subprocess.run(["bash", "-ec", script], cwd=tmp_path / "job", capture_output=True)
        assert result.returncode == 3
        assert result.stdout.endswith(b"run gen-ci upgrade\n")


def test_ssh_is_refused_with_the_remedy(command, project, matrix, submodule):
    git(project, "submodule", "set-url", COPY, "git@example.org:acme/gen-ci.git")
    code, said = command()
    assert code == 2
    assert f"`git submodule set-url {COPY} https://example.org/acme/gen-ci.git`" in said

    git(project, "rm", "--quiet", "--force", "--cached", ".gitmodules")
    (project / ".gitmodules").unlink()
    shutil.rmtree(submodule)
    matrix(f"git+ssh://git@example.org/acme/gen-ci@{'a' * 40}")
    code, said = command("--check")
    assert code == 2
    assert "no SSH key" in said
    assert "`gen-ci upgrade`" in said
    assert command("upgrade")[0] == 0
    assert command("--check")[0] == 0
