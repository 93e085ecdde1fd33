"""examples/pipeline on a laptop with no licence."""

import re

from rig import INSTALLED

FAMILY = "backends/dsp/lx106"


def test_runs_the_open_jobs_and_says_why_it_skips_the_others(example, run, need):
    need(INSTALLED / "executorch")  # the wheel is beside it
    example("pipeline")
    result = run()
    passed = "cpu-build", "cpu-test", "xtensa-build-lx106", "iss-test-lx106"
    skipped = "xtensa-build-lx106-vendor", "iss-test-lx106-vendor"
    expected = dict.fromkeys(passed, "passed") | dict.fromkeys(skipped, "skipped")
    assert (result.returncode, result.jobs) == (0, expected), result.log
    assert "needs STORE_BUCKET" in result.stdout


def test_a_wrong_kernel_fails_on_the_simulator(example, run, edit):
    example("pipeline")
    edit(f"{FAMILY}/kernels/kernels.cpp", "sum += ", "sum -= ")
    assert run("xtensa-build", "--core=lx106").returncode == 0
    result = run("iss-test", "--core=lx106")
    assert result.returncode == 1
    assert re.search("(?m)^add +passed", result.stdout)
    assert "depthwise-conv1d failed" in result.log


def test_the_audit_foresees_a_link_break(example, run, edit, gen_ci):
    example("pipeline")
    assert gen_ci("audit").returncode == 0

    edit(f"{FAMILY}/operators/CMakeLists.txt", " op_depthwise_conv1d.cpp", "")
    audit = gen_ci("audit")
    assert (audit.returncode, "op_depthwise_conv1d.cpp" in audit.stdout) == (1, True)
    built = run("xtensa-build", "--core=lx106")
    assert built.returncode == 1
    assert "undefined reference to `impl::lx106::native::depthwise_conv1d_out" in built.log
