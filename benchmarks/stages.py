"""`gen-ci run`: its own cost in a stage, many short QEMU tests, and large logs."""

import json
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from timing import GEN_CI, REPOSITORY, Command, Row, race

from gen_ci.system.process import PROCESSORS

CTEST = Path(GEN_CI).with_name("ctest")
PROGRAM = "cmake-out/echo"
QEMU = (
    "qemu-system-xtensa -M sim -cpu lx106 -nic none -display none -monitor none -serial none "
    "-semihosting-config enable=on,arg={program},arg={args} -kernel {program}"
)
BOARD = "$ENV{GEN_CI_RUNNER}/boards/qemu-xtensa/toolchain.cmake"
LOG_LINE = "I executorch:method.cpp:1500] an ordinary line of a talkative program's log, 0x1234"


def rows(scratch: Path, runs: int = 5) -> Iterator[Row]:
    shutil.copytree(REPOSITORY / "tests/run/programs", scratch, dirs_exist_ok=True)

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

    # Both run the same program on the same QEMU, and both look for a line in its output.
    shutil.copy(
        next(scratch.glob("gen-ci-out/jobs/build-lx106/*/gen-ci-out/build/*/echo")), scratch
    )
    for count, rounds in (200, runs), (2000, 1):
        folder = scratch / f"tests-{count}"
        folder.mkdir()
        script = []
        for number in range(count):
            (folder / f"t{number}").symlink_to("../echo")
            simulate = QEMU.format(program=f"t{number}", args="done")
            script.append(f"add_test(t{number} {simulate})")
            script.append(
                f"set_tests_properties(t{number} PROPERTIES PASS_REGULAR_EXPRESSION done)"
            )
        (folder / "CTestTestfile.cmake").write_text("\n".join(script))
        test = {"each": f"{folder.name}/t*", "args": "done", "expect": {"contains": "done"}}
        command = stage("test", {"cores": "all", "tests": {"unit": test}})
        ctest = Command([CTEST, "-j", PROCESSORS, "--output-junit", "junit.xml"], folder)
        ours, peer = race(command, ctest, runs=rounds, warm_up=rounds > 1)
        yield Row(f"run: {count:,} QEMU tests", ours, "ctest -j", peer)

    for count in 10_000, 100_000:
        talk = f"echo 1..{count}; seq -f 'ok %.0f - a case' {count}"
        test = {"program": _script(scratch, talk), "expect": {"tap": count}}
        (ours,) = race(stage("cases", {"tests": {"t": test}}), runs=3, warm_up=False)
        yield Row(f"run: a test with {count:,} cases", ours)

    for megabytes in 100, 1000:
        talk = f"head -c {megabytes}000000 <(yes {shlex.quote(LOG_LINE)}); echo; echo '[0] 2.0'"
        expect = {"values": {"equal": 2}, "excludes": "FAULT"}
        test = {"program": _script(scratch, talk), "expect": expect}
        (ours,) = race(stage("log", {"tests": {"t": test}}), runs=3, warm_up=False)
        yield Row(f"run: a test that prints {megabytes:,} MB", ours)


def _script(scratch: Path, text: str) -> str:
    (scratch / "talk").write_text(f"#!/bin/bash\n{text}\n")
    (scratch / "talk").chmod(0o755)
    return "talk"
