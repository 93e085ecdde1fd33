"""Real programs on each processor, with both plugin interfaces that Debian 12 can get."""

import pytest

CRASHES = "bad_store", "bad_call", "bad_instruction", "bad_copy"


def case(name, size=1):
    return f"cases.c -DCASE={name} -DSIZE={size}"


@pytest.mark.parametrize("qemu", [None, "qemu-10"])
@pytest.mark.parametrize("board", ["arm", "riscv", "xtensa"])
def test_functions_stack_lines_and_crashes(project, run, line_of, tmp_path, board, qemu):
    programs = {name: case(name) for name in ("counted", "plain_failure", *CRASHES)}
    programs |= {"small": case("array", 400), "large": case("array", 1200)}
    project(programs, board, qemu=qemu, options="-icount shift=0" if board == "arm" else "")
    result = run()
    tests = result.tests
    assert tests["counted"]["faults"] == [], result.log

    functions = tests["counted"]["profile"]["functions"]
    assert functions["thousand_nops"] - functions["no_nops"] == 7000
    small, large = (tests[name]["profile"]["stack"] for name in ("small", "large"))
    assert 400 < small < 600
    assert large - small in range(800, 817)  # a long frame may need one more saved register

    coverage = (tmp_path / "gen-ci-out/reports/test-core/coverage.info").read_text()
    assert [line for line in coverage.split() if line.startswith("SF:")] == ["SF:cases.c"]
    for mark, runs in (("seven times", 7), ("never", 0), ("after the crash", 0)):
        assert f"DA:{line_of(mark)},{runs}\n" in coverage

    for name in CRASHES:
        function = "memset, called from bad_copy" if name == "bad_copy" else name
        assert f"crashed in {function} (cases.c:{line_of(name)})" in tests[name]["faults"]
        assert tests[name]["profile"]["stack"] < 200  # a handler may take a stack of its own
    assert tests["plain_failure"]["faults"] == ["exited with 1"]


def test_a_conditional_instruction_does_not_show_that_its_line_ran(project, run, line_of, tmp_path):
    project({"short": case("short_branch")})
    assert run().returncode == 0
    coverage = (tmp_path / "gen-ci-out/reports/coverage.info").read_text()
    assert f"DA:{line_of('conditional') - 1},1\n" in coverage
    assert f"DA:{line_of('conditional')}," not in coverage


def test_an_early_return_that_no_test_takes_never_ran(project, run, tmp_path):
    (tmp_path / "early.c").write_text(
        """#include <stdio.h>
        __attribute__((noipa)) int average(const int *x, int n) {
          volatile int sum = 0;
          if (n == 0)
            return -77;  // gcc gives its instructions no statement
          for (int i = 0; i < n; i++)
            sum += x[i];
          return sum / n;
        }
        int main(void) { return puts("the end") < average((int[]){-1}, 1); }
        """
    )
    project({"early": "early.c"})
    assert run().returncode == 0
    coverage = (tmp_path / "gen-ci-out/reports/coverage.info").read_text().split()
    assert [line for line in coverage if line.startswith("DA:") and line.endswith(",0")] == [
        "DA:5,0"
    ]


def test_an_interrupt_is_no_crash(project, run):
    programs = {
        "fails": "ticks.c -DFAILING_TICK=-1 -DENDING=",
        "fails_in_handler": "ticks.c -DFAILING_TICK=3 -DENDING=",
        "crashes": "ticks.c -DFAILING_TICK=-1 -DENDING=*nowhere=1",
    }
    project(programs, "riscv", options="-icount shift=0")
    result = run()
    said = {name: " ".join(test["faults"]) for name, test in result.tests.items()}
    assert [name for name in said if "crashed" in said[name]] == ["crashes"], result.log
    assert "crashed in main (ticks.c:29)" in said["crashes"]


def test_paint_is_no_peak_and_a_lock_up_is_a_crash(project, run):
    project(
        {name: case(name) for name in ("painted", "lock_up")}
        | {"plain": f"{case('array', 900)} -O0"}
    )
    result = run(env={"GITHUB_ACTIONS": "true"})
    assert result.tests["painted"]["profile"]["stack"] < 200
    assert 900 < result.tests["plain"]["profile"]["stack"] < 1000
    faults = " ".join(result.tests["lock_up"]["faults"])
    assert "crashed in lock_up (cases.c:" in faults
    assert "::error file=cases.c,line=" in result.log
