"""`each`, `broken`, `retries`, and running only some tests."""

import re

import pytest

from gen_ci.results.files import read_result
from gen_ci.testing import choice

GOOD = "#!/bin/sh\necho 1..1; echo ok 1 - fine"
BAD = "#!/bin/sh\necho 1..2; echo ok 1 - fine; echo not ok 2 - wrong; exit 1"
UNIT = "stages: {s: {artifacts: t, tests: {unit: {each: t/*, expect: {tap: 1}, %s}}}}"


@pytest.fixture
def results(tmp_path):
    """results() gives the last run's tests by name."""
    file = tmp_path / "gen-ci-out/reports/s/result.json"
    return lambda: {test.name: test for test in read_result(file).tests}


def test_each_finds_what_the_build_makes_and_nothing_older(run, write, results, tmp_path):
    write("good", GOOD)
    matrix = """
        stages:
          s:
            run: mkdir -p out/folder; for name in $(cat list); do cp good "out/$name"; done
            tests: {unit: {each: out/*, expect: {tap: 1}}}
    """
    write("list", "a b:c")
    assert "2 cases: 2 passed" in run(matrix).stdout
    assert list(results()) == ["unit/a", "unit/b:c"]
    assert "ok 1" in (tmp_path / "gen-ci-out/reports/s/unit/b%3Ac.log").read_text()
    write("list", "")
    result = run(matrix)
    assert result.returncode == 1
    assert "no file matches out/*" in result.stderr


def test_each_match_has_its_own_numbers_and_inputs(run, write, results):
    write("show", "#!/bin/sh\ncat ${1#--in=}")
    for name, value in {"a/x": 1, "b/x": 1, "b/y": 2}.items():
        write(f"{name}.in", f"[0] {value}\n[1] 0.5\n")
    write("x.txt", "\ufeff# from the reference\r\n1, 0.5\r\n")
    write("y.txt", "[2, 0.5]")
    matrix = """
        stages:
          s:
            tests:
              m:
                each: "*/*.in"
                program: show
                args: --in={each}
                expect: {values: {equal: "{stem}.txt"}}
    """
    assert run(matrix).returncode == 0
    before = results()
    assert list(before) == ["m/a/x.in", "m/b/x.in", "m/y.in"]
    write("show", "#!/bin/bash\ncat ${1#--in=}")
    write("b/y.in", "[0] 3\n")
    assert run(matrix).returncode == 1
    assert [name for name, t in results().items() if t.inputs != before[name].inputs] == ["m/y.in"]
    write("y.txt", "2\n0.5f")
    result = run(matrix)
    assert result.returncode == 2
    assert "y.txt:2: '0.5f' is not a number" in result.stderr


@pytest.mark.parametrize(
    ("broken", "code", "text"),
    [
        ("{bad: a known bug}", 0, r"unit/bad +broken .* a known bug"),
        ("{bad/wrong: a known bug}", 0, r"unit/bad +passed .* wrong is broken: a known bug"),
        ("{bad/fine: a known bug}", 1, "it passes, so remove its `broken` mark: a known bug"),
        ("a known bug", 1, r"unit/good +failed .* it passes, so remove"),
        ("{bda: a known bug}", 2, "did you mean 'bad'"),
    ],
)
def test_broken(run, write, broken, code, text):
    write("t/good", GOOD)
    write("t/bad", BAD)
    result = run(UNIT % f"broken: {broken}")
    assert result.returncode == code
    assert re.search(text, result.stdout + result.stderr)


def test_a_mark_does_not_excuse_a_missing_program(run):
    matrix = "stages: {s: {tests: {t: {program: gone, broken: a bug, expect: {tap: 1}}}}}"
    assert run(matrix).returncode == 1


def test_a_pass_on_a_later_try_is_flaky(run, write, results, tmp_path):
    write("t/shaky", "#!/bin/sh\necho 1..1; mkdir $MARKS/tried || echo ok")
    write("t/bad", BAD)
    assert "it passed on try 2, after: TAP planned 1" in run(UNIT % "retries: 2").stdout
    found = {name: (test.verdict, len(test.failed_tries)) for name, test in results().items()}
    assert found == {"unit/bad": ("failed", 2), "unit/shaky": ("flaky", 1)}
    reports = tmp_path / "gen-ci-out/reports/s"
    assert (reports / "unit/shaky.try-1.log").read_text() == "$ t/shaky\n1..1\n"
    assert "<flakyFailure" in (reports / "junit.xml").read_text()


def test_a_partial_run_never_passes_for_a_whole_one(run, write, results, tmp_path):
    write("t/a", GOOD)
    write("t/b", BAD)
    write("t/c", BAD)
    assert run(UNIT % "").returncode == 1
    write("t/b", GOOD)
    result = run(UNIT % "", "--test", "b")
    assert (result.returncode, list(results())) == (0, ["unit/b"])
    assert "is partial: it left out 2 of 3 tests" in result.stdout
    assert 'skipped="2"' in (tmp_path / "gen-ci-out/reports/s/junit.xml").read_text()
    assert run(UNIT % "", "--failed").returncode == 1
    assert list(results()) == ["unit/c"]
    result = run(UNIT % "", "--test", "unit/d")
    assert result.returncode == 2
    assert "unknown test 'unit/d'" in result.stderr


def test_the_side_files_of_a_program_are_no_tests(run, write, results):
    for name in ("t/a", "t/b.elf", "t/a.more"):
        write(name, GOOD)
    for name in ("t/a.map", "t/b.bin", "t/b.elf.map", "t/unbuilt.c"):
        write(name, "text")
    assert run(UNIT % "").returncode != 0
    assert sorted(results()) == ["unit/a", "unit/a.more", "unit/b.elf", "unit/unbuilt.c"]


def test_a_file_with_the_suffix_of_a_program_is_no_side_file(run, write, results):
    write("t/add.elf", GOOD)
    write("t/add.slow.elf", "")  # as a link that was cut off leaves it
    assert run(UNIT % "").returncode != 0
    assert sorted(results()) == ["unit/add.elf", "unit/add.slow.elf"]


def test_shards_hold_every_test_once():
    shards = [choice.TestFilter(shard=(n, 3)).choose("edcba", None) for n in (1, 2, 3)]
    assert shards == [["a", "d"], ["b", "e"], ["c"]]


def test_the_slowest_starts_first(run, write, marks):
    for name, seconds in {"a": 0, "b": 1.5}.items():
        write(f"t/{name}", f"#!/bin/sh\necho {name} >> $MARKS/order; sleep {seconds}; echo ok")
    for _ in range(2):
        run("""
            cores: {c: {simulator: {command: ["{program}"], seats: 1}}}
            stages: {s: {cores: c, tests: {u: {each: t/*, expect: {contains: ok}}}}}
        """)
    assert (marks / "order").read_text().split() == ["a", "b", "b", "a"]
