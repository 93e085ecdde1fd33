"""Each reader gives a result or a clear error for damaged input, in bounded time and memory."""

import multiprocessing
import os
import random
import resource
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest

from gen_ci.errors import InputError
from gen_ci.executorch.kernel_list import read_kernel_list
from gen_ci.executorch.model import read_model
from gen_ci.image.memory import measure
from gen_ci.matrix.cores import Region
from rig import REPOSITORY

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "1"))  # more for a longer run by hand
MAX_CPU_SECONDS = 60 * ROUNDS
MAX_EXTRA_BYTES = 1 << 30

NUMBERS = [b"\0\0\0\0", b"\1\0\0\0", b"\xff\xff\xff\xff", b"\xff\xff\xff\x7f", b"\0\0\0\x80"]
SYNTAX = b"""( ) { } [ ] " ' ; : , - # ## \\ \\\n \n /* :: ${ $< > &a *a \0 \xff \x1e \x1f""".split(
    b" "
)

KERNEL_LIST = b"""
- op: add.out
  kernels:
    - arg_meta: null
      kernel_name: impl::dsp::add_out
- func: dsp::fir.out(Tensor x, *, Tensor(a!) out) -> Tensor(a!)
  dispatch: {CPU: impl::dsp::fir_out}
"""
CMAKE = b"""
include(more.cmake OPTIONAL)
file(GLOB found "*.cpp")
set(sources ${found} "${CMAKE_CURRENT_SOURCE_DIR}/op_add.cpp" $<$<BOOL:ON>:op_add.cpp>)
add_library(ops ${sources})
target_include_directories(ops PRIVATE .)
target_compile_definitions(ops PRIVATE A=1)
add_subdirectory(../third-party/nnlib)
"""
CPP = b"""
#include "op_add.h"
#define KERNEL(name, ...) int& name##_out(__VA_ARGS__) { return f(#name, '}'); }
namespace impl::dsp { namespace native {
#if 0
#elif defined(FAST)
KERNEL(add, int& x, const char* = R"x(")x")
#endif
}}
"""


def damage(content, chance, inserts):
    content = bytearray(content)
    for _ in range(chance.choice([1, 1, 2, 8])):
        # An ELF file's tables are at its two ends.
        at = chance.choice([chance.randrange(200), -chance.randrange(900), chance.getrandbits(20)])
        at %= len(content)
        insert = chance.choice([*inserts, chance.randbytes(1)])
        if inserts is NUMBERS:
            content[at : at + len(insert)] = insert
        else:
            content[at : at + chance.choice([0, 0, 1, 9])] = insert * chance.choice([1, 1, 1, 3000])
    return bytes(content)


def _outcomes(read, path, content, inserts, count):
    size = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (size + MAX_EXTRA_BYTES,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (MAX_CPU_SECONDS,) * 2)
    outcomes = Counter()
    for seed in range(count * ROUNDS):
        path.write_bytes(damage(content, random.Random(seed), inserts))
        try:
            outcomes["refused" if read(path) else "read"] += 1
        except InputError as error:
            outcomes["refused" if path.name in str(error) else f"unclear: {error}"] += 1
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise
    return outcomes


def fuzz(read, path, content, inserts, count):
    """`read` returns the errors that it finds, or raises one."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        outcomes = pool.submit(_outcomes, read, path, content, inserts, count).result()
    return set(outcomes)


def _model(path):
    read_model(path)


def _image(path):
    measure(path, {"ram": Region(origin="0x3ffe0000", size="1000")})  # over, so symbols are read


def _kernel_list(path):
    return read_kernel_list(path).findings


class _Audit:
    def __init__(self, tree):
        self.tree = tree

    def __call__(self, _):
        return [finding for finding in self.tree.findings() if finding.severity == "error"]


@pytest.mark.parametrize("name", ["add", "linear_relu"])
def test_models(name, tmp_path):
    content = (REPOSITORY / f"tests/models/{name}.pte").read_bytes()
    assert fuzz(_model, tmp_path / "a.pte", content, NUMBERS, 1000) == {"read", "refused"}


def test_images(xtensa_image, tmp_path):
    content = xtensa_image[0].read_bytes()
    assert fuzz(_image, tmp_path / "a.elf", content, NUMBERS, 400) == {"read", "refused"}


def test_kernel_lists(tmp_path):
    assert fuzz(_kernel_list, tmp_path / "a.yaml", KERNEL_LIST, SYNTAX, 1000) == {"read", "refused"}


@pytest.mark.parametrize(("file", "content"), [("CMakeLists.txt", CMAKE), ("op_add.cpp", CPP)])
def test_trees(tree, file, content):
    path = tree.root / "backend/dsp/operators" / file
    assert fuzz(_Audit(tree), path, content, SYNTAX, 60) == {"read", "refused"}
