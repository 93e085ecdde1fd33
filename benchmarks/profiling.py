"""A job's tests with `profile`, beside the same tests without it."""

import subprocess
from collections.abc import Iterator
from pathlib import Path

from timing import GEN_CI, Command, Row, race

# In a short loop with no output, QEMU is at its fastest, so the plugin's cost shows most.
PROGRAM = """
#include <stdio.h>
short a[256], b[256];
int main(void) {
  for (int round = 0; round < ROUNDS * 256; round++) {
    int sum = 0;
    for (int n = 0; n < 256; n++) sum += a[n] * b[(round + n) & 255];
    a[round & 255] = b[round & 127] = sum;
  }
  puts("done");
}
"""
COMPILE = (
    "arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb -O2 -g --specs=picolibc.specs --oslib=semihost "
    "--crt0=semihost -Wl,--defsym=__flash=0,--defsym=__ram=0x20000000 main.c -o main"
)
MATRIX = """
name: Profile
tool: ./gen-ci
cores:
  m4:
    simulator:
      command: [qemu-system-arm, -M, mps2-an386, -nic, none, -display, none,
                -semihosting-config, enable=on, -kernel, "{program}", -append, "{args}"]
stages:
  test:
    cores: all
    profile: PROFILE
    tests: {loop: {each: inputs/*, program: main, args: ["{each}"], expect: {contains: done}}}
"""


def rows(scratch: Path) -> Iterator[Row]:
    for name, tests, rounds in ("50 short tests", 50, 2), ("one tight loop", 1, 6000):
        (root := scratch / str(tests)).mkdir()
        (root / "inputs").mkdir()
        for number in range(tests):
            (root / f"inputs/{number}").touch()
        (root / "main.c").write_text(PROGRAM)
        subprocess.run([*COMPILE.split(), f"-DROUNDS={rounds}"], cwd=root, check=True)
        for switch in ("true", "false"):
            (root / f"{switch}.yaml").write_text(MATRIX.replace("PROFILE", switch))
        runs = (Command([GEN_CI, "run", "-f", f"{each}.yaml"], root) for each in ("true", "false"))
        ours, peer = race(*runs, runs=3)
        yield Row(f"profile: {name}", ours, "a run without it", peer)
