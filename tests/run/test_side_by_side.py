"""Jobs run at once, within the limits of -j and of a licence's seats."""

import json
import threading
import time

import pytest

from gen_ci.pipeline.project import load
from gen_ci.run import job as job_module
from gen_ci.run.machine import Machine
from gen_ci.run.observer import LogFile
from gen_ci.run.options import Options, Run
from gen_ci.system.watchdog import watchdog
from gen_ci.testing import choice

# It waits until $1 programs have come in, so that too little parallelism shows as a failure.
SIT = """
    #!/bin/bash
    echo in >> $MARKS/door
    for _ in {1..1500}; do (($(grep -c in $MARKS/door) >= $1)) && break; sleep 0.02; done
    sleep 0.2; echo out >> $MARKS/door; echo ok
"""


@pytest.fixture
def most_at_once(write, marks):
    write("sit", SIT)

    def count():
        door = (marks / "door").read_text().split()
        return max(door[:n].count("in") - door[:n].count("out") for n in range(len(door)))

    return count


@pytest.mark.parametrize("limit", [1, 3])
def test_as_many_jobs_run_as_j_allows(run, most_at_once, limit):
    matrix = "stages: " + json.dumps({name: {"run": f"./sit {limit}"} for name in "abcd"})
    assert run(matrix, f"-j{limit}").returncode == 0
    assert most_at_once() == limit


def test_a_job_starts_as_soon_as_its_own_needs_are_done(run):
    result = run(
        """
        stages:
          slow: {run: "timeout 60 sh -c 'until [ -e $MARKS/done ]; do sleep .02; done'"}
          first: {run: "true"}
          second: {needs: first, run: touch $MARKS/done}
        """,
        "-j2",
    )
    assert result.returncode == 0, result.stderr


def test_jobs_of_one_concurrency_group_take_turns(run, most_at_once):
    stages = {name: {"run": "./sit 1", "concurrency": "board"} for name in "ab"}
    assert run(f"stages: {json.dumps(stages)}", "-j2").returncode == 0
    assert most_at_once() == 1


def test_jobs_share_the_seats_of_one_toolchain(run, most_at_once):
    test = {"program": "sit", "args": "2", "expect": {"contains": "ok"}}
    result = run(
        f"""
        toolchains: {{t: {{}}}}
        x-core: &core
          {{toolchain: t, simulator: {{command: ["{{program}}", "{{args}}"], seats: 2}}}}
        cores: {{a: *core, b: *core, c: *core}}
        stages: {{s: {{cores: all, tests: {json.dumps({"t": test, "u": test})}}}}}
        """,
        "-j3",
    )
    assert (result.returncode, most_at_once()) == (0, 2)


def test_the_output_of_jobs_is_not_interleaved(run, most_at_once):
    script = "echo start-$GEN_CI_CORE; ./sit 2; echo end-$GEN_CI_CORE"
    log = run(
        f"cores: {{a: {{}}, b: {{}}}}\nstages: {{s: {{cores: all, run: {script}}}}}", "-j2"
    ).stderr
    assert all(f"start-{core}\nok\nend-{core}\n" in log for core in "ab")


class Quiet(LogFile):
    def job_started(self):
        pass


def test_a_stages_timeout_acts_on_a_laptop(write_matrix, tmp_path, monkeypatch):
    limits = []

    def soon(seconds, *arguments):
        limits.append(seconds)
        return threading.Timer(1, *arguments)

    monkeypatch.setattr(job_module, "Timer", soon)
    project = load(write_matrix("stages: {s: {timeout: 2, run: sleep 600}}"))
    started = time.monotonic()
    with watchdog(tmp_path / "lock") as guard, Quiet(tmp_path / "gen-ci-out/log") as log:
        options = Options(choice.TestFilter(), False, setup=True, against=None, at_once=1)
        run = Run(project, options, False, None, Machine([], 1), guard)
        result = job_module.JobRun(run, project.jobs["s"], log).run()
    assert (result.verdict, result.reason) == ("failed", "it ran past its `timeout` of 2 min")
    assert limits == [pytest.approx(120, abs=1)]
    assert time.monotonic() - started < 300
