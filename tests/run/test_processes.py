"""Nothing that a job starts outlives it."""

import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

GEN_CI = Path(sys.executable).with_name("gen-ci")

# One child in the same process group, one in a group of its own, and one deaf to SIGTERM.
FAMILY = """
    #!/bin/bash
    sleep 600 & echo $! >> $MARKS/pids
    timeout 600 sleep 600 >/dev/null 2>&1 & echo $! >> $MARKS/pids
    if [[ ${1-} == deaf ]]; then trap '' TERM; fi
    echo $$ >> $MARKS/pids; touch $MARKS/started; echo ok
    [[ ${1-} == leave ]] || exec sleep 600
"""


@pytest.fixture
def survivors(write, marks):
    write("family", FAMILY)

    def alive(pid):
        try:
            return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
        except (FileNotFoundError, ProcessLookupError):
            return False

    def find():
        pids = (marks / "pids").read_text().split()
        assert len(pids) >= 3
        return list(filter(alive, pids))

    return find


def a_test(args="", timeout=100):
    return f"{{program: family, args: [{args}], timeout: {timeout}, expect: {{contains: ok}}}}"


def test_a_hang_fails_and_its_whole_family_is_killed(run, survivors, verdicts):
    assert run(f"stages: {{s: {{tests: {{t: {a_test('deaf', 1)}}}}}}}").returncode == 1
    assert verdicts("s") == {"t": "still running after its time limit of 1 s"}
    assert not survivors()


def test_what_a_test_leaves_behind_neither_holds_it_up_nor_stays(run, survivors):
    assert run(f"stages: {{s: {{tests: {{t: {a_test('leave')}}}}}}}").returncode == 0
    assert not survivors()


def test_a_daemon_from_setup_serves_the_job_and_ends_with_it(run, survivors):
    result = run("""
        stages:
          s:
            setup:
              - ./family leave
              - (until [[ -e ask ]]; do sleep 0.05; done; seq 100000; touch answer) &
            run:
              - kill -0 $(head -n 2 $MARKS/pids)
              - touch ask; timeout 60 sh -c 'until [ -e answer ]; do sleep 0.05; done'
    """)
    assert result.returncode == 0
    assert not survivors()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize("work", ["run: ./family", f"tests: {{t: {a_test()}}}"])
def test_an_interrupt_leaves_no_child_and_no_tar(
    write_matrix, tmp_path, marks, survivors, number, work
):
    later = "{needs: s, run: touch $MARKS/went-on}"
    write_matrix(f"stages: {{s: {{{work}, artifacts: family}}, next: {later}}}")
    command = [GEN_CI, "run"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        while not (marks / "started").exists():
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(number)
        assert process.communicate(timeout=60)[1].endswith("gen-ci: interrupted\n")
    assert process.returncode == 130
    assert not survivors()
    assert not [*marks.glob("went-on"), *tmp_path.glob("gen-ci-out/artifacts/*")]
    assert "interrupted" in (tmp_path / "gen-ci-out/reports/s/result.json").read_text()


def test_the_children_of_a_killed_run_are_gone_before_the_next_starts(
    write_matrix, gen_ci, tmp_path, marks, survivors
):
    write_matrix("stages: {s: {run: ./family deaf}, next: {run: 'true'}}")
    with subprocess.Popen([GEN_CI, "run"], cwd=tmp_path, stderr=subprocess.DEVNULL) as process:
        while not (marks / "started").exists():
            assert process.poll() is None
            time.sleep(0.02)
        process.kill()
    assert gen_ci("run", "next").returncode == 0
    assert not survivors()
