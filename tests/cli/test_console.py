"""What a run shows: a screenful if it passes, and the cause if it fails."""

import json
import os
import re
import subprocess
import sys
from contextlib import suppress

import pytest

from gen_ci.cli.job_console import JobConsole
from gen_ci.cli.screen import Screen
from gen_ci.pipeline.project import load
from gen_ci.results import job_tables
from gen_ci.results.model import JobResult
from gen_ci.steps.script_output import Command

PROGRAM = '#!/bin/sh\ntest "$1" != "$FAILS" && echo ok'


@pytest.fixture
def pipeline(write_matrix, tmp_path):
    """Three cores, each with a talkative build and with forty tests, of which ten are broken."""
    (tmp_path / "program").write_text(PROGRAM)
    (tmp_path / "program").chmod(0o755)
    passing = {"program": "program", "expect": {"contains": "ok"}}
    broken = {"program": "program", "expect": {"contains": "never"}, "broken": "a known fault"}
    tests = {f"t{n}": (broken if n < 10 else passing) | {"args": f"t{n}"} for n in range(40)}
    write_matrix(f"""
        x-core: &core {{simulator: {{command: ["{{program}}", "{{args}}"]}}}}
        cores: {{a: *core, b: *core, c: *core}}
        stages:
          build:
            cores: all
            run: seq -f 'compiled %g' 500; test "$GEN_CI_CORE" != "$FAILS"
          test: {{needs: build, tests: {json.dumps(tests)}}}
    """)


def test_a_passing_run_prints_a_screenful_and_its_logs_have_the_rest(pipeline, gen_ci, tmp_path):
    result = gen_ci("run")
    assert result.returncode == 0, result.stderr
    assert len((result.stdout + result.stderr).splitlines()) <= 24
    assert "120 cases: 90 passed, 30 broken" in result.stdout
    assert "gen-ci-out/logs" in result.stderr
    assert (tmp_path / "gen-ci-out/logs/build-a.log").read_text().count("\ncompiled ") == 500
    assert (tmp_path / "gen-ci-out/logs/test-a.log").read_text().count(" passed\n") == 30


def test_the_verbose_mode_shows_every_line_behind_the_name_of_its_job(pipeline, gen_ci):
    result = gen_ci("run", "-v", "--core=b")
    assert result.stderr.count("\nbuild-b | compiled ") == 500
    assert result.stderr.count("\ntest-b | [") == 40
    assert "a known fault" in result.stdout


def test_a_failed_script_shows_the_end_of_its_output(pipeline, gen_ci):
    log = gen_ci("run", "build", env={"FAILS": "b"}).stderr
    assert "[the 401 lines before these are in gen-ci-out/logs/build-b.log]\ncompiled 401\n" in log
    assert "compiled 500\ngen-ci: build-b: " in log
    assert log.count("compiled 500") == 1


def test_a_failed_test_is_explained_and_keeps_its_row(pipeline, gen_ci):
    result = gen_ci("run", "test-a", env={"FAILS": "t17"})
    assert "t17 failed\n  | $ ./program t17\n" in result.stderr
    assert "Tests of test-a (1 of 40; junit.xml has all)" in result.stdout


def test_the_workflow_gets_all_output_and_the_summary_all_tests(pipeline, gen_ci, tmp_path):
    in_a_job = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": tmp_path / "summary"}
    assert gen_ci("run", "build-a", env=in_a_job).stderr.count("\ncompiled ") == 500
    assert "t17" not in gen_ci("run", "test-a", env=in_a_job).stdout
    assert "| t17 | passed |" in (tmp_path / "summary").read_text()


def test_short_output_is_shown_and_so_is_a_warning_in_long_output(write_matrix, gen_ci):
    write_matrix("""
        stages:
          short: {run: "expr 6 '*' 7"}
          long: {run: "seq 1000; echo ::warning::nearly full"}
    """)
    log = gen_ci("run").stderr
    assert "\n42\nshort passed" in log
    assert "==> long\nwarning: nearly full\nlong passed" in log


def test_a_failure_shows_the_messages_from_before_its_last_lines(write_matrix, gen_ci):
    script = "echo ::error::no board; seq 1000; echo ::warning::at the end; false"
    write_matrix(f"stages: {{s: {{run: '{script}'}}}}")
    log = gen_ci("run").stderr
    assert "==> s\nerror: no board\n[the " in log
    assert log.count("\nwarning: at the end\n") == 1


def test_many_notices_crowd_out_no_error(write_matrix, gen_ci):
    write_matrix("stages: {s: {run: 'seq -f ::notice::%g 40; echo ::error::no board'}}")
    log = gen_ci("run").stderr
    assert "\nerror: no board\n" in log
    assert "[11 more such messages are in gen-ci-out/logs/s.log]" in log


def test_only_a_command_speaks_to_github(capsys, monkeypatch, write_matrix):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    project = load(write_matrix("stages: {s: {run: x}}"))
    console = JobConsole(Screen(1, is_verbose=False), project, "s")
    console.command(Command("group", "", "a"))
    console.output("::group::b")
    assert capsys.readouterr().err == "::group::a\n: :group::b\n"


def test_many_skipped_tests_take_one_line():
    tests = [{"name": f"m{n}", "seconds": 0, "skipped": f"no op{n}"} for n in range(30)]
    reach = {"goals": "the family's 9 kernel entries", "total": 9, "unreached": ["a", "b"]}
    result = JobResult(job="a", verdict="passed", tests=tests, reach=reach)
    blocks = list(job_tables.job_tables(result))
    assert [block.as_text() for block in blocks] == [
        "30 tests are skipped, such as m0: no op0",
        "30 cases: 30 skipped",
        "The tests reach 7 of the family's 9 kernel entries. Not reached: a, b",
    ]
    assert "| m29 | no op29 |" in blocks[0].as_markdown()


def test_the_summary_says_where_the_time_went(write_matrix, gen_ci, tmp_path):
    times = {"folder": 0.001, "cmake": 12, "tests": 3}
    result = JobResult(job="a", verdict="passed", times=times, cache_hits=3, cache_misses=1)
    assert job_tables.times(result) == "cmake 12.0 s, tests 3.0 s, ccache hit 75% of 4"

    write_matrix("stages: {s: {run: sleep 0.1}}")
    gen_ci("run", env={"GITHUB_STEP_SUMMARY": tmp_path / "summary"})
    assert re.search(r"Time&#58; .*run \d", (tmp_path / "summary").read_text())


def test_only_a_terminal_gets_colour_and_loads_rich(write_matrix, gen_ci, tmp_path):
    write_matrix("""stages: {s: {run: "echo '[bold]text'; sleep 0.5"}}""")
    piped = gen_ci("run", env={"PYTHONPROFILEIMPORTTIME": 1}).stderr
    assert "\x1b" not in piped
    assert " rich" not in piped
    screen, terminal = os.openpty()
    command, shown = [sys.executable, "-m", "gen_ci", "run"], b""
    variables = os.environ | {"TERM": "xterm", "NO_COLOR": ""}
    with subprocess.Popen(command, cwd=tmp_path, env=variables, stdout=terminal, stderr=terminal):
        os.close(terminal)
        with suppress(OSError):
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    assert b"[bold]text\r\n" in shown
    assert b"\x1b[32ms passed" in shown
    assert b"\x1b[1m  s \x1b[0m$ echo" in shown
