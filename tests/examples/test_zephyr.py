"""The Zephyr matrix, unedited: real west on a local manifest, and QEMU in place of the FVP."""

import shutil
import subprocess
from pathlib import Path

import pytest

from rig.git import commit_all

STAND_INS = Path(__file__).with_name("fake_zephyr")
SAMPLE = "zephyr/samples/hello-executorch"
FVP = "examples/arm/arm-scratch/FVP-corstone300/models/Linux64_GCC-9.3"
EXPORTER = "import pathlib, sys; pathlib.Path(sys.argv[-1].removeprefix('--output=')).touch()"


@pytest.fixture
def variables(example, need, tmp_path, tmp_path_factory):
    """Lays out a checkout, and gives variables with which git finds Zephyr on this machine."""
    example("zephyr")
    shutil.copytree(STAND_INS / "sample", tmp_path / SAMPLE)
    for name, text in {
        "zephyr/module.yml": "name: executorch",
        "install_executorch.sh": "#!/bin/sh",
        "examples/arm/setup.sh": "#!/bin/sh",
        "backends/arm/scripts/aot_arm_compiler.py": EXPORTER,
        f"{FVP}/FVP_Corstone_SSE-300_Ethos-U55": (STAND_INS / "fvp").read_text(),
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o755)

    upstream = tmp_path_factory.mktemp("upstream")
    commit_all(shutil.copytree(STAND_INS, upstream / "zephyr"))
    subprocess.run(["git", "tag", "v4.4.0"], cwd=upstream / "zephyr", check=True)
    return {
        "GIT_CONFIG_COUNT": 1,
        "GIT_CONFIG_KEY_0": f"url.{upstream.as_uri()}.insteadOf",
        "GIT_CONFIG_VALUE_0": "https://github.com/zephyrproject-rtos",
    }


def test_reads_the_uart_and_stops_a_simulator_that_never_exits(variables, run, edit, folder_of):
    folder = folder_of("hello-executorch-cortex-m55")
    result = run(env=variables)
    assert result.returncode == 0, result.log
    assert (folder / "gen-ci-out/west/modules/hal/cmsis/west.yml").exists()
    assert not Path("/proc", (folder / "simulator.pid").read_text().strip()).exists()

    edit(f"{SAMPLE}/main.c", "i, x + x", "i, x + x + (i == 4) * 10")
    result = run(env=variables)  # again in the same west workspace
    assert (result.returncode, "add failed" in result.log) == (1, True), result.log
    assert "12.0" in result.log
