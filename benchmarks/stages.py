"""`gen-ci run`: its own cost in a stage, many short QEMU tests, and large logs."""

import json
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from timing import GEN_CI, REPOSITORY, Command, Row, race

PROGRAM = "cmake-out/echo"
QEMU = (
    "qemu-system-xtensa -M sim -cpu lx106 -nic none -display none -monitor none -serial none "
    "-semihosting-config enable=on,arg={program},arg={args} -kernel {program}"
)
BOARD = "$ENV{GEN_CI_RUNNER}/boards/qemu-xtensa/toolchain.cmake"
LOG_LINE = "I executorch:method.cpp:1500] an ordinary line of a talkative program's log, 0x1234"


def rows(scratch: Path, runs: int = 5) -> Iterator[Row]:
    shutil.copytree(REPOSITORY / "tests/running/programs", scratch, dirs_exist_ok=True)

    def stage(name: str, settings: dict, **others: dict) -> Command:
        cores = {"lx106": {"simulator": {"command": QEMU.split()}}}
        stages = {**others, name: settings}
        matrix = {"name": name, "tool": "./gen-ci", "cores": cores, "stages": stages}
        (scratch / f"{name}.yaml").write_text(json.dumps(matrix, indent=1))
        return Command([GEN_CI, "-f", f"{name}.yaml", "run", name], scratch)

    (ours,) = race(stage("nothing", {"run": "true"}))
    yield Row("run: a stage that does nothing", ours)

    build = {"cores": "all", "cmake": {"toolchain_file": BOARD}, "artifacts": PROGRAM}
    command = stage("build", build)
    subprocess.run(command.words, cwd=scratch, check=True, capture_output=True)
    (ours,) = race(command)
    yield Row("run: a CMake stage that is up to date", ours)

    for count, rounds in (200, runs), (2000, 1):
        tests = {
            f"t{n}": {"program": PROGRAM, "args": f"[0] {n}", "expect": {"values": {"equal": n}}}
            for n in range(count)
        }
        command = stage("test", {"needs": "build", "tests": tests}, build=build)
        simulate = QEMU.format(program=PROGRAM, args='"[0] $n"')
        loop = f'for ((n = 0; n < {count}; n++)); do [[ $({simulate} 2>&1) == "[0] $n" ]]; done'
        ours, peer = race(command, Command(loop, scratch), runs=rounds, warm_up=False)
        yield Row(f"run: {count:,} QEMU tests", ours, "a serial shell loop", peer)

    for megabytes in 100, 1000:
        talk = f"head -c {megabytes}000000 <(yes {shlex.quote(LOG_LINE)}); echo; echo '[0] 2.0'"
        (scratch / "talk").write_text(f"#!/bin/bash\n{talk}\n")
        (scratch / "talk").chmod(0o755)
        test = {"program": "talk", "expect": {"values": {"equal": 2}, "excludes": "FAULT"}}
        (ours,) = race(stage("log", {"tests": {"t": test}}), runs=3, warm_up=False)
        yield Row(f"run: a test that prints {megabytes:,} MB", ours)
