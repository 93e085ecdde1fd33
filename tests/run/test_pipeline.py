"""Which jobs run, in what order, and with what around them."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from gen_ci.resources import RUNNER

GEN_CI = Path(sys.executable).with_name("gen-ci")

PIPELINE = """
repository: Acme/fw
triggers: {schedule: 0 8 * * *}
toolchains:
  paid: {license: {server: LICENCE_SERVER}}
cores:
  a: {}
  b: {}
  dsp: {toolchain: paid}
  old: {disabled: it does not link}
x-note: &note echo "${GEN_CI_BUILD##*/}" >> $MARKS/ran
stages:
  prepare: {run: *note}
  build: {needs: prepare, cores: all, run: [*note, 'test "$GEN_CI_CORE" != "${BREAK-}"']}
  test: {needs: build, run: *note}
  soak: {nightly: true, run: *note}
  sign: {secrets: SIGNING_KEY, run: *note}
  after-raw: {needs: lint, run: *note}
jobs:
  lint: {needs: test, runs-on: ubuntu-24.04, timeout-minutes: 5, steps: [{run: exit 1}]}
"""
RAW_FREE = PIPELINE[: PIPELINE.index("  after-raw")]


@pytest.fixture
def run(run):
    """One job at a time, so that their order is fixed. test_side_by_side.py has the other case."""
    return lambda matrix, *arguments, env=None: run(matrix, "--jobs=1", *arguments, env=env)


@pytest.fixture
def ran(marks):
    return lambda: (marks / "ran").read_text().split() if (marks / "ran").exists() else []


def test_a_whole_run_goes_in_order_and_explains_each_skip(run, ran):
    result = run(RAW_FREE)
    assert result.returncode == 0
    assert ran() == ["prepare", "build-a", "build-b", "test-a", "test-b"]
    rows = {line.split()[0]: line for line in result.stdout.splitlines()}
    assert "LICENCE_SERVER" in rows["build-dsp"]
    assert "it needs build-dsp, which was skipped" in rows["test-dsp"]
    assert "nightly" in rows["soak"]
    assert "SIGNING_KEY" in rows["sign"]
    assert "it does not link" in rows["build-old"]


def test_a_failure_stops_only_what_needs_it_also_across_a_raw_job(run, ran):
    result = run(PIPELINE, env={"BREAK": "a", "LICENCE_SERVER": "1@host"})
    assert result.returncode == 1
    assert ran() == ["prepare", "build-a", "build-b", "build-dsp", "test-b", "test-dsp"]
    assert re.search("after-raw +skipped +it needs build-a, which failed", result.stdout)


def test_a_raw_job_is_shown_and_holds_nothing_up(run, ran):
    result = run(PIPELINE, env={"LICENCE_SERVER": "1@host"})
    assert result.returncode == 0
    assert re.search("lint +skipped +it is a raw job", result.stdout)
    assert ran()[-1] == "after-raw"


@pytest.mark.parametrize(
    ("arguments", "jobs"),
    [
        ("test --core b", ["test-b"]),
        ("--core b", ["prepare", "build-b", "test-b"]),
        ("soak", ["soak"]),
        ("test-[ab] prepare", ["prepare", "test-a", "test-b"]),
        ("*-b", ["build-b", "test-b"]),
    ],
)
def test_selection(run, ran, arguments, jobs):
    assert run(PIPELINE, *arguments.split()).returncode == 0
    assert ran() == jobs


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ("biuld", 2, "did you mean 'build'"),
        ("build --core dps", 2, "did you mean 'dsp'"),
        ("build --core old", 2, "disabled: it does not link"),
        ("prepare --core a", 2, "prepare has no job for the core 'a'"),
        ("test x*", 2, "unknown stage or job 'x*'"),
        ("lint", 2, "raw job"),
        ("build --core dsp", 3, "LICENCE_SERVER is not set"),
        ("--core dsp", 3, "LICENCE_SERVER is not set"),
        ("sign", 3, "empty or unset: SIGNING_KEY"),
    ],
)
def test_what_is_asked_for_by_name_is_never_skipped(run, arguments, code, message):
    result = run(PIPELINE, *arguments.split(), env={"SIGNING_KEY": ""})
    assert result.returncode == code
    assert message in result.stderr


def test_a_run_in_which_nothing_ran_fails(run):
    result = run("repository: Acme/fw\nstages: {sign: {secrets: KEY, run: 'true'}}")
    assert result.returncode == 3
    assert "no job ran" in result.stderr


def test_the_order_within_a_job_and_no_setup(run, write, ran):
    write("check", "#!/bin/sh\necho test >> $MARKS/ran")
    matrix = """
        toolchains: {t: {setup: echo toolchain >> $MARKS/ran}}
        cores: {a: {toolchain: t, simulator: {command: [sh, -c, "{program}; echo ok"]}}}
        stages:
          s:
            cores: a
            tests: {t: {program: check, expect: {contains: ok}}}
            run: [cd /; true, echo run >> $MARKS/ran]
            setup: echo setup >> $MARKS/ran
    """
    assert run(matrix).returncode == 0
    write("edit", "")
    assert run(matrix, "--no-setup").returncode == 0
    assert ran() == ["toolchain", "setup", "run", "test", "run", "test"]


@pytest.mark.parametrize("script", ["false | cat", "false; true", "kill -SEGV $$", "read line"])
def test_a_script_fails_at_its_first_fault(run, script):
    result = run(f"stages: {{s: {{run: [{json.dumps(script)}, echo later]}}}}")
    assert result.returncode == 1
    assert f"gen-ci: s: `{script}`" in result.stderr
    assert "later" not in result.stderr


def test_the_environment_of_children(run, write, folder_of):
    write("tools/bin/cc", "#!/bin/sh")
    matrix = """
        repository: Acme/fw
        toolchains:
          t: {installed: tools, path: bin, env: {A: toolchain, B: toolchain},
              secrets: ACTIVATION, setup: 'test "$ACTIVATION" = code-1'}
        cores: {a: {toolchain: t}}
        stages:
          other: {secrets: THEIRS, run: "true"}
          s:
            cores: a
            secrets: OURS
            env:
              B: $ENV{A} and stage
              C: $ENV{B}!
              FILLED: ${{ github.sha }}
              UNFILLED: ${{ github.ref }}
            run: env -0 > seen
    """
    hidden = dict.fromkeys(
        ["AWS_SECRET_ACCESS_KEY", "ACTIONS_ID_TOKEN_REQUEST_TOKEN", "THEIRS", "ACTIVATION"],
        "code-1",
    )
    result = run(matrix, "s", env=hidden | {"OURS": "code-2", "FILLED": "$ENV{OURS}"})
    assert result.returncode == 0, result.stderr
    root = folder_of("s-a").resolve()
    seen = dict(each.split("=", 1) for each in (root / "seen").read_text().split("\0")[:-1])
    assert not seen.keys() & hidden.keys()
    assert seen["PATH"].endswith(f"{root}/tools/bin:{os.environ['PATH']}")
    due = {
        "C": "toolchain and stage!",
        "FILLED": "$ENV{OURS}",
        "OURS": "code-2",
        "UNFILLED": "",
        "GEN_CI_ROOT": str(root),
        "GEN_CI_RUNNER": str(RUNNER),
        "GEN_CI_BUILD": f"{root}/gen-ci-out/build/s-a",
        "GEN_CI_CORE": "a",
    }
    assert {name: seen[name] for name in due} == due


def test_an_unset_variable_is_reported_at_its_line(run):
    result = run("stages:\n  s:\n    run: 'true'\n    env:\n      A: $ENV{NOWHERE}")
    assert result.returncode == 2
    assert "matrix.yaml:5:" in result.stderr
    assert "NOWHERE, which is not set" in result.stderr


def test_a_null_character_is_bad_input(run):
    assert run(r'stages: {s: {run: "a\0b"}}').returncode == 2


def test_git_ignores_the_work_folder(run, tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    run("stages: {s: {run: 'true', artifacts: matrix.yaml}}")
    status = subprocess.check_output(["git", "status", "--porcelain"], cwd=tmp_path, text=True)
    assert status == "?? matrix.yaml\n"


def test_two_runs_do_not_share_a_folder(run, tmp_path):
    env = {"NESTED": GEN_CI, "MATRIX": tmp_path / "matrix.yaml"}
    result = run("""stages: {s: {run: '"$NESTED" -f "$MATRIX" run'}}""", env=env)
    assert "another `gen-ci run` is at work" in result.stderr


def test_a_read_only_folder_is_named(write_matrix, tmp_path, need):
    write_matrix("stages: {s: {run: 'true'}}")
    tmp_path.chmod(0o555)
    as_user = [need("setpriv"), "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    result = subprocess.run([*as_user, GEN_CI, "run"], cwd=tmp_path, capture_output=True)
    tmp_path.chmod(0o755)
    assert result.returncode == 3
    assert result.stderr.decode() == f"gen-ci: {tmp_path}/gen-ci-out: Permission denied\n"


def test_a_plain_stage_imports_no_heavy_library(run):
    matrix = "cores: {a: {}}\nstages: {s: {cores: a, run: 'true'}}"
    result = run(matrix, env={"PYTHONPROFILEIMPORTTIME": 1})
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "pydantic" in imported
    assert not imported & {"boto3", "botocore", "cmake", "ninja", "jinja2"}


def test_every_core_that_is_named_runs(run, marks):
    matrix = """
        cores: {a: {}, b: {}, c: {}}
        stages: {s: {cores: all, run: touch $MARKS/$GEN_CI_CORE}}
    """
    assert run(matrix, "--core=a", "--core=c").returncode == 0
    assert sorted(file.name for file in marks.iterdir()) == ["a", "c"]
