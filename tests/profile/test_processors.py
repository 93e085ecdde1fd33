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
    assert tests["plain_failure"]["faults"] == ["exited with 1"]
