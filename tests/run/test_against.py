"""`gen-ci run --against`: the base is one more clean job, and leaves no trace in the head's."""

import json
import socket
import subprocess
import sys

import pytest

from rig.git import commit_all, git

MAKE = "run: make", "app"
CMAKE = "cmake: {}", "cmake-out/app"
IN_A_PULL_REQUEST = {"GITHUB_ACTIONS": "true", "GITHUB_EVENT_NAME": "pull_request"}
TABLE = "char table[N] = {1}; int main(void) { return 0; }"
MAIN = r"""
    #include <stdio.h>
    int steps(void);
    int main(void) { printf("# cost loop: %d instructions\ndone\n", steps()); }
"""


def pipeline(build, program):
    return f"""
        stages:
          data: {{run: cp count.txt given.txt, artifacts: given.txt}}
          build:
            setup: echo setup >> $MARKS/steps
            {build}
            artifacts: {program}
            compare: true
          test:
            needs: [build, data]
            compare: true
            tests: {{t: {{program: {program}, expect: {{contains: done}}}}}}
    """


def limited(keys):
    """A matrix whose one stage has these keys, and builds an `app` that may grow by 256 bytes."""
    return "stages: {build: {" + keys + ", artifacts: app, compare: {size: 256}}}"


def costly(table_size, instructions, last_line):
    return rf"""
        #include <stdio.h>
        char table[{table_size}] = {{1}};
        int main(void) {{ printf("# cost loop: {instructions} instructions\n{last_line}\n"); }}
    """


@pytest.fixture
def program(write):
    write("main.c", MAIN)
    write("count.txt", "1")
    write("steps.c", "int steps(void) { return 100; }")
    write("Makefile", "app: $(patsubst %.c,%.o,$(wildcard *.c)); cc -o $@ $^\n")
    lists = "cmake_minimum_required(VERSION 3.21)\nproject(x C)\nfile(GLOB all *.c)\n"
    write("CMakeLists.txt", lists + "add_executable(app ${all})")


@pytest.fixture
def pull_request(run, write_matrix, tmp_path, marks):
    """pull_request(matrix, job) runs the uncommitted edits as GitHub would, in the checkout."""

    def call(matrix, job, **env):
        git(tmp_path, "switch", "--quiet", "--create", "topic")
        write_matrix(matrix)
        commit_all(tmp_path)
        git(tmp_path, "switch", "--quiet", "main")
        git(tmp_path, "merge", "--quiet", "--no-ff", "--no-edit", "topic")
        return run(matrix, job, env=IN_A_PULL_REQUEST | {"RUNNER_TEMP": marks} | env)

    return call


@pytest.fixture
def comparison(tmp_path):
    def read(job):
        file = tmp_path / "gen-ci-out/reports" / job / "result.json"
        return json.loads(file.read_text())["comparison"]

    return read


@pytest.mark.parametrize("build", [MAKE, CMAKE])
def test_an_uncommitted_edit_is_compared_and_the_head_stays(
    run, program, commit, write, tmp_path, marks, folder_of, build
):
    commit(pipeline(*build))
    (tmp_path / "steps.c").unlink()
    write("moved.c", "int steps(void) { return 150; }")
    result = run(pipeline(*build), "--against", "HEAD")
    assert result.returncode == 0, result.stderr
    assert "+50" in result.stdout
    assert (marks / "steps").read_text() == "setup\nsetup\n"
    assert "steps.c" in (tmp_path / "gen-ci-out/reports/build/base.log").read_text()
    assert not list(folder_of("build").rglob("steps*"))
    for job in ("build", "test"):
        (app,) = folder_of(job).rglob("app")
        assert b"150" in subprocess.check_output([app])


def test_both_sides_have_the_same_paths(run, commit, write, marks):
    matrix = 'stages: {s: {run: echo "$PWD $GEN_CI_BUILD" >> $MARKS/paths, compare: true}}'
    commit(matrix)
    write("notes", "")
    assert run(matrix, "--against", "HEAD").returncode == 0
    head, base = (marks / "paths").read_text().splitlines()
    assert head == base


def test_the_base_has_what_its_own_setup_fetches(run, commit, write, tmp_path):
    matrix = limited('setup: echo "#define N $(cat lock)" > n.h, run: cc -include n.h t.c -o app')
    write("t.c", TABLE)
    write("lock", "16")
    commit(matrix)
    write("lock", "9000")
    result = run(matrix, "--against", "HEAD")
    assert result.returncode == 1
    assert "app grew by 9,000" in result.stderr
    assert not list(tmp_path.glob("gen-ci-out/artifacts/build.*"))


def test_the_base_lacks_a_variable_that_the_workflow_has_from_the_head(pull_request, commit, write):
    write("t.c", TABLE)
    commit(limited("run: 'cc -DN=${SIZE-16} t.c -o app'"))
    head = limited("run: 'cc -DN=${SIZE-16} t.c -o app', env: {SIZE: 9000}")
    assert "app grew by 9,000" in pull_request(head, "build", SIZE=9000).stderr


@pytest.mark.parametrize("has_the_commit", [True, False])
def test_the_base_has_its_own_submodules(
    run, commit, write, tmp_path, tmp_path_factory, has_the_commit
):
    hal = tmp_path_factory.mktemp("hal")
    (hal / "n.h").write_text("#define N 16")
    commit_all(hal)
    write("t.c", TABLE)
    commit_all(tmp_path)
    git(tmp_path, "-c", "protocol.file.allow=always", "submodule", "-q", "add", hal, "hal")
    commit(limited("submodules: true, run: cc -include hal/n.h t.c -o app"))
    if has_the_commit:
        write("hal/n.h", "#define N 9000")
        hal.rename(f"{hal}-gone")
    else:
        git(tmp_path, "rm", "--quiet", "hal")
        write("hal/n.h", "#define N 9000")
    matrix = limited("submodules: true, run: cc -include hal/n.h t.c -o app")
    assert "app grew by 9,000" in run(matrix, "--against", "HEAD").stderr
    if not has_the_commit:
        hal.rename(f"{hal}-gone")
        result = run(matrix, "--against", "HEAD")
        assert result.returncode == 3
        assert "cannot fetch the base's" in result.stderr


def test_a_fetch_of_the_base_that_hangs_ends_with_the_job(commit, write, tmp_path):
    matrix = "stages: {s: {submodules: true, run: 'true', compare: true}}"
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(120)
        url = f"git://127.0.0.1:{server.getsockname()[1]}/hal"
        write(".gitmodules", f'[submodule "hal"]\npath = hal\nurl = {url}\n')
        any_commit = commit(matrix)
        git(tmp_path, "update-index", "--add", "--cacheinfo", f"160000,{any_commit},hal")
        git(tmp_path, "commit", "--quiet", "--message", "Add a submodule")

        command = [sys.executable, "-m", "gen_ci", "run", "--against", "HEAD"]
        with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
            connection, _ = server.accept()
            with connection:
                process.terminate()
                log = process.communicate()[1]
    assert process.returncode == 130
    assert "cannot fetch the base's submodule hal: git had not finished" in log


def test_what_the_base_lacks_is_new_and_the_rest_keeps_its_limit(run, commit, write, comparison):
    write("t.c", TABLE)
    commit(limited("run: cc -DN=16 t.c -o app"))
    result = run(
        """
        stages:
          build:
            run: cc -DN=9000 t.c -o app; cp app boot
            artifacts: [app, boot]
            compare: {size: 256}
          other: {run: cc -DN=1 t.c -o app, artifacts: app, compare: {size: 0}}
        """,
        *("--against", "HEAD"),
    )
    assert "app grew by 9,000" in result.stderr
    assert comparison("build")["not_comparable"] == [{"name": "boot", "reason": "a new image"}]
    assert comparison("other")["no_baseline"] == "it is a new job"


def test_images_with_the_commit_in_their_names_keep_their_limit(run, commit, write, comparison):
    write("t.c", TABLE)
    matrix = """
        stages:
          build:
            run: . ./sizes; for each in $images; do cc -DN=${!each} t.c -o $each-$version.elf; done
            artifacts: "*.elf"
            compare: {size: 256}
    """
    write("sizes", "version=1a2b images='app boot' app=16 boot=5000")
    commit(matrix)
    write("sizes", "version=3c4d images='added app boot' added=1 app=9016 boot=5000")
    result = run(matrix, "--against", "HEAD")
    assert result.returncode == 1
    found = comparison("build")
    assert found["not_comparable"] == [{"name": "added-3c4d.elf", "reason": "a new image"}]
    assert [fault.split(" by ")[0] for fault in found["faults"]] == ["app-3c4d.elf grew"]


def test_an_image_that_a_script_gets_as_its_argument_keeps_its_limit(run, commit, write):
    matrix = """
        stages:
          s:
            run: cc main.c -o app
            compare: {cycles: 10}
            tests: {t: {program: start, args: [./app], expect: {contains: done}}}
    """
    write("start", '#!/bin/sh\nexec "$1"')
    write("main.c", costly(1, 100, "done"))
    commit(matrix)
    write("main.c", costly(1, 200, "done"))
    result = run(matrix, "--against", "HEAD")
    assert result.returncode == 1
    assert "grew by 100" in result.stderr


def test_an_images_name_need_not_be_utf8(run, write, tmp_path):
    write("t.c", TABLE)
    write("build", "#!/bin/bash\ncc -DN=1 t.c -o $'caf\\xe9.elf'")
    assert run("stages: {s: {run: ./build, artifacts: '*.elf', compare: true}}").returncode == 0
    result = json.loads((tmp_path / "gen-ci-out/reports/s/result.json").read_text())
    assert [image["name"] for image in result["images"]] == ["caf\\xe9.elf"]


def test_a_renamed_stage_still_gives_the_next_one_its_base(run, program, commit, write):
    matrix = pipeline(*MAKE)
    commit(matrix.replace("build", "compile"))
    write("steps.c", "int steps(void) { return 150; }")
    assert "+50" in run(matrix, "--against", "HEAD").stdout


def test_the_base_is_where_the_branch_began(run, commit, write, tmp_path, comparison):
    write("t.c", TABLE)
    matrix = limited("run: cc -DN=9000 t.c -o app")
    fork = commit(matrix)
    commit(limited("run: cc -DN=16 t.c -o app"))
    git(tmp_path, "switch", "--quiet", "--create", "topic", fork)
    write("notes", "")
    result = run(matrix, "--against", "main")
    assert result.returncode == 0
    assert "no change in the size" in result.stdout
    assert comparison("build")["base"] == fork


def test_a_base_that_is_not_run_is_not_called_unchanged(run, commit, write, tmp_path):
    write("t.c", TABLE)
    commit(matrix := limited("run: cc -DN=16 t.c -o app, ignore: [/docs/]"))
    write("docs/notes", "")
    result = run(matrix, "--against", "HEAD")
    assert "Not compared, since the change touches no input of build" in result.stdout
    assert "no change" not in result.stdout
    assert not (tmp_path / "gen-ci-out/reports/build/base.log").exists()


def test_a_base_that_does_not_build_fails_nothing(run, program, commit, write, comparison):
    write("steps.c", "#error broken")
    commit(pipeline(*MAKE))
    write("steps.c", "int steps(void) { return 1; }")
    assert run(pipeline(*MAKE), "--against", "HEAD").returncode == 0
    assert "the base fails: `make` exited with 2" in comparison("build")["no_baseline"]
    assert "build has no artifacts of the base" in comparison("test")["no_baseline"]


def test_a_base_whose_toolchain_cannot_be_fetched_is_an_error(run, commit):
    matrix = "toolchains: {t: %s}\ncores: {c: {toolchain: t}}\n"
    matrix += "stages: {s: {cores: all, run: 'true', compare: true}}"
    commit(matrix % "{installed: /no/such/folder}")
    result = run(matrix % "{}", "--against", "HEAD")
    assert result.returncode == 3
    assert "cannot fetch the base's tools" in result.stderr


def test_a_base_that_cannot_be_found_is_an_error(run, commit, marks):
    commit(matrix := "stages: {s: {run: 'true', compare: true}}")
    result = run(matrix, "--against", "nowhere")
    assert result.returncode == 2
    assert "there is no commit 'nowhere'" in result.stderr
    result = run(matrix, "s", env=IN_A_PULL_REQUEST | {"RUNNER_TEMP": marks})
    assert result.returncode == 3
    assert "cannot find the base" in result.stderr


def test_a_pull_request_is_compared_in_its_checkout(pull_request, program, commit, write, tmp_path):
    base = commit(pipeline(*MAKE))
    write("steps.c", "char table[5000] = {1}; int steps(void) { return table[0]; }")
    result = pull_request(pipeline(*MAKE), "build")
    assert result.returncode == 0, result.stderr
    assert "table" in result.stdout
    assert git(tmp_path, "status", "--porcelain", "--untracked-files=no") == ""
    assert b"table" in (tmp_path / "steps.o").read_bytes()
    assert b"loop: 1 " in subprocess.check_output([tmp_path / "app"])
    assert (tmp_path / f"gen-ci-out/artifacts/build.{base[:12]}.tar").exists()
    assert not list(tmp_path.parent.glob(".gen-ci-*"))


def test_the_base_neither_finds_nor_replaces_what_the_head_left_outside(
    pull_request, commit, write, tmp_path, marks
):
    sdk = f"../{tmp_path.name}-sdk"
    setup = f"setup: mkdir {sdk} $RUNNER_TEMP/out; cp n.h {sdk}"
    matrix = limited(f"{setup}, run: cc -include {sdk}/n.h t.c -o app; cp n.h $RUNNER_TEMP/out")
    write("t.c", TABLE)
    write("n.h", "#define N 16")
    commit(matrix)
    write("n.h", "#define N 9000")
    assert "app grew by 9,000" in pull_request(matrix, "build", GITHUB_WORKSPACE=tmp_path).stderr
    for folder in (marks / "out", tmp_path / sdk):
        assert (folder / "n.h").read_text() == "#define N 9000"


def test_no_setup_does_not_turn_a_limit_off(run, commit, write):
    write("t.c", TABLE)
    commit(matrix := limited("setup: touch n.h, run: cc -DN=16 -include n.h t.c -o app"))
    run(matrix)
    write("notes", "")
    result = run(matrix, "--no-setup", "--against", "HEAD")
    assert result.returncode == 2
    assert "drop --no-setup" in result.stderr


def test_the_base_gets_what_raw_steps_made_and_says_if_they_differ(pull_request, commit, write):
    stage = "before: [{run: ./fetch-sdk %s}], run: cc -include sdk/n.h t.c -o app"
    write(".gitignore", "sdk/")
    write("t.c", TABLE)
    commit(limited(stage % "1.0"))
    write("sdk/n.h", "#define N 16")
    write("t.c", TABLE.replace("[N]", "[N + 9000]"))
    result = pull_request(limited(stage % "2.0"), "build")
    assert "app grew by" in result.stderr
    assert "Not comparable: `before` in build" in result.stdout


@pytest.mark.parametrize("in_actions", [False, True])
def test_the_scripts_of_the_base_write_none_of_the_jobs_reports(
    run, commit, write, tmp_path, marks, in_actions
):
    matrix = """
        stages:
          s:
            run: |
              mkdir -p gen-ci-out/reports/s
              cp version.txt gen-ci-out/reports/s
              touch gen-ci-out/reports/s/$(cat version.txt)
              echo "version=$(cat version.txt)" | tee -a $GITHUB_OUTPUT $GITHUB_STEP_SUMMARY
            compare: true
    """
    for version in ("old", "new"):
        write("version.txt", version)
        commit(matrix)
    files = {name: marks / name for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
    in_job = {"GITHUB_ACTIONS": "true", "RUNNER_TEMP": marks, **files} if in_actions else {}
    assert run(matrix, "--against", "HEAD^", env=in_job).returncode == 0
    reports = tmp_path / "gen-ci-out/reports/s"
    assert "version=old" in (reports / "base.log").read_text()
    assert (reports / "version.txt").read_text() == "new"
    assert not ((reports / "old").exists())
    for file in files.values() if in_actions else ():
        assert "version=new" in file.read_text()
        assert "version=old" not in file.read_text()


@pytest.mark.parametrize(
    ("memory", "says", "reason"),
    [("1MiB", "wrong", "1 of 1 tests failed"), ("16KiB", "done", "does not hold app")],
)
def test_a_head_that_fails_is_still_compared(run, commit, write, tmp_path, memory, says, reason):
    matrix = """
        cores:
          c:
            memory: {ram: {origin: 0x400000, size: %s}}
            simulator: {command: [env, "{program}"]}
        stages:
          s:
            cores: all
            run: cc -no-pie -Wl,-z,noseparate-code -o app main.c
            artifacts: app
            compare: {size: 1KiB}
            tests: {t: {program: app, expect: {contains: done}}}
    """
    write("main.c", costly(100, 100, "done"))
    commit(matrix % memory)
    write("main.c", costly(50_100, 150, says))
    assert run(matrix % memory, "--against", "HEAD").returncode == 1
    result = json.loads((tmp_path / "gen-ci-out/reports/s-c/result.json").read_text())
    comparison = result["comparison"]
    assert reason in result["reason"].partition("\n")[0]
    assert "grew by" in result["reason"]
    assert comparison["images"][0]["total"]["change"] >= 49_000
    slower = [count["change"] for test in comparison["tests"] for count in test["counts"]]
    assert (slower, comparison["not_comparable"]) == ([50] if says == "wrong" else [], [])
    assert not list(tmp_path.glob("gen-ci-out/artifacts/*"))


def test_against_needs_a_stage_that_compares(run):
    result = run("stages: {s: {run: 'true'}}", "--against", "HEAD")
    assert result.returncode == 2
    assert "compare: true" in result.stderr
