"""`gen-ci init` in a project that exists."""

import json
import re

import pytest
import yaml

from rig.git import commit_all, git

MAIN = "int main(void) { return 0; }\n"
CMAKE = """cmake_minimum_required(VERSION 3.20)
project(app C)
add_executable(app main.c)
enable_testing()
add_test(NAME app COMMAND app)
"""
MAKE = "app: main.c\n\tcc -o app main.c\ntest: app\n\t./app\n"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def matrix_in(folder):
    return yaml.safe_load((folder / "matrix.yaml").read_text())


@pytest.mark.parametrize("folder", [".", "fw/my app"])
@pytest.mark.parametrize(("name", "text"), [("CMakeLists.txt", CMAKE), ("GNUmakefile", MAKE)])
def test_it_builds_as_it_is_and_its_suggestions_work(gen_ci, tmp_path, folder, name, text):
    write(tmp_path / folder, {name: text, "main.c": MAIN})
    commit_all(tmp_path)
    assert gen_ci("init").returncode == 0
    assert gen_ci("run").returncode == 0

    file = tmp_path / "matrix.yaml"
    taken = re.sub(r"# (?=run:|- make|artifacts:|compare:)", "", file.read_text())
    file.write_text(taken.replace("NAME", "app"))
    commit_all(tmp_path)
    write(tmp_path / folder, {"main.c": f"const char table[9000] = {{1}};\n{MAIN}"})
    assert "the limit is 1KiB" in gen_ci("run", "--against", "HEAD").stderr


@pytest.mark.parametrize(
    ("file", "first"), [("meson.build", "meson setup meson-out"), ("Cargo.toml", "cargo build")]
)
def test_a_makefile_gives_way_to_another_system_unless_it_is_named(command, project, file, first):
    write(project, {file: "", "Makefile": ""})
    assert command("init")[0] == 0
    assert command()[0] == 0
    assert matrix_in(project)["stages"]["build"]["run"][0].startswith(first)
    assert "it also has the make project" in (project / "matrix.yaml").read_text()

    (project / "matrix.yaml").unlink()
    assert command("init", "cmake")[0] == 2
    assert command("init", "make")[0] == 0
    assert matrix_in(project)["stages"]["build"]["run"] == ["make"]


def test_a_preset_that_jobs_have_is_taken(command, project):
    def presets(*each):
        return json.dumps({"version": 3, "configurePresets": each})

    shared = {"name": "base", "hidden": True}, {"name": "m4", "displayName": "M4"}, {"name": "m0"}
    write(project, {"CMakeLists.txt": CMAKE, "CMakePresets.json": presets(*shared)})
    write(project, {"CMakeUserPresets.json": presets({"name": "default"})})
    assert command("init")[0] == 0
    assert matrix_in(project)["stages"]["build"]["cmake"] == {"preset": "m4"}
    assert "its other presets are m0." in (project / "matrix.yaml").read_text()


@pytest.mark.parametrize(
    ("files", "missing"),
    [
        ({"platformio.ini": ""}, "gen-ci found no CMakeLists.txt"),
        ({"Makefile": "", ".gitignore": "Makefile"}, "gen-ci found no CMakeLists.txt"),
        ({"CMakeLists.txt": "", "CMakePresets.json": "{"}, "CMake cannot read its presets"),
        ({"Cargo.toml": ""}, "`cargo` is not on this machine's PATH"),
    ],
)
def test_it_says_what_is_missing(command, project, monkeypatch, files, missing):
    monkeypatch.setattr("shutil.which", lambda program: program != "cargo")
    write(project, files)
    assert f"it cannot run yet: {missing}" in command("init")[1]


@pytest.mark.parametrize(
    ("settings", "missing"),
    [
        ({"toolchainFile": "$env{UNSET_SDK}/arm.cmake"}, ["/arm.cmake"]),
        ({"cacheVariables": {"CMAKE_C_COMPILER": "absent-gcc"}}, ["absent-gcc"]),
        ({"toolchainFile": "arm.cmake", "cacheVariables": {"CMAKE_C_COMPILER": "cc"}}, []),
    ],
)
def test_it_says_what_a_preset_lacks(command, project, settings, missing):
    presets = json.dumps({"version": 3, "configurePresets": [{"name": "m4", **settings}]})
    write(project, {"CMakeLists.txt": CMAKE, "CMakePresets.json": presets, "arm.cmake": ""})
    assert re.findall("cannot run yet: the preset m4 needs (.+),", command("init")[1]) == missing


def test_an_unknown_build_is_never_green(gen_ci, tmp_path):
    write(tmp_path, {"main.c": MAIN})
    assert (gen_ci("init").returncode, gen_ci("run").returncode) == (0, 1)


def test_it_fits_the_repository(command, project):
    write(project, {"Makefile": MAKE, ".gitmodules": "", ".github/workflows/firmware.yml": "mine"})
    commit_all(project)
    git(project, "branch", "--move", "master")
    assert command("init")[0] == 0
    assert command()[0] == 0
    matrix = matrix_in(project)
    assert matrix["triggers"] == {"branches": ["master"]}
    assert matrix["stages"]["build"]["submodules"] == "recursive"


@pytest.mark.parametrize("choice", ["make", "cortex-m"])
@pytest.mark.parametrize(
    ("commands", "branches"),
    [
        (["branch --move main"], None),
        (["branch --move trunk"], ["trunk"]),
        (["branch --move main", "switch --create add-ci"], ["main", "add-ci"]),
        (["switch --orphan new"], ["main", "new"]),
        (["symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/develop"], ["develop"]),
    ],
)
def test_pushes_to_the_repositorys_own_branch_are_built(
    command, project, choice, commands, branches
):
    commit_all(project)
    for words in commands:
        git(project, *words.split())
    write(project, {"Makefile": MAKE})
    assert command("init", choice)[0] == 0
    assert matrix_in(project).get("triggers") == (branches and {"branches": branches})
