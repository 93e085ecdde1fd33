"""Packing and restoring a licensed job's artifacts, guard included, beside tar."""

import os
import random
import shutil
from collections.abc import Iterator
from pathlib import Path

from timing import GEN_CI, Command, Row, race

TREES = {"20,000 files": (20_000, 2000), "200,000 files": (200_000, 2000)}  # files, mean bytes
TREES |= {"300 MB": (3, 10**8), "3 GB": (30, 10**8)}
# As in a job, each stage runs in the checkout, so the time is that of packing and restoring.
MATRIX = """\
name: Artifacts
tool: ./gen-ci
repository: Acme/fw
toolchains: {cc: {installed: {variable: KIT}, license: {secret: LICENCE}}}
cores: {dsp: {toolchain: cc}}
stages:
  build: {cores: all, run: "true", artifacts: out}
  use: {needs: build, run: "true"}
"""


def fill(folder: Path, files: int, mean: int, seed: int) -> None:
    generator = random.Random(seed)
    noise = generator.randbytes(2 * mean)
    for number in range(files):
        file = folder / f"{number // 500}" / f"{number}.o"
        if number % 500 == 0:
            file.parent.mkdir(parents=True)
        file.write_bytes(noise[: generator.randrange(2 * mean) if files > 500 else mean])


def licence(lines: int) -> str:
    signs = random.Random(0)
    return "\n".join(
        f"FEATURE f{number} vendor 1.0 permanent SIGN={signs.randbytes(16).hex()}"
        for number in range(lines)
    )


def rows(scratch: Path, runs: int = 3, trees: dict = TREES) -> Iterator[Row]:
    fill(scratch / "kit", 5000, 2000, seed=0)  # of the same sizes, so that the guard must hash
    here, there = scratch / "here", scratch / "there"
    packed = "gen-ci-out/artifacts"

    def job(folder: Path, stage: str, lines: int = 50) -> str:
        (scratch / f"licence-{lines}").write_text(licence(lines))
        return (
            f'cd {folder}; GITHUB_WORKSPACE=$PWD LICENCE="$(cat ../licence-{lines})" '
            f"{GEN_CI} run {stage} --core dsp"
        )

    def empty() -> None:
        for folder in (there, here / "gen-ci-out"):
            shutil.rmtree(folder, ignore_errors=True)
        (there / "gen-ci-out").mkdir(parents=True)
        (there / "matrix.yaml").write_text(MATRIX)
        os.sync()  # or one rival pays for writing back the other's files

    env = {"GITHUB_ACTIONS": "true", "RUNNER_TEMP": str(scratch), "KIT": str(scratch / "kit")}
    for name, (files, mean) in trees.items():
        shutil.rmtree(here, ignore_errors=True)
        fill(here / "out", files, mean, seed=1)
        (here / "matrix.yaml").write_text(MATRIX)
        both = f"{job(here, 'build')}; mv {packed} {there}/gen-ci-out; {job(there, 'use')}"
        by_hand = f"tar -cf {there}/out.tar -C {here} out; tar -xf {there}/out.tar -C {there}"
        is_large = files > 100_000 or files * mean > 10**9
        ours, tar = race(
            Command(both, scratch, env, empty),
            Command(by_hand, prepare=empty),
            runs=1 if is_large else runs,
            warm_up=not is_large,
        )
        yield Row(f"pack, guard and restore {name}", ours, "tar -c, tar -x", tar)

    long, short = race(
        *(Command(job(here, "build", lines), scratch, env, empty) for lines in (1000, 1)), runs=1
    )
    yield Row(f"pack and guard {name}, 1,000-line licence", long, "a licence of one line", short)
