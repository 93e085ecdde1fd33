"""What a profile fails, and what it says where it cannot measure."""

import re

import pytest

from rig.git import commit_all

COUNTED = "cases.c -DCASE=counted -DSIZE=1"
RAM = {"origin": "0x20000000", "size": "32KiB"}
FLASH = {"origin": 0, "size": "64KiB"}


def array(size):
    return f"cases.c -DCASE=array -DSIZE={size}"


def test_a_peak_past_the_section_or_the_reserve_fails(project, run):
    programs = {"fits": array(1500), "deep": array(3000), "deeper": array(5000)}
    project(programs)
    tests = run().tests
    assert tests["fits"]["faults"] == []
    assert re.fullmatch(
        r"its stack reached 3,0\d\d bytes, and section .stack has 2,048; "
        r"the largest frame is that of fill, 3,00\d",
        tests["deep"]["faults"][0],
    )

    project(programs, core={"memory": {"flash": FLASH, "ram": RAM | {"reserve": {"stack": 4096}}}})
    tests = run().tests
    assert tests["deep"]["faults"] == []
    assert "the `reserve` of region ram has 4,096" in tests["deeper"]["faults"][0]

    project(programs, core={"memory": {"flash": FLASH, "ram": RAM | {"reserve": {"stack": 1024}}}})
    assert "the `reserve` of region ram has 1,024" in run().tests["fits"]["faults"][0]


@pytest.mark.parametrize("board", ["arm", "riscv", "xtensa"])
def test_a_variable_length_array_counts(project, run, board):
    project({f"of_{n}": f"cases.c -DCASE=variable_array -DSIZE={n}" for n in (800, 4000)}, board)
    tests = run().tests
    assert 800 < tests["of_800"]["profile"]["stack"] < 1000
    assert 4000 < tests["of_4000"]["profile"]["stack"] < 4200


def test_such_an_array_is_told_from_the_heap(project, run):
    project({f"of_{n}": f"cases.c -DCASE=beside_a_heap -DSIZE={n}" for n in (800, 4000)})
    tests = run().tests
    assert 800 < tests["of_800"]["profile"]["stack"] < 1000
    assert tests["of_4000"]["faults"][0].startswith("its stack reached 4,0")


def test_a_hang_is_located_and_a_second_stack_gives_no_peak(project, run, line_of):
    project({"hang": "cases.c -DCASE=hang -DSIZE=1", "tasks": "tasks.c"})
    result = run()
    assert f"was stopped in hang (cases.c:{line_of('hang')})" in result.tests["hang"]["faults"]
    assert "No comparable figures for hang: it does not end by itself." in result.stdout
    assert result.tests["tasks"]["faults"] == []
    assert result.tests["tasks"]["profile"]["stack"] is None
    assert "No peak stack for tasks: it may have several stacks, since main" in result.stdout


@pytest.mark.parametrize(("name", "exit_code"), [("stack", 1), ("stacks", 0)])
def test_a_reserve_that_cannot_be_checked_fails(project, run, name, exit_code):
    memory = {"flash": FLASH, "ram": RAM | {"reserve": {name: 4096}}}
    project({"tasks": "tasks.c"}, core={"memory": memory})
    result = run()
    assert result.returncode == exit_code
    fault = "the `reserve` for its stack cannot be checked: it may have several stacks"
    assert (fault in result.log) == bool(exit_code)


def test_a_reserve_fails_where_there_is_no_profile_at_all(project, run):
    memory = {"flash": FLASH, "ram": RAM | {"reserve": {"stack": 4096}}}
    simulator = {"command": ["echo", "the end", "{program}"]}
    project({"counted": COUNTED}, core={"memory": memory, "simulator": simulator})
    (fault,) = run().tests["counted"]["faults"]
    assert "cannot be checked: its command starts no `qemu-system-*`" in fault


def test_a_loop_that_waits_is_not_comparable(project, run, tmp_path):
    project({"waits": "waits.c", "counted": COUNTED}, compare={"cycles": 0, "stack": 0})
    commit_all(tmp_path)
    source = tmp_path / "waits.c"
    source.write_text(source.read_text().replace("the end", "the end!"))
    result = run("--against", "HEAD")
    assert result.returncode == 1
    for limit in "cycles", "stack":
        assert f"`compare.{limit}` cannot be checked for waits: its count differs" in result.log

    project({"waits": "waits.c", "counted": COUNTED}, compare=True)
    result = run("--against", "HEAD")
    assert result.returncode == 0, result.log
    assert "the profile of waits in test-core (its count differs from run to run" in result.stdout


def test_a_limit_that_cannot_be_checked_fails(project, run, tmp_path):
    wrapper = tmp_path / "simulate"
    wrapper.write_text("#!/bin/sh\necho the end\n")
    wrapper.chmod(0o755)
    core = {"simulator": {"command": ["./simulate", "{program}"]}}
    project({"counted": COUNTED}, core=core, compare={"stack": 64})
    commit_all(tmp_path)
    result = run()
    assert result.returncode == 0, result.log
    assert "No profile of counted: its command starts no `qemu-system-*`." in result.stdout
    result = run("--against", "HEAD")
    assert result.returncode == 1
    assert "`compare.stack` cannot be checked for counted: its command starts no" in result.log


def test_without_debug_information_there_are_functions_and_a_stack(project, run, tmp_path):
    project({"array": f"{array(400)} -g0"})
    result = run()
    assert 400 < result.tests["array"]["profile"]["stack"] < 600
    assert "No line coverage: no program has the project's lines; compile with `-g`" in result.log
    assert not list(tmp_path.glob("gen-ci-out/reports/**/coverage.info"))
