"""Jobs that run side by side share one screen."""

import os
import subprocess
import sys
from contextlib import suppress
from types import SimpleNamespace

from gen_ci.cli.run_console import RunConsole
from gen_ci.results.model import JobResult


def test_each_jobs_output_stays_whole(capsys):
    with RunConsole() as console:
        jobs = {name: console.for_job() for name in "abcd"}
        for name, job in jobs.items():
            job.job_started(SimpleNamespace(id=name))
            job.output(f"{name}1")
        jobs["c"].job_ended(JobResult(job="c", verdict="passed", seconds=1))
        assert capsys.readouterr().err == "==> a\na1\n"
        jobs["a"].job_ended(JobResult(job="a", verdict="failed", reason="no"))
        jobs["d"].output("d2")
        jobs["b"].output("b2")
        assert capsys.readouterr().err == (
            "gen-ci: a: no\n==> c\nc1\nc passed in 1.0 s\n==> b\nb1\nb2\n"
        )
    assert capsys.readouterr().err == "==> d\nd1\nd2\n"


def test_only_a_command_speaks_to_github(capsys, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    RunConsole().command("::group::a")
    RunConsole().output("::group::b")
    assert capsys.readouterr().err == "::group::a\n: :group::b\n"


def test_many_skipped_tests_take_one_line(capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary"))
    tests = [{"name": f"m{n}", "seconds": 0, "skipped": f"no op{n}"} for n in range(30)]
    reach = {"goals": "the family's 9 kernel entries", "total": 9, "unreached": ["a", "b"]}
    RunConsole().job_ended(JobResult(job="a", verdict="passed", tests=tests, reach=reach))
    assert capsys.readouterr().out.splitlines() == [
        "30 tests are skipped, such as m0: no op0",
        "30 cases: 30 skipped",
        "The tests reach 7 of the family's 9 kernel entries. Not reached: a, b",
    ]
    assert "| m29 | no op29 |" in (tmp_path / "summary").read_text()


def test_the_summary_says_where_the_time_went(monkeypatch, tmp_path):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary"))
    times = {"folder": 0.001, "cmake": 12, "tests": 3}
    result = JobResult(job="a", verdict="passed", times=times, cache_hits=3, cache_misses=1)
    RunConsole().job_ended(result)
    assert "cmake 12.0 s, tests 3.0 s, ccache hit 75% of 4" in (tmp_path / "summary").read_text()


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
