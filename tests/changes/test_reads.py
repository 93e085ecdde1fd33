"""A job fails if it reads a file whose change would have skipped it."""

import re
import subprocess
import sys

import pytest
import yaml

from gen_ci.changes.ignore import ignored, remedy
from gen_ci.changes.skips import is_affected
from gen_ci.folder.watch import UNCHECKED
from gen_ci.pipeline.job import IgnoreList
from gen_ci.pipeline.project import load
from gen_ci.workflow.render import render
from rig.git import commit_all, git

IN_A_JOB = {"GITHUB_ACTIONS": "true"}
EVERYWHERE = pytest.mark.parametrize("env", [{}, IN_A_JOB], ids=["laptop", "workflow"])
BUILD = "ignore: [/docs/]\ncores: {m4: {}}\nstages: {build: {cores: all, %s}}"
SCRIPT = BUILD % "run: sh build.sh"


@pytest.fixture
def project(tmp_path, write_matrix):
    """project(matrix, {name: text}) commits them. A text that starts with `-> ` makes a link."""

    def make(matrix, files):
        for name, text in ({"docs/table.csv": "1", ".gitignore": "gen-ci-out"} | files).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            if text.startswith("-> "):
                (tmp_path / name).symlink_to(text[3:])
            else:
                (tmp_path / name).write_text(text)
        write_matrix(matrix)
        commit_all(tmp_path)

    return make


def added(done):
    assert done.returncode == 1, done.stderr
    return re.findall(r'^ +- "(.*)"$', done.stderr, re.MULTILINE)


@EVERYWHERE
@pytest.mark.parametrize(
    "script",
    [
        "cat docs/table.csv",
        "cp docs/table.csv copy",
        "mv docs/table.csv moved; cat moved",
        "cat docs/table.csv; git status; git checkout docs",
        "cat src/table.csv",
        "cat docs/table.csv; false",
    ],
)
def test_a_read_of_an_ignored_file(project, gen_ci, env, script):
    project(SCRIPT, {"build.sh": script, "src/table.csv": "-> ../docs/table.csv"})
    done = gen_ci("run", "build", env=env)
    assert added(done) == ["!/docs/table.csv"]
    assert "it read docs/table.csv, but a change there would skip it" in done.stderr


@EVERYWHERE
def test_listing_and_asking_git_are_not_reads(project, gen_ci, env):
    script = "ls -lRL docs; git status; git diff HEAD; git describe --dirty --always; git add -A"
    project(SCRIPT, {"build.sh": script, "docs/link": "-> table.csv", "docs/.gitignore": "x"})
    for _ in range(2):
        done = gen_ci("run", "build", env=env)
        assert done.returncode == 0, done.stderr


@EVERYWHERE
def test_git_still_sees_an_edit_of_an_ignored_file(project, gen_ci, env):
    project(SCRIPT, {"build.sh": "printf 2 > docs/table.csv; git diff --quiet || echo it-differs"})
    done = gen_ci("run", "build", env=env)
    assert "it-differs" in done.stdout + done.stderr


def test_an_ignored_link_that_is_read_through(project, gen_ci):
    project(SCRIPT, {"build.sh": "cat docs/code/a.c", "docs/code": "-> ../src", "src/a.c": "a"})
    assert added(gen_ci("run")) == ["!/docs/code"]


@pytest.mark.parametrize(
    "script", ["echo a > src/made; cat docs/code/made", "cat docs/code/on/b.c"]
)
def test_an_ignored_link_to_what_is_not_a_source_there(project, gen_ci, script):
    files = {"docs/code": "-> ../src", "src/a.c": "a", "src/on": "-> ../lib", "lib/b.c": "b"}
    project(SCRIPT, files | {"build.sh": script})
    assert added(gen_ci("run")) == ["!/docs/code"]


def test_asking_git_about_an_uncommitted_rename_is_no_read(project, gen_ci, tmp_path):
    project(SCRIPT, {"build.sh": "git status", "docs/long.md": "a line\n" * 50})
    (tmp_path / "docs/long.md").unlink()
    (tmp_path / "docs/moved.md").write_text("a line\n" * 51)
    done = gen_ci("run")
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("name", [".gitmodules", "docs/.gitignore", ".mailmap"])
def test_a_file_whose_reads_are_taken_for_gits_is_never_ignored(project, tmp_path, name):
    project(SCRIPT.replace("[/docs/]", "[/docs/, .*]"), {})
    loaded = load(tmp_path / "matrix.yaml")
    [job] = loaded.jobs.values()
    assert is_affected(loaded, job, [name])
    assert not is_affected(loaded, job, [".clang-format"])


def test_packing_is_a_read(project, gen_ci):
    project(BUILD % "run: 'true', artifacts: .", {})
    assert added(gen_ci("run")) == ["!/docs/table.csv"]


def test_a_hit_of_ccache_reads_the_headers(project, gen_ci, need):
    need("ccache")
    project(
        SCRIPT, {"build.sh": "ccache cc -c a.c", "a.c": 'int a =\n#include "docs/table.csv"\n;'}
    )
    for _ in range(2):
        assert added(gen_ci("run")) == ["!/docs/table.csv"]


@EVERYWHERE
def test_an_empty_header(project, gen_ci, env):
    files = {"a.c": '#include "docs/a.h"', "docs/a.h": "", "docs/unused.h": ""}
    project(SCRIPT, files | {"build.sh": "git status; cc -c a.c"})
    assert added(gen_ci("run", "build", env=env)) == ["!/docs/a.h"]


def test_placing_an_error_is_not_the_jobs_read(project, gen_ci):
    tests = "tests: {t: {program: t, expect: {contains: ok}}}, run: chmod +x t"
    program = '#!/bin/sh\necho "t: a.c:1: main: Assertion \\`0\' failed."; exit 1'
    matrix = "stages: {s: {ignore: [/docs/], %s}}"
    project(matrix % tests, {"t": program, "docs/a.c": "assert(0);"})
    done = gen_ci("run", "s", env=IN_A_JOB)
    assert "docs/a.c" in done.stdout + done.stderr
    assert added(done) == []


def test_a_job_with_no_core_answers_for_the_jobs_that_get_its_artifacts(project, gen_ci):
    stages = (
        "{make: {run: sh make.sh, artifacts: out}, use: {needs: make, cores: all, run: cat out}}"
    )
    project(
        f"ignore: [/docs/]\ncores: {{m4: {{}}}}\nstages: {stages}", {"make.sh": "cp docs/* out"}
    )
    done = gen_ci("run")
    assert added(done) == ["!/docs/table.csv"]
    assert "would skip the jobs that need it" in done.stderr


def test_a_job_that_no_pull_request_runs_ignores_nothing(project, gen_ci, tmp_path):
    matrix = """
        triggers: {schedule: 0 3 * * *}
        ignore: [/docs/]
        cores: {m4: {}}
        stages:
          make: {run: sh make.sh, artifacts: out}
          soak: {needs: make, cores: all, nightly: true, run: sh check.sh}
          later: {needs: soak, run: sh check.sh}
    """
    project(matrix, {"make.sh": "cp docs/* out", "check.sh": "grep 1 docs/*"})
    done = gen_ci("run", "make", "soak", "later")
    assert done.returncode == 0, done.stderr

    (tmp_path / "docs/table.csv").write_text("2")
    assert gen_ci("run", "--incremental", "soak").returncode == 1


@EVERYWHERE
@pytest.mark.parametrize(
    ("condition", "exit_code"), [("github.ref_type == 'tag'", 0), ("vars.HAS_BOARD", 1)]
)
def test_only_a_job_that_a_pull_request_may_run_is_checked(
    project, gen_ci, env, condition, exit_code
):
    project(BUILD % f"run: sh build.sh, if: {condition}", {"build.sh": "cat docs/*"})
    done = gen_ci("run", "build", env=env)
    assert done.returncode == exit_code, done.stderr


def test_another_family_is_excepted_in_the_core(project, gen_ci):
    matrix = """
        layout: {backend: be}
        cores: {a: {family: hifi}, g: {family: generic}, b: {family: vision, ignore: [%s]}}
        stages: {build: {cores: all, run: sh build.sh}}
    """
    files = {"build.sh": "cat be/*/*", "be/hifi/a.c": "", "be/hifi/b.c": "b", "be/generic/c.c": "c"}
    project(matrix % "", files)
    done = gen_ci("run", "build-b")
    assert added(done) == ["!/be/hifi/"]
    assert "add to the end of `cores.b.ignore`" in done.stderr
    project(matrix % '"!/be/hifi/"', files)
    assert gen_ci("run", "build-b").returncode == 0


@EVERYWHERE
def test_a_submodule_that_a_script_checks_out(project, gen_ci, tmp_path, tmp_path_factory, env):
    library = tmp_path_factory.mktemp("library")
    (library / "a.c").touch()
    commit_all(library)
    project(SCRIPT, {"build.sh": "git -c protocol.file.allow=always submodule update --init"})
    git(tmp_path, "-c", "protocol.file.allow=always", "submodule", "add", str(library), "docs/lib")
    commit_all(tmp_path)
    git(tmp_path, "submodule", "deinit", "docs/lib")
    assert added(gen_ci("run", "build", env=env)) == ["!/docs/lib"]


def test_what_a_raw_step_downloads_is_no_source(project, gen_ci, tmp_path):
    project(BUILD % "run: sh build.sh, before: [{run: fetch}]", {"build.sh": "cat docs/sdk.h"})
    (tmp_path / "docs/sdk.h").write_text("a")
    (tmp_path / "docs/table.csv").write_text("patched")
    assert gen_ci("run", "build", env=IN_A_JOB).returncode == 0


def test_the_edit_loop_does_not_forget_a_read(project, gen_ci, tmp_path):
    project(BUILD % "run: make", {"Makefile": "out: ; touch out"})
    assert gen_ci("run", "--incremental").returncode == 0
    (tmp_path / "Makefile").write_text("out: Makefile; cp docs/table.csv out")
    for _ in range(2):
        assert added(gen_ci("run", "--incremental")) == ["!/docs/table.csv"]


def test_the_edit_loop_repeats_a_setup_whose_file_has_changed(project, gen_ci, tmp_path):
    matrix = (
        "stages: {s: {setup: git status && cp pins pinned && echo set-$?, run: cat pinned a.c}}"
    )
    project(matrix, {"pins": "one", "a.c": "a"})
    for edited, runs_setup in (("a.c", True), ("a.c", False), ("pins", True)):
        with (tmp_path / edited).open("a") as file:
            file.write("x")
        done = gen_ci("run", "--incremental")
        assert done.returncode == 0
        assert ("set-0" in done.stdout + done.stderr) == runs_setup


def test_a_machine_that_records_no_reads_says_so(project, need, tmp_path, tmp_path_factory):
    project(SCRIPT, {"build.sh": "cat docs/table.csv"})
    cache = tmp_path_factory.mktemp("noatime")
    mount = f"mount -t tmpfs -o noatime none {cache}"
    script = f"{mount} && GEN_CI_CACHE={cache} {sys.executable} -m gen_ci run"
    command = need("unshare"), "--map-root-user", "--mount", "sh", "-c", script
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert UNCHECKED in done.stdout


@pytest.mark.parametrize(
    ("patterns", "files", "expected"),
    [
        (["/b/*/"], ["b/x/1", "b/x/deep/2", "b/y/3"], ["!/b/x/", "!/b/y/3"]),
        (["/docs/"], ["docs/api/a", "docs/api/b"], ["!/docs/api/"]),
        (["*.md"], ["a.md", "b.md", "x/c.md", "x/d.md"], ["!/a.md", "!/b.md", "!/x/**"]),
        (["/docs/"], ["docs/[a]*"], [r"!/docs/\\[a]\\*"]),
    ],
)
def test_the_remedy_is_short_and_works(patterns, files, expected):
    heading, *lines = remedy([IgnoreList(("ignore",), tuple(patterns))], files)
    assert heading == "add to the end of `ignore`:"
    assert lines == [f'  - "{pattern}"' for pattern in expected]
    assert not ignored((*patterns, *yaml.safe_load("\n".join(lines))), files)


LFS = {".gitattributes": "*.bin filter=lfs -text\n"}
POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 900000\n"


@EVERYWHERE
def test_a_git_lfs_pointer_fails_only_the_job_that_reads_it(project, gen_ci, env):
    stages = "stages: {reads: {run: cat model.bin}, other: {run: git status}}"
    project(stages, LFS | {"model.bin": POINTER})
    assert gen_ci("run", "other", env=env).returncode == 0
    done = gen_ci("run", "reads", env=env)
    assert done.returncode == 1
    assert "pointer in place of model.bin: add `lfs: true` to stages.reads" in done.stderr


@pytest.mark.parametrize("script", ["gzip model.bin", "mv model.bin moved && cat moved"])
def test_a_pointer_that_is_gone_after_it_was_read(project, gen_ci, script):
    project(f"stages:\n  s:\n    run: {script}", LFS | {"model.bin": POINTER})
    done = gen_ci("run", "s", env=IN_A_JOB)
    assert done.returncode == 1
    assert "pointer in place of model.bin: add `lfs: true` to stages.s" in done.stderr


@EVERYWHERE
def test_a_pointer_that_no_attribute_names(project, gen_ci, env):
    project(
        "stages: {reads: {run: cat model.bin}, other: {run: git status}}", {"model.bin": POINTER}
    )
    assert gen_ci("run", "other", env=env).returncode == 0
    done = gen_ci("run", "reads", env=env)
    assert done.returncode == 1
    assert "give it `filter=lfs` in .gitattributes" in done.stderr


def test_a_file_that_a_script_fetches_and_then_consumes(project, gen_ci, need, tmp_path):
    need("git-lfs")
    git(tmp_path, "init", "--initial-branch=main")
    git(tmp_path, "lfs", "install", "--local")
    matrix = "stages: {s: {run: git lfs checkout && gzip model.bin}}"
    project(matrix, LFS | {"model.bin": "weights"})
    (tmp_path / "model.bin").write_text(git(tmp_path, "show", "HEAD:model.bin").strip() + "\n")
    done = gen_ci("run", "s", env=IN_A_JOB)
    assert done.returncode == 0, done.stderr


def test_a_laptop_has_the_file_that_github_would_lack(project, gen_ci):
    project("stages: {s: {run: cat model.bin}}", LFS | {"model.bin": "weights"})
    assert "add `lfs: true` to stages.s" in gen_ci("run").stderr


def test_the_checkout_and_the_base_get_the_files_of_git_lfs(project, gen_ci, need, tmp_path):
    need("git-lfs")
    git(tmp_path, "init", "--initial-branch=main")
    git(tmp_path, "lfs", "install", "--local")
    build = "cc -nostdlib -static -e0 blob.S -o app"
    matrix = f"stages: {{s: {{lfs: true, run: {build}, artifacts: app, compare: true}}}}"
    project(matrix, LFS | {"blob.S": '.data\n.incbin "model.bin"\n', "model.bin": "x" * 5000})
    (tmp_path / "model.bin").write_text("x" * 5123)
    done = gen_ci("run", "--against", "HEAD", env={"GIT_CONFIG_NOSYSTEM": 1})
    assert done.returncode == 0, done.stderr
    assert "+123" in done.stdout
    workflow = render(load(tmp_path / "matrix.yaml"))
    assert "lfs: true" in workflow
    assert "GEN_CI_GIT_TOKEN: ${{ github.token }}" in workflow
