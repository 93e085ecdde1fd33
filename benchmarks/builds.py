"""Builds and jobs: a warm cache, jobs side by side, and the loop of edit, build and test."""

import json
import shutil
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path

from timing import GEN_CI, REPOSITORY, Command, Row, race

from rig.git import commit_all

BOARD = REPOSITORY / "runner/boards/qemu-xtensa/toolchain.cmake"
BIN = Path(GEN_CI).parent  # the peer gets the same CMake and Ninja
QEMU = "qemu-system-xtensa -M sim -cpu lx106 -nodefaults -display none -semihosting"
CONFIGURE = f"{BIN}/cmake -G Ninja -B build --toolchain {BOARD} -DCMAKE_BUILD_TYPE=MinSizeRel"

# Like a kernel that switches over dtypes, it is short to read and takes the compiler a while.
KERNEL = """
template <typename T, int N> static int step(const T* a, int length) {{
  int sum = N;
  for (int i = 0; i < length; i++) sum += a[i] * a[length - i - 1] >> (i & N);
  if constexpr (N > 0) sum += step<T, N - 1>(a, length - 1);
  return sum;
}}
int kernel_{n}(const void* a, int length) {{
  return step<char, 40>((const char*)a, length) + step<short, 40>((const short*)a, length) + {n};
}}
"""


def rows(scratch: Path) -> Iterator[Row]:
    for kernels in (30, 300):
        yield _fresh_job(_project(scratch / f"fresh-{kernels}", kernels, other_files=0), kernels)
    for jobs in (8, 80):
        yield _side_by_side(scratch / f"jobs-{jobs}", jobs)
    for files in (9_300, 93_000):
        root = _project(scratch / f"loop-{files}", 30, files)
        yield from _edit_loop(root, files)
        yield from _clean_folder(root, files)


def _project(root: Path, kernels: int, other_files: int) -> Path:
    """The cmake-qemu example, with kernels, and files of 14 kB as ExecuTorch has on average."""
    built = shutil.ignore_patterns("gen-ci-out", "cmake-out")
    shutil.copytree(REPOSITORY / "examples/cmake-qemu", root, ignore=built)
    (root / ".gitignore").write_text("/build/\n")
    lists = (root / "CMakeLists.txt").read_text()
    with (root / "CMakeLists.txt").open("w") as stream:
        stream.write(lists.replace("add_executable", "enable_language(CXX)\nadd_executable"))
        for n in range(kernels):
            (root / f"k{n}.cpp").write_text(KERNEL.format(n=n))
            stream.write(f"target_sources(firmware PRIVATE k{n}.cpp)\n")
    for n in range(other_files):
        (folder := root / f"other/{n // 500}/{n // 7}").mkdir(parents=True, exist_ok=True)
        (folder / f"{n}.py").write_text(f"# file {n:06}\n" * 1000)
    commit_all(root)
    return root


def _edit(root: Path) -> None:
    """Each time anew, so that no cache has seen the change."""
    text = (root / "k0.cpp").read_text()
    (root / "k0.cpp").write_text(f"{text}int added_{len(text)};\n")


def _fresh_job(root: Path, kernels: int) -> Row:
    def new_machine() -> None:
        """All that is left is the folder that the workflow's cache step restores."""
        _edit(root)
        for folder in ("build", "gen-ci-out/build"):
            shutil.rmtree(root / folder, ignore_errors=True)

    in_job = {"GITHUB_ACTIONS": "true", "RUNNER_TEMP": str(root.with_suffix(".temp"))}
    ours = Command([GEN_CI, "run", "build"], root, in_job, new_machine)
    cold = Command(f"{CONFIGURE} && {BIN}/cmake --build build", root, prepare=new_machine)
    race(ours, runs=1, warm_up=False)
    ours_time, peer = race(ours, cold, runs=3 if kernels < 100 else 1, warm_up=False)
    return Row(f"a fresh job after 1 of {kernels} kernels changed", ours_time, "a cold build", peer)


def _side_by_side(root: Path, jobs: int) -> Row:
    root.mkdir()
    work = f"awk 'BEGIN {{ while (i < {400_000_000 // jobs}) i++ }}'"
    stages = {f"job{n}": {"run": work} for n in range(jobs)}
    (root / "matrix.yaml").write_text(json.dumps({"name": "x", "tool": ".", "stages": stages}))
    commit_all(root)
    ours, peer = race(
        Command([GEN_CI, "run"], root), Command([GEN_CI, "run", "-j1"], root), runs=1, warm_up=False
    )
    return Row(f"run: {jobs} one-process jobs", ours, "-j1", peer)


def _edit_loop(root: Path, files: int) -> Iterator[Row]:
    ours = Command(
        [GEN_CI, "run", "--incremental"], root, {"CCACHE_DISABLE": "1"}, lambda: _edit(root)
    )
    subprocess.run(CONFIGURE, shell=True, cwd=root, check=True, stdout=subprocess.DEVNULL)
    by_hand = ours._replace(words=f"{BIN}/cmake --build build && {QEMU} -kernel build/firmware")
    ours_time, peer = race(ours, by_hand, runs=5)
    yield Row(f"edit, build, test: {files:,} files", ours_time, "cmake --build, QEMU", peer)


def _clean_folder(root: Path, files: int) -> Iterator[Row]:
    """After an edit, for a job that ignores most of the tree, as those of ExecuTorch's cores do."""
    stages = {"s": {"run": "true", "ignore": ["/other/*", "!/other/0/", "*.md"]}}
    (root / "folder.yaml").write_text(json.dumps({"name": "x", "tool": ".", "stages": stages}))
    result = root / "gen-ci-out/reports/s/result.json"
    folder_seconds = []

    def between_runs() -> None:
        if result.exists():
            folder_seconds.append(json.loads(result.read_text())["times"]["folder"])
        shutil.rmtree(root.with_suffix(".worktree"), ignore_errors=True)

    ours = Command([GEN_CI, "-f", "folder.yaml", "run"], root, prepare=lambda: _edit(root))
    add = ["git", "worktree", "add", "--force", "--detach", root.with_suffix(".worktree")]
    whole, peer = race(ours, Command(add, root, prepare=between_runs), runs=5)
    folder = whole._replace(seconds=statistics.median(folder_seconds[1:]))  # after the first
    yield Row(f"a clean job's folder, {files:,} files", folder, "git worktree add", peer)
    yield Row(f"a whole job that does nothing, {files:,} files", whole, "git worktree add", peer)
