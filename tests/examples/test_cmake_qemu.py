import re

from rig.git import commit_all


def test_passes_and_then_catches_a_wrong_polynomial(example, run, edit):
    example("cmake-qemu")
    result = run()
    assert result.jobs == {"build-lx106": "passed", "test-lx106": "passed"}, result.log
    assert result.returncode == 0

    edit("main.c", "0xedb88320", "0xedb88321")
    result = run()
    assert result.jobs == {"build-lx106": "passed", "test-lx106": "failed"}, result.log
    assert (result.returncode, "self-test failed" in result.log) == (1, True)


def test_says_no_change_and_then_names_a_slower_function(example, run, edit, tmp_path):
    example("cmake-qemu")
    edit("main.c", "self-test failed", 'failed in " __FILE__ " at " __TIME__ "')
    commit_all(tmp_path)
    edit("main.c", "static uint32_t", "// Bit by bit.\nstatic uint32_t")
    result = run("--against", "HEAD")
    assert result.returncode == 0, result.log
    assert "no change in the size of 1 image or the instructions of 1 test or" in result.stdout
    base_log = (tmp_path / "gen-ci-out/reports/build-lx106/base.log").read_text()
    assert "Detecting C compiler" in base_log  # it is a clean job of its own

    edit("main.c", "int bit = 0", "volatile int bit = 0")
    edit("matrix.yaml", "compare: true # shows how", "compare: {cycles: 1%} # shows how")
    result = run("--against", "HEAD")
    assert result.jobs == {"build-lx106": "passed", "test-lx106": "failed"}, result.log
    assert re.search(r"self-test .* instructions .* limit of 1%; \+\d+ in main", result.stdout)
