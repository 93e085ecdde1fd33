"""Compilers' warnings on the lines that a change has touched."""

import re

import pytest

from rig.git import commit_all, git

OLD = "int old(void) { int unused_before; return 0; }\n"
NEW = "int new(void) { int unused_now; return 0; }\n"


@pytest.fixture
def marked(run, write, write_matrix, tmp_path, marks):
    """marked(script) gives the exit code and the warnings of a pull request that adds NEW."""

    def call(script, event="pull_request"):
        matrix = "stages: {build: {run: sh build.sh, ignore: '*.md'}}"
        write_matrix(matrix)
        write("build.sh", script)
        write("src/a.c", OLD)
        write("lib/a.c", OLD + NEW)
        commit_all(tmp_path)
        git(tmp_path, "switch", "--quiet", "--create", "topic")
        write("src/a.c", OLD + NEW)
        write("notes.md", "The job must not be blamed for reading this.")
        commit_all(tmp_path)
        git(tmp_path, "switch", "--quiet", "main")
        git(tmp_path, "merge", "--quiet", "--no-ff", "--no-edit", "topic")
        job = {"GITHUB_ACTIONS": "true", "GITHUB_EVENT_NAME": event, "RUNNER_TEMP": marks}
        result = run(matrix, "build", env=job)
        found = re.findall(r"(?m)^::warning file=([^,]+),line=(\d+).*?::(.*)", result.stderr)
        return result.returncode, found

    return call


@pytest.mark.parametrize("code", [0, 1])
def test_only_a_changed_line_is_marked_and_only_once(marked, code):
    script = f"cc -Wall -c src/a.c lib/a.c src/a.c; exit {code}"
    exit_code, [(file, line, message)] = marked(script)
    assert exit_code == code
    assert file == "src/a.c"
    assert line == "2"
    assert "unused_now" in message


def test_a_push_changes_no_line(marked):
    assert marked("cc -Wall -c src/a.c", event="push") == (0, [])


def test_old_warnings_do_not_crowd_out_a_new_one(marked):
    script = "seq 500 | sed 's|^|lib/a.c:2:1: warning: |'; echo 'src/a.c:2:1: warning: late'"
    assert marked(script) == (0, [("src/a.c", "2", "late")])


@pytest.mark.parametrize(
    ("printed", "message"),
    [
        ("src/a.c:2: warning 85: unused", "unused"),
        ('"src/a.c", line 2: Warning:  #177-D: unused', "#177-D: unused"),
        ('"src/a.c",2  Warning[Pe177]:\n          unused', "[Pe177]: unused"),
        ("src/a.c(2): warning: unused", "unused"),
        ("warning: unused\n --> src/a.c:2:9", "unused"),
    ],
)
def test_other_compilers(marked, printed, message):
    assert marked(f"cat <<'END'\n{printed}\nEND\n") == (0, [("src/a.c", "2", message)])
