"""Each reader gives a result or a clear error for damaged input, in bounded time and memory."""

import pytest

from gen_ci.executorch.kernel_list import read_kernel_list
from gen_ci.executorch.model import read_model
from rig import REPOSITORY
from rig.fuzz import NUMBERS, fuzz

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


def _model(path):
    read_model(path)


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


def test_kernel_lists(tmp_path):
    assert fuzz(_kernel_list, tmp_path / "a.yaml", KERNEL_LIST, SYNTAX, 1000) == {"read", "refused"}


@pytest.mark.parametrize(("file", "content"), [("CMakeLists.txt", CMAKE), ("op_add.cpp", CPP)])
def test_trees(tree, file, content):
    path = tree.root / "backend/dsp/operators" / file
    assert fuzz(_Audit(tree), path, content, SYNTAX, 60) == {"read", "refused"}
