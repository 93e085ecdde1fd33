def test_passes_and_then_catches_a_wrong_polynomial(example, run, edit):
    example("cmake-qemu")
    result = run()
    assert result.jobs == {"build-lx106": "passed", "test-lx106": "passed"}, result.log
    assert result.returncode == 0

    edit("main.c", "0xedb88320", "0xedb88321")
    result = run()
    assert result.jobs == {"build-lx106": "passed", "test-lx106": "failed"}, result.log
    assert (result.returncode, "self-test failed" in result.log) == (1, True)
