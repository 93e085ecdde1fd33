"""Tests on real QEMU machines and a real gtest program."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from gen_ci.results.files import read_result
from gen_ci.system.process import PROCESSORS
from gen_ci.testing.simulator import fill

PROGRAMS = Path(__file__).with_name("programs")
HEADLESS = "-nic, none, -display, none, -monitor, none"
CRASH = "*WARNING* Unhandled user exception: LoadStoreAlignmentCause"
HOLDS_OOPS = "the output holds 'oops'"


def test_cross_build_then_verdicts_on_qemu(run, tmp_path, need, verdicts):
    need("xtensa-lx106-elf-gcc")
    need("qemu-system-xtensa")
    shutil.copytree(PROGRAMS, tmp_path / "src")
    result = run(f"""
        cores:
          lx106:
            simulator:
              command: [qemu-system-xtensa, -M, sim, -cpu, lx106, {HEADLESS}, -serial, none,
                -semihosting-config, "enable=on,arg={{program}},arg={{args}}",
                -kernel, "{{program}}"]
        x-echo: &echo {{program: cmake-out/echo, expect: {{values: {{equal: 2}}}}}}
        stages:
          build:
            cores: all
            cmake:
              source: src
              toolchain_file: $ENV{{GEN_CI_RUNNER}}/boards/qemu-xtensa/toolchain.cmake
            artifacts: cmake-out/echo
          test:
            needs: build
            tests:
              right: {{<<: *echo, args: "[0] 2.0"}}
              commas: {{<<: *echo, args: ["a, b", é], expect: {{contains: "a, b\\né"}}}}
              wrong: {{<<: *echo, args: "[0] 2.5"}}
              exit-1: {{<<: *echo, args: ["[0] 2.0", exit-1]}}
              due-1: {{<<: *echo, args: [no, exit-1], expect: {{contains: no, exit_code: 1}}}}
              crash: {{<<: *echo, args: ["[0] 2.0", "{CRASH}"]}}
              hang: {{<<: *echo, args: ["[0] 2.0", hang], timeout: 3}}
              missing: {{<<: *echo, program: cmake-out/other}}
    """)
    assert result.returncode == 1
    assert verdicts("test-lx106") == {
        "right": None,
        "commas": None,
        "wrong": "value 0 is 2.5, not 2",
        "exit-1": "exited with 1",
        "due-1": None,
        "crash": "the program crashed",
        "hang": "still running after its time limit of 3 s",
        "missing": "there is no program cmake-out/other",
    }


def test_a_board_that_writes_to_a_uart_and_never_exits(run, write, tmp_path, need, verdicts):
    need("qemu-system-arm")
    texts = {"right": "[0] 2.0\r\n$ ", "wrong": "[0] 2.5\n", "more": "[0] 2\n[1] 2\n", "stale": ""}
    for name, text in texts.items():
        write("text", text)
        assemble = [need("arm-none-eabi-as"), PROGRAMS / "uart.S", "-o", "uart.o"]
        link = [need("arm-none-eabi-ld"), "-Ttext=0x10000", "-e0x10000", "uart.o", "-o", name]
        for command in assemble, link:
            subprocess.run(command, cwd=tmp_path, check=True)
    write("gen-ci-out/uart/s-arm/stale.log", texts["right"])
    run(f"""
        cores:
          arm:
            simulator:
              exits: false
              command: [qemu-system-arm, -M, versatilepb, {HEADLESS}, -kernel, "{{program}}",
                -chardev, "file,id=uart,append=on,path={{uart}}", -serial, "chardev:uart"]
        x-expect: &two {{values: {{equal: 2}}}}
        stages:
          s:
            cores: arm
            tests:
              right: {{program: right, expect: {{<<: *two, contains: "$ "}}}}
              wrong: {{program: wrong, expect: *two}}
              more: {{program: more, expect: *two}}
              stale: {{program: stale, expect: *two, timeout: 1}}
    """)
    found = verdicts("s-arm")
    assert found.pop("stale").startswith("still running after its time limit of 1 s; no line")
    assert found == {
        "right": None,
        "wrong": "value 0 is 2.5, not 2",
        "more": "the number of values is 2, not 1",
    }


def test_beside_a_uart_the_console_counts_only_against_a_test(run, verdicts):
    scripts = {
        "uart": "echo ok > $1",
        "console": "echo ok",
        "crash": f"echo ok > $1; echo '{CRASH}'",
        "excluded": "echo ok > $1; echo bad",
        "dies": "echo ok > $1; exit 4",
    }
    tests = {
        name: {
            "program": "matrix.yaml",
            "args": each,
            "expect": {"contains": "ok", "excludes": "bad"},
        }
        for name, each in scripts.items()
    }
    run(f"""
        cores:
          a: {{simulator: {{command: [sh, -c, "{{args}}", "{{program}}", "{{uart}}"]}}}}
        stages: {{s: {{cores: a, tests: {json.dumps(tests)}}}}}
    """)
    assert verdicts("s-a") == {
        "uart": None,
        "console": "the output lacks 'ok'",
        "crash": "the program crashed",
        "excluded": "the output holds 'bad'",
        "dies": "exited with 4",
    }


def test_a_real_gtest_program(run, tmp_path, need):
    need(Path("/usr/include/gtest"))
    libraries = "-lgtest_main", "-lgtest", "-pthread"
    shutil.copy(PROGRAMS / "suite.cpp", tmp_path)
    subprocess.run(["g++", tmp_path / "suite.cpp", *libraries], cwd=tmp_path, check=True)
    cases = {
        "good": (["Good.*"], None),
        "repeated": (["Good.*", "--gtest_repeat=2", "--gtest_color=yes"], None),
        "brief": (["Good.*", "--gtest_brief=1"], "gtest counts 2 tests, and 0 were seen to run"),
        "bad": (["Good.*:Bad.*"], "gtest reports a failure in Bad.Fails"),
        "none": (["Nothing"], "0 gtest tests passed, and at least 2 must"),
        "skips": (["*.Adds:Skips.*"], "1 gtest tests passed, and at least 2 must"),
        "cut-short": (["Good.*:Quits.*"], "gtest reports a failure in Quits.Early"),
    }
    tests = {
        name: {
            "program": "a.out",
            "args": [f"--gtest_filter={only}", *more],
            "expect": {"gtest": 2},
        }
        for name, ((only, *more), _) in cases.items()
    }
    # Like a simulator that does not pass the program's exit code on.
    run(f"""
        cores:
          a: {{simulator: {{command: [sh, -c, '"$0" "$@"; true', "{{program}}", "{{args}}"]}}}}
        stages: {{s: {{cores: a, tests: {json.dumps(tests)}}}}}
    """)
    result = read_result(tmp_path / "gen-ci-out/reports/s-a/result.json")
    found = {test.name: test for test in result.tests}
    faults = {name: next((f.split(": ")[0] for f in t.faults), None) for name, t in found.items()}
    assert faults == {name: fault for name, (_, fault) in cases.items()}
    (failure,) = found["bad"].failed_cases
    assert failure.place == "suite.cpp:7"
    assert failure.message.startswith("Expected equality of these values:\n  1 + 1\n")


@pytest.mark.parametrize(("pause", "watch", "fault"), [(0.2, 3, HOLDS_OOPS), (60, 0, None)])
def test_a_board_is_watched_after_the_evidence(run, write, verdicts, pause, watch, fault):
    write("board", f"#!/bin/sh\necho ok; sleep {pause}; echo oops; sleep 60")
    run(f"""
        cores: {{a: {{simulator: {{command: ["{{program}}"], exits: false}}}}}}
        stages:
          s:
            cores: a
            tests:
              t: {{program: board, watch: {watch}, expect: {{contains: ok, excludes: oops}}}}
    """)
    assert verdicts("s-a") == {"t": fault}


def test_a_simulator_that_buffers_its_output(run, write, tmp_path, verdicts):
    write("sim.c", '#include <stdio.h>\n#include <unistd.h>\nint main() { puts("ok"); pause(); }')
    subprocess.run(["cc", "sim.c"], cwd=tmp_path, check=True)
    run("""
        cores: {a: {simulator: {command: ["{program}"], exits: false}}}
        stages:
          s:
            cores: a
            tests: {t: {program: a.out, timeout: 60, watch: 0, expect: {contains: ok}}}
    """)
    assert verdicts("s-a") == {"t": None}


@pytest.mark.parametrize(("setting", "seats"), [(", seats: 1", 1), (", seats: 3", 3), ("", None)])
def test_as_many_run_at_once_as_there_are_seats(run, write, marks, setting, seats):
    seats = seats or PROCESSORS
    write(
        "sit",
        f"""
        #!/bin/bash
        echo in >> $MARKS/door
        until (($(grep -c in $MARKS/door) >= {seats})); do sleep 0.02; done
        sleep 0.1; echo out >> $MARKS/door; echo ok
        """,
    )
    test = {"program": "sit", "timeout": 30, "expect": {"contains": "ok"}}
    tests = json.dumps({f"t{index}": test for index in range(seats + 2)})
    result = run(f"""
        cores: {{a: {{simulator: {{command: ["{{program}}"]{setting}}}}}}}
        stages: {{s: {{cores: a, tests: {tests}}}}}
    """)
    assert result.returncode == 0
    door = (marks / "door").read_text().split()
    assert max(door[:n].count("in") - door[:n].count("out") for n in range(len(door))) == seats


def test_a_missing_simulator_is_the_machines_fault(run):
    result = run("""
        cores: {a: {simulator: {command: [no-such-simulator, "{program}"]}}}
        stages: {s: {cores: a, tests: {t: {program: matrix.yaml, expect: {contains: ok}}}}}
    """)
    assert result.returncode == 3
    assert "cannot run no-such-simulator: it is not on PATH" in result.stderr


def test_a_program_that_cannot_start_fails_its_test(run, verdicts):
    result = run("stages: {s: {tests: {t: {program: matrix.yaml, expect: {exit_code: 0}}}}}")
    assert result.returncode == 1
    assert verdicts("s") == {"t": "cannot run ./matrix.yaml: Permission denied"}


@pytest.mark.parametrize(
    ("word", "args", "command"),
    [
        ("{args}", ["a b", "{uart}"], ["a b", "{uart}"]),
        ("{args}", [], []),
        ("line={program} {args}", ["a", "{uart}"], ["line=./p a {uart}"]),
        ("on,arg={program},arg={args}", ["a,b", "c"], ["on,arg=./p,arg=a,,b,arg=c"]),
        ("on,arg={program},arg={args}", [], ["on,arg=./p"]),
        ("{other}:{uart}", [], ["{other}:u"]),
    ],
)
def test_placeholders(word, args, command):
    assert fill([word], "./p", args, "u") == command
