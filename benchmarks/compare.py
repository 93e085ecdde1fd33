"""`gen-ci run --against` after a change to one file, beside the same run without it."""

import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from timing import GEN_CI, REPOSITORY, Command, Row, race

from rig.git import commit_all

FUNCTIONS_IN_A_FILE = 40
FUNCTION = """
int kernel_{file}_{n}(const short* a, const short* b, int length) {{
  int sum = {n};
  for (int i = 0; i < length; i++) sum += a[i] * b[length - i - 1] >> (i & {n});
  return sum;
}}
"""


def rows(scratch: Path, file_counts: tuple[int, ...] = (20, 200), runs: int = 3) -> Iterator[Row]:
    for files in file_counts:
        yield from _runs(_project(scratch / str(files), files), files, runs if files < 100 else 1)
    yield _two_images(scratch)


def _project(root: Path, files: int) -> Path:
    """The cmake-qemu example, with more sources."""
    built = shutil.ignore_patterns("gen-ci-out", "cmake-out")
    shutil.copytree(REPOSITORY / "examples/cmake-qemu", root, ignore=built)
    for file in range(files):
        functions = (FUNCTION.format(file=file, n=n) for n in range(FUNCTIONS_IN_A_FILE))
        (root / f"k{file}.c").write_text("".join(functions))
    with (root / "CMakeLists.txt").open("a") as stream:
        stream.writelines(f"target_sources(firmware PRIVATE k{n}.c)\n" for n in range(files))
    commit_all(root)
    return root


def _runs(root: Path, files: int, runs: int) -> Iterator[Row]:
    ccache = root.with_suffix(".ccache")

    def edit() -> None:
        """Each time anew, so that no cache has seen the change."""
        text = (root / "k0.c").read_text()
        (root / "k0.c").write_text(f"{text}int added_{len(text)};\n")

    def afresh() -> None:
        edit()
        for folder in root / "gen-ci-out", ccache:
            shutil.rmtree(folder, ignore_errors=True)

    for state, prepare in ("from nothing", afresh), ("built before", edit):
        plain = Command([GEN_CI, "run"], root, {"CCACHE_DIR": str(ccache)}, prepare)
        against = plain._replace(words=[*plain.words, "--against", "HEAD"])
        ours, peer = race(against, plain, runs=runs, warm_up=False)
        yield Row(f"run --against: 1 of {files} files, {state}", ours, "a run without it", peer)


def _two_images(scratch: Path, symbols: int = 100_000) -> Row:
    for size, name in enumerate(("old", "new"), 1):
        source = (f".comm _ZN3dsp7t{n:06}E, {size if n % 100 else 8}\n" for n in range(symbols))
        (scratch / f"{name}.s").write_text("".join(source))
        link = f"as {name}.s -o {name}.o && ld -e0 {name}.o -o {name}"
        subprocess.run(link, shell=True, cwd=scratch, check=True)
    listings = "diff <(nm -C --size-sort old) <(nm -C --size-sort new) || test $? = 1"
    ours, peer = race(Command([GEN_CI, "size", "old", "new"], scratch), Command(listings, scratch))
    return Row(f"size: two images of {symbols:,} symbols", ours, "nm and diff", peer)
