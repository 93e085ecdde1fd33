import json
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest

from rig import INSTALLED

PROGRAMS = Path(__file__).with_name("programs")
PICOLIBC = "--specs=picolibc.specs --oslib=semihost --crt0=semihost"
XTENSA_BOARD = "$GEN_CI_RUNNER/boards/qemu-xtensa"


class Board(NamedTuple):
    compiler: str
    libraries: str
    simulator: str


BOARDS = {
    "arm": Board(
        f"arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb {PICOLIBC} -DILLEGAL='\"udf 0\"'",
        "-Wl,--defsym=__flash=0,--defsym=__ram=0x20000000,--defsym=__ram_size=32K",
        "qemu-system-arm -M mps2-an386 -nic none",
    ),
    "riscv": Board(
        f"riscv64-unknown-elf-gcc -march=rv32imac -mabi=ilp32 {PICOLIBC} -DILLEGAL='\"unimp\"'",
        "-Wl,--defsym=__flash=0x80000000,--defsym=__ram=0x80200000,--defsym=__ram_size=32K",
        "qemu-system-riscv32 -M virt -bios none",
    ),
    "xtensa": Board(
        "xtensa-lx106-elf-gcc -mlongcalls -DILLEGAL='\"ill\"'",
        f"-nostdlib -T {XTENSA_BOARD}/memory.ld board.a -lc board.a -lgcc",
        "qemu-system-xtensa -M sim -cpu lx106 -nodefaults",
    ),
}
BUILD_XTENSA_BOARD = f"""
xtensa-lx106-elf-gcc -mlongcalls -Os -c {XTENSA_BOARD}/{{start.c,syscalls.c,vectors.S}}
xtensa-lx106-elf-ar rcs board.a start.o syscalls.o vectors.o
"""


@pytest.fixture
def project(tmp_path, need, write_matrix):
    """project(programs, board, ...) writes a matrix. `programs` maps names to gcc's words."""
    shutil.copytree(PROGRAMS, tmp_path, dirs_exist_ok=True)

    def write(programs, board="arm", *, qemu=None, options="", core=None, timeout=20, **stage):
        compiler, libraries, simulator = BOARDS[board]
        program, *arguments = simulator.split()
        need(compiler.split()[0])
        command = [
            str(need(INSTALLED / qemu / program if qemu else program)),
            *arguments,
            *f"{options} -display none -semihosting-config enable=on -kernel {{program}}".split(),
        ]
        scripts = [BUILD_XTENSA_BOARD] if board == "xtensa" else []
        for name, sources in programs.items():
            scripts.append(f"{compiler} -Os -g {sources} -o {name}.elf {libraries}")
        test = {"timeout": timeout, "expect": {"contains": "the end"}}
        tests = {name: {"program": f"{name}.elf", **test} for name in programs}
        if "hang" in tests:
            tests["hang"]["timeout"] = 3
        matrix = {
            "cores": {"core": {"simulator": {"command": command}} | (core or {})},
            "stages": {
                "test": {"cores": "all", "run": scripts, "tests": tests, "profile": True} | stage
            },
        }
        write_matrix("\n".join(f"{key}: {json.dumps(value)}" for key, value in matrix.items()))

    return write


@pytest.fixture
def run(gen_ci, tmp_path):
    """run(*arguments) is `gen-ci run`. Its result has the `log`, and the job's `tests` by name."""

    def call(*arguments, env=None):
        result = gen_ci("run", *arguments, env=env)
        result.log = result.stdout + result.stderr
        assert "Traceback" not in result.log
        assert "gen-ci has a fault" not in result.log
        for file in tmp_path.glob("gen-ci-out/reports/test-core/result.json"):
            result.tests = {test["name"]: test for test in json.loads(file.read_text())["tests"]}
        return result

    return call


@pytest.fixture
def line_of(tmp_path):
    """line_of(mark) is the number of the line of cases.c that ends with that comment."""

    def find(mark):
        lines = (tmp_path / "cases.c").read_text().splitlines()
        return next(n for n, line in enumerate(lines, 1) if line.endswith(f"// {mark}"))

    return find
