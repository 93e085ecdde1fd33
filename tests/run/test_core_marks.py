"""What one core says about the tests that it shares with others."""

MATRIX = """
    cores:
      old:
        simulator: &directly {command: ["{program}"]}
        broken: {unit: {rounding: it truncates}}
        note: Only a model ran.
      new: {simulator: *directly}
    stages:
      test:
        cores: all
        tests:
          unit: {program: unit.sh, expect: {tap: 1}}
"""


def test_a_cores_marks_and_note_hold_for_that_core_alone(run, write, tmp_path):
    write("unit.sh", "#!/bin/sh\nprintf '1..2\\nok 1 - sum\\nnot ok 2 - rounding\\n'")
    assert run(MATRIX, "--core", "old").returncode == 0
    assert run(MATRIX, "--core", "new").returncode == 1
    reports = tmp_path / "gen-ci-out/reports"
    assert "Only a model ran." in (reports / "test-old/summary.md").read_text()
    assert "Only a model ran." not in (reports / "test-new/summary.md").read_text()


def test_marks_for_a_test_that_does_not_exist_are_refused(run):
    result = run(MATRIX.replace("broken: {unit:", "broken: {units:"))
    assert result.returncode == 2
    assert "cores.old.broken.units: unknown test 'units'" in result.stderr
