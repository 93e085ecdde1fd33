"""A job sees what it would on GitHub, and cannot change the user's checkout."""

import os
import shutil
import subprocess

import pytest

from rig.git import commit_all, git


def snapshot(root):
    files = (path for path in root.rglob("*") if "gen-ci-out" not in path.parts and path.is_file())
    return {path: path.read_bytes() for path in files}


@pytest.fixture
def seen(run, marks):
    """seen(settings) gives the files that a job of such a stage finds."""

    def look(settings=""):
        script = "find . -name .git -prune -o -type f -print | cut -c3- > $MARKS/seen"
        result = run(f"stages: {{s: {{run: {script}, {settings}}}}}")
        assert result.returncode == 0, result.stderr
        return set((marks / "seen").read_text().splitlines()) - {
            "matrix.yaml",
            ".gitignore",
            ".gitmodules",
        }

    return look


@pytest.mark.parametrize("in_git", [True, False])
def test_it_sees_what_git_does_not_ignore(seen, write, tmp_path, in_git):
    for name in ("kept é", "deleted", "build/mine"):
        write(name, "")
    write(".gitignore", "build/\n")
    if in_git:
        commit_all(tmp_path)
    assert seen() == {"kept é", "deleted"}
    (tmp_path / "deleted").unlink()
    write("new/file", "")
    assert seen() == {"kept é", "new/file"}


def test_a_file_can_become_a_folder_or_a_link(seen, write, tmp_path, marks):
    write("a", "")
    write("b/x", "")
    commit_all(tmp_path)
    seen()
    (tmp_path / "a").unlink()
    write("a/x", "")
    (tmp_path / "b").rename(marks / "b")
    (tmp_path / "b").symlink_to(marks / "b")
    assert seen() == {"a/x"}
    assert (marks / "b/x").exists()


@pytest.fixture
def submodules(tmp_path, tmp_path_factory):
    def add(parent, name):
        origin = tmp_path_factory.mktemp(name)
        (origin / f"{name}.c").touch()
        if name == "one":
            add(origin, "inner")
        commit_all(origin)
        commit_all(parent)
        git(parent, "-c", "protocol.file.allow=always", "submodule", "-q", "add", origin, name)

    add(tmp_path, "one")
    add(tmp_path, "two")
    git(
        tmp_path, "-c", "protocol.file.allow=always", "submodule", "update", "--init", "--recursive"
    )
    commit_all(tmp_path)


def test_it_sees_the_submodules_that_its_stage_names(seen, submodules, run, write, tmp_path):
    write("one/uncommitted.c", "")
    one = {"one/one.c", "one/uncommitted.c", "one/.gitmodules"}
    assert seen("submodules: recursive") == {*one, "one/inner/inner.c", "two/two.c"}
    assert seen("submodules: true") == {*one, "two/two.c"}
    assert seen("submodules: [one]") == one
    assert seen() == set()
    git(tmp_path, "submodule", "-q", "deinit", "two")
    result = run("stages: {s: {run: 'true', submodules: two}}")
    assert result.returncode == 3
    assert "submodule update --init two" in result.stderr


@pytest.mark.parametrize(
    ("wanted", "parent", "name"), [("true", ".", "two"), ("recursive", "one", "inner")]
)
def test_a_submodule_that_github_would_have_must_be_checked_out(
    run, submodules, tmp_path, wanted, parent, name
):
    git(tmp_path / parent, "submodule", "-q", "deinit", name)
    matrix = f"stages: {{s: {{run: 'true', submodules: {wanted}}}}}"
    result = run(matrix)
    assert result.returncode == 3
    assert f"{name}, which you have not checked out" in result.stderr
    git(tmp_path / parent, "config", "--file=.gitmodules", f"submodule.{name}.update", "none")
    assert run(matrix).returncode == 0


def test_a_submodule_that_setup_checks_out_is_at_the_users_commit(run, submodules, write, tmp_path):
    matrix = """
        stages:
          a:
            setup: git -c protocol.file.allow=always submodule update --init two
            run: ls two > listing
            artifacts: listing
          b: {needs: a, run: '! grep added listing'}
    """
    assert run(matrix).returncode == 0
    write("two/added", "")
    commit_all(tmp_path / "two")
    git(tmp_path / "two", "push", "--quiet", "origin", "HEAD:refs/heads/next")
    assert "gen-ci: b: `! grep" in run(matrix, "b").stderr


def test_git_works_in_it_as_in_a_checkout(run, submodules, write, tmp_path):
    git(tmp_path, "tag", "v1")
    git(tmp_path, "remote", "add", "origin", 'https://example.org/a "b".git')
    write("new.c", "")
    os.symlink("./two/", tmp_path / "link")  # noqa: PTH211
    result = run(f"""
        stages:
          s:
            submodules: true
            history: true
            run:
              - test "$(basename "$PWD")" = {tmp_path.name}
              - test "$(git describe --tags) $(git branch --show-current)" = "v1 main"
              - test "$(git remote get-url origin)" = 'https://example.org/a "b".git'
              - test "$(git -C two rev-parse HEAD)" = {git(tmp_path / "two", "rev-parse", "HEAD")}
              - git ls-files --error-unmatch new.c
              - git diff-files --quiet
              - test "$(readlink link)" = ./two/
              - git submodule update two
    """)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("hashing", ["sha1", "sha256"])
def test_its_index_is_the_one_that_adding_the_users_files_would_give(
    run, write, write_matrix, tmp_path, marks, hashing
):
    matrix = "stages: {s: {run: git diff-files --quiet && git ls-files --stage > $MARKS/index}}"
    write_matrix(matrix)
    git(tmp_path, "init", "--quiet", f"--object-format={hashing}")
    write(".gitattributes", "*.bat text eol=crlf")
    write("windows.bat", "a\r\nb\r\n")
    for name in ("same é", "edited", "deleted", "script", "a/b", "a.b", "eight/bytes.padding"):
        write(name, name)
    write("empty", "")
    (tmp_path / "link").symlink_to("a/b")
    commit_all(tmp_path)
    assert run(matrix).returncode == 0

    write("edited", "EDITED")
    write("added", "new")
    (tmp_path / "deleted").unlink()
    (tmp_path / "script").chmod(0o755)
    for options in ["--incremental"], [], []:
        result = run(matrix, *options)
        assert result.returncode == 0, result.stderr
        git(tmp_path, "add", "--all")
        assert (marks / "index").read_text().strip() == git(tmp_path, "ls-files", "--stage")


@pytest.mark.parametrize(
    ("attributes", "autocrlf", "saved", "checked_out"),
    [
        ("* text=auto", "false", b"a\r\nb\n", b"a\nb\n"),
        ("file text eol=crlf", "false", b"a\n", b"a\r\n"),
        ("", "true", b"a\r\n", b"a\n"),
        ("", "false", b"a\r\n", b"a\r\n"),
        ("file -text", "true", b"a\r\n", b"a\r\n"),
    ],
)
def test_its_line_ends_are_those_of_a_checkout(
    run, write, tmp_path, marks, attributes, autocrlf, saved, checked_out
):
    git(tmp_path, "init", "--quiet")
    git(tmp_path, "config", "core.autocrlf", autocrlf)
    (tmp_path / "file").write_bytes(saved)
    matrix = "stages: {s: {run: git diff-files --quiet && cp file $MARKS}}"
    assert run(matrix).returncode == 0
    write(".gitattributes", attributes)
    for options in ["--incremental"], []:
        assert run(matrix, *options).returncode == 0
        assert (marks / "file").read_bytes() == checked_out
    assert (tmp_path / "file").read_bytes() == saved


def test_on_a_disk_without_modes_git_says_what_is_executable(run, write, tmp_path):
    git(tmp_path, "init", "--quiet")
    git(tmp_path, "config", "core.filemode", "false")
    write("build.sh", "#!/bin/sh")
    commit_all(tmp_path)
    matrix = "stages: {s: {run: ./build.sh}}"
    assert "Permission denied" in run(matrix).stderr
    git(tmp_path, "update-index", "--chmod=+x", "build.sh")
    assert run(matrix, "--incremental").returncode == 0
    git(tmp_path, "update-index", "--chmod=-x", "build.sh")
    assert "Permission denied" in run(matrix, "--incremental").stderr


def test_a_user_may_have_git_refuse_to_convert_line_ends(run, marks):
    (marks / "settings").write_text("[core]\nautocrlf = true\nsafecrlf = true\n")
    result = run("stages: {s: {run: 'true'}}", env={"GIT_CONFIG_GLOBAL": marks / "settings"})
    assert result.returncode == 0, result.stderr


def test_a_user_may_have_git_split_every_index(run, write, tmp_path, marks):
    (marks / "config").write_text("[core]\nsplitIndex = true")
    write("main.c", "")
    commit_all(tmp_path)
    matrix = "stages: {s: {run: git status}}"
    for number, options in enumerate(([], [], ["--incremental"])):
        write("main.c", f"int v{number};")
        result = run(matrix, *options, env={"GIT_CONFIG_GLOBAL": marks / "config"})
        assert result.returncode == 0, result.stderr


def test_a_copy_of_the_index_that_a_killed_run_left_is_not_used(run, folder_of):
    matrix = "stages: {s: {run: git status}}"
    assert run(matrix).returncode == 0
    home = folder_of("s").parent
    (home / ".state.json").unlink()  # it is written last
    [kept] = home.glob(".indexes/*")
    kept.write_bytes(kept.read_bytes()[:20])
    result = run(matrix)
    assert result.returncode == 0, result.stderr


def test_its_index_has_an_edit_that_keeps_the_size_of_an_ignored_file(
    run, write, tmp_path, folder_of
):
    for version in "012345":  # so quickly that some runs share a second
        write("docs/version", version)
        if version == "0":
            commit_all(tmp_path)
        assert run("stages: {s: {ignore: [/docs/], run: git status}}").returncode == 0
        assert git(folder_of("s"), "show", ":docs/version") == version


@pytest.mark.parametrize(("history", "seen"), [("false", ["1", "1"]), ("true", ["3 v1", "2 v1"])])
def test_only_history_gives_a_job_and_its_base_commits_and_tags(
    run, write_matrix, write, tmp_path, marks, history, seen
):
    script = "echo $(git rev-list --count HEAD) $(git tag) >> $MARKS/seen; cc a.c -o app"
    matrix = f"stages: {{s: {{history: {history}, compare: true, artifacts: app, run: {script}}}}}"
    write_matrix(matrix)
    for number in range(3):
        write("a.c", f"int main(void) {{ return {number}; }}")
        commit_all(tmp_path)
    git(tmp_path, "tag", "v1")
    assert run(matrix, "--against", "HEAD~").returncode == 0
    assert (marks / "seen").read_text().splitlines() == seen


def test_a_job_with_history_is_never_left_out(run, write_matrix, tmp_path):
    matrix = """
        stages:
          build: {history: true, run: git describe --tags > version, artifacts: version}
          test: {needs: build, run: grep v1 version}
    """
    write_matrix(matrix)
    commit_all(tmp_path)
    git(tmp_path, "tag", "v1")
    assert run(matrix, "test").returncode == 0
    commit_all(tmp_path)
    git(tmp_path, "tag", "v2")
    assert run(matrix, "test").returncode == 1


@pytest.mark.parametrize(
    "script",
    [
        "git clean -fdx; git reset --hard; git stash; git tag mine; git gc --prune=now",
        "echo x >> tracked; echo x >> absolute; echo x >> roundabout; chmod -R a-w .",
        "touch new; git add -A; git -c user.name=a -c user.email=a@example.org commit -m x",
        "rm -rf .git; git add -A",
        "cd ..; git add -A :/",
        "rm -rf ./*",
    ],
)
def test_no_script_changes_the_users_files_or_index(run, write, write_matrix, tmp_path, script):
    write("tracked", "old")
    (tmp_path / "absolute").symlink_to(tmp_path / "tracked")
    (tmp_path / "roundabout").symlink_to(f"../{tmp_path.name}/tracked")
    commit_all(tmp_path)
    write("tracked", "my edit")
    write("notes", "mine")
    matrix = f"stages: {{s: {{run: ['grep -x \"my edit\" tracked', '({script}) || true']}}}}"
    write_matrix(matrix)
    before = snapshot(tmp_path)
    in_a_hook = {"GIT_DIR": tmp_path / ".git", "GIT_INDEX_FILE": tmp_path / ".git/index"}
    for env in ({}, in_a_hook):  # the second run also shows that the job's copy was mended
        result = run(matrix, env=env)
        assert result.returncode == 0, result.stderr
    assert snapshot(tmp_path) == before


def test_messages_name_the_users_file_and_say_where_the_outputs_are(run, write, tmp_path):
    write("src/a b.c", "int main(void) { return missing; }")
    result = run("""stages: {s: {run: 'cc "$PWD/src/a b.c"'}}""")
    assert f"{tmp_path}/src/a b.c:1:" in result.stderr
    assert f"its files are in gen-ci-out/jobs/s/{tmp_path.name}\n" in result.stderr


def test_in_actions_the_checkout_is_the_folder_of_a_single_job(run, tmp_path):
    matrix = "stages: {a: {run: touch made}, b: {run: test ! -e made}}"
    assert run(matrix, env={"GITHUB_ACTIONS": "true"}).returncode == 0
    assert not (tmp_path / "made").exists()
    assert run(matrix, "a", env={"GITHUB_ACTIONS": "true"}).returncode == 0
    assert (tmp_path / "made").exists()


def test_it_lies_outside_the_users_tree(run, write, tmp_path, folder_of):
    write("main.c", "")
    assert run("stages: {s: {run: test ! -e ../../../../main.c}}").returncode == 0
    assert (folder_of("s") / "main.c").exists()
    assert subprocess.check_output(["find", ".", "-name", "*.c"], cwd=tmp_path) == b"./main.c\n"


def test_it_goes_once_the_project_has_no_outputs(gen_ci, write_matrix, tmp_path, folder_of):
    for name in ("old", "new"):
        write_matrix("stages: {s: {run: 'true'}}", f"{name}/matrix.yaml")
    gen_ci("run", cwd=tmp_path / "old")
    folder = folder_of("s", tmp_path / "old").resolve(strict=True)
    shutil.rmtree(tmp_path / "old/gen-ci-out")
    gen_ci("run", cwd=tmp_path / "new")
    assert not folder.exists()


@pytest.mark.parametrize(
    ("stage", "ignored"),
    [
        ("run: cc src/main.c", "src/keys.h"),
        ("run: cat local/board.cfg", "local/board.cfg"),
        ("cmake: {toolchain_file: local/board.cfg}", "local/board.cfg"),
    ],
)
def test_a_missing_file_that_git_ignores_is_explained(run, write, stage, ignored):
    write(".gitignore", "keys.h\nlocal/\n*.o\n")
    write("src/main.c", '#include "keys.h"')
    for name in ("CMakeLists.txt", "src/keys.h", "local/board.cfg", "src/main.o"):
        write(name, "")
    assert f"git ignores your {ignored}, so" in run(f"stages: {{s: {{{stage}}}}}").stderr


def test_a_sparse_checkout_must_hold_what_the_job_may_read(run, write, tmp_path):
    write("src/main.c", "")
    write("docs/index.md", "")
    commit_all(tmp_path)
    git(tmp_path, "sparse-checkout", "set", "src")
    result = run("stages: {s: {run: 'true'}}")
    assert result.returncode == 3
    assert "is sparse, and lacks docs/index.md" in result.stderr
    assert run("stages: {s: {run: 'true', ignore: [/docs/]}}").returncode == 0


def test_the_work_folder_does_not_grow(run, tmp_path):
    matrix = """
        stages:
          b: {run: head -c 2M /dev/urandom > app, artifacts: app}
          t: {needs: b, run: "true"}
    """
    sizes = []
    for _ in range(3):
        assert run(matrix).returncode == 0
        sizes.append(
            int(subprocess.check_output(["du", "-skL", tmp_path / "gen-ci-out/jobs"]).split()[0])
        )
    assert sizes[2] < sizes[0] + 100


def test_a_script_that_was_committed_with_crlf_keeps_it(run, write, tmp_path, marks):
    """The attribute came later, and nobody ran `git add --renormalize`."""
    write(".gitignore", "gen-ci-out")
    script = write("build.sh", "#!/bin/sh")
    script.write_bytes(b"#!/bin/sh\r\ntrue\r\n")
    os.utime(script, (1e9, 1e9))
    commit_all(tmp_path)
    write(".gitattributes", "*.sh text eol=lf\n")
    commit_all(tmp_path)
    assert not git(tmp_path, "status", "--short")
    git(tmp_path, "clone", "--quiet", ".", marks / "clone")
    assert b"\r\n" in (marks / "clone/build.sh").read_bytes()
    assert run("stages: {s: {run: ./build.sh}}").returncode == 1
