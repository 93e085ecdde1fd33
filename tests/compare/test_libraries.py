"""Static libraries and objects are compared member by member."""

import json
import subprocess

import pytest

from rig.git import commit_all

SMALL = "int count; int f(void) { return count; }"
LARGE = "const char table[9000] = {1}; int more[10]; " + SMALL


@pytest.fixture
def library(tmp_path):
    def make(name, source, flags="", mode="rc"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "a_member_with_a_long_name.c").write_text(source)
        (tmp_path / name / "same.c").write_text("int g(void) { return 2; }")
        build = f"cc -c {flags} *.c && ar {mode} lib.a *.o"
        subprocess.run(build, shell=True, cwd=tmp_path / name, check=True)
        return f"{name}/lib.a"

    return make


@pytest.mark.parametrize(
    ("flags", "mode"), [("", "rc"), ("-fdata-sections -g", "rcT"), ("-fcommon", "rcS")]
)
def test_the_member_and_the_symbol_that_grew_are_named(library, gen_ci, flags, mode):
    old, new = library("old", SMALL, flags, mode), library("new", LARGE, flags, mode)
    output = gen_ci("size", old, new).stdout
    rows = [line.split() for line in output.splitlines()]
    assert ["0", "9,000", "+9,000", "new", "a_member_with_a_long_name.o", ".rodata"] in rows
    assert ["0", "40", "+40", "new", "more"] in rows
    assert "same.o" not in output


def test_a_thin_archive_may_hold_another_library(library, gen_ci, tmp_path):
    for side, source in (("old", SMALL), ("new", LARGE)):
        subprocess.run(["ar", "rcT", f"{side}.a", library(side, source)], cwd=tmp_path, check=True)
    assert "+9,040" in gen_ci("size", "old.a", "new.a").stdout


def test_two_objects_are_compared(library, gen_ci):
    library("old", SMALL)
    library("new", LARGE)
    objects = (f"{side}/a_member_with_a_long_name.o" for side in ("old", "new"))
    assert "+9,000" in gen_ci("size", *objects).stdout


def test_what_cannot_be_measured_is_not_called_unchanged(library, gen_ci, tmp_path):
    result = gen_ci("size", library("old", SMALL, "-flto"), library("new", LARGE, "-flto"))
    assert result.returncode == 2
    assert "-ffat-lto-objects" in result.stderr
    cut = tmp_path / library("cut", LARGE)
    cut.write_bytes(cut.read_bytes()[:-100])
    assert "cut off or damaged" in gen_ci("size", cut, cut).stderr


@pytest.mark.parametrize("artifact", ["out", "out/lib.a", "out/fs.o"])
def test_a_limit_holds_a_stages_library(gen_ci, write_matrix, tmp_path, artifact):
    build = "mkdir out; cc -c fs.c -o out/fs.o; ar rc out/lib.a out/fs.o"
    write_matrix(f"stages: {{s: {{run: {build}, artifacts: {artifact}, compare: {{size: 1KiB}}}}}}")
    (tmp_path / "fs.c").write_text(SMALL)
    commit_all(tmp_path)
    (tmp_path / "fs.c").write_text(LARGE)
    result = gen_ci("run", "--against", "HEAD")
    assert (result.returncode, result.stderr.count(" grew by 9,0")) == (1, 1)


@pytest.mark.parametrize("program", ["app", "out/app"])
def test_a_program_does_not_hide_a_folders_library(gen_ci, write_matrix, tmp_path, program):
    build = f"mkdir out; cc -c fs.c; ar rc out/lib.a fs.o; cc -o {program} main.c"
    stage = {"run": build, "artifacts": ["out", program], "compare": {"size": 64}}
    write_matrix(f"stages: {json.dumps({'s': stage})}")
    (tmp_path / "main.c").write_text("int main(void) { return 0; }")
    (tmp_path / "fs.c").write_text(SMALL)
    commit_all(tmp_path)
    (tmp_path / "fs.c").write_text(LARGE)
    assert "out/lib.a grew by 9,0" in gen_ci("run", "--against", "HEAD").stderr


@pytest.mark.parametrize(("source", "flags", "code"), [(SMALL, "-flto", 2), ("", "", 0)])
def test_a_limit_refuses_code_that_it_cannot_see(
    gen_ci, write_matrix, tmp_path, source, flags, code
):
    build = f"cc -c a.c; cc -c {flags} b.c; ar rc a.a a.o; ar rc b.a b.o"
    write_matrix(f"stages: {{s: {{run: {build}, artifacts: [a.a, b.a], compare: {{size: 64}}}}}}")
    (tmp_path / "a.c").write_text(SMALL)
    (tmp_path / "b.c").write_text(source)
    result = gen_ci("run")
    assert result.returncode == code
    assert ("-ffat-lto-objects" in result.stderr) == bool(code)
