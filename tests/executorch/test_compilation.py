"""`audit --compile`, with the host's compiler and a library of one header."""

import pytest

from gen_ci.errors import InputError, SurroundingsError
from gen_ci.executorch.tree import ToCompile, audit
from gen_ci.pipeline.project import load

HEADER = "backend/dsp/third-party/nnlib/nnlib.h"
DISABLED = "layout: {backend: backend}\ncores: {dsp1: {family: dsp, disabled: skew}}\n"


@pytest.fixture
def compile_dsp(tree, need):
    need("c++")
    tree.cmake("""
        add_library(ops op_add.cpp calls.cpp)
        target_include_directories(ops PUBLIC ../third-party/nnlib)
        target_compile_definitions(ops PRIVATE WITH_NNLIB)
    """)
    tree.write(HEADER, "#include <xtensa/config/core-isa.h>\nint xa_nn_add(int);\n")
    calls = "#ifdef WITH_NNLIB\n#include <nnlib.h>\n#endif\nint sum = xa_nn_add(1);\n"
    tree.write("backend/dsp/operators/calls.cpp", calls)

    def call(compiler="c++", family="dsp"):
        result = audit(load(tree.root / "matrix.yaml"), ToCompile([family], compiler))
        return result, [(each.rule, each.severity) for each in result.findings]

    return call


@pytest.mark.parametrize("declaration", ["int xa_nn_sub(int);", "int xa_nn_add(int, int);"])
def test_a_library_that_disagrees_is_an_error_on_the_calls_line(tree, compile_dsp, declaration):
    tree.write(HEADER, declaration)
    [finding] = compile_dsp()[0].findings
    assert (finding.rule, finding.severity, finding.line) == ("compile", "error", 4)
    assert finding.file == "backend/dsp/operators/calls.cpp"
    assert "xa_nn_add" in finding.message


def test_a_disabled_core_gets_notes_and_word_when_they_are_gone(tree, compile_dsp):
    tree.matrix(DISABLED + "stages: {host: {run: make}}")
    assert compile_dsp()[1] == [("compiles", "note")]
    tree.write(HEADER, "")
    assert compile_dsp()[1] == [("compile", "note")]


@pytest.mark.parametrize("code", ["#include <xtensa/tie/xt_hifi4.h>", "int x = AE_ZERO32();"])
def test_a_source_that_needs_intrinsics_is_listed_and_not_counted(tree, compile_dsp, code):
    tree.write("backend/dsp/operators/calls.cpp", code)
    result, rules = compile_dsp()
    assert (rules, result.compiled) == ([("unchecked", "note")], {"dsp": 1})


@pytest.mark.parametrize("code", ["int x = XT_KERNEL_CHECK(1);", "int xt_sums, x = at_sums;"])
def test_a_name_that_only_resembles_an_intrinsic_excuses_nothing(tree, compile_dsp, code):
    tree.write("backend/dsp/operators/calls.cpp", code)
    assert compile_dsp()[1] == [("compile", "error")]


def test_a_library_that_was_not_fetched_does_not_pass(tree, compile_dsp):
    (tree.root / HEADER).unlink()
    assert compile_dsp()[1] == [("compile", "error")]


def test_checking_nothing_does_not_pass(tree, compile_dsp):
    tree.write(HEADER, "#include <xtensa/tie/xt_hifi4.h>")
    assert ("compile", "error") in compile_dsp(f"c++ -include {HEADER}")[1]


def test_bad_usage(compile_dsp):
    with pytest.raises(InputError, match="did you mean 'dsp'"):
        compile_dsp(family="dps")
    with pytest.raises(SurroundingsError, match="cannot run the compiler absent-c"):
        compile_dsp("absent-c++")


def test_the_command_says_what_it_checked(tree, compile_dsp, gen_ci):
    result = gen_ci("audit", "--compile", "dsp", cwd=tree.root)
    assert result.returncode == 0
    assert result.stdout.endswith("The compiler checked 2 sources of dsp. Nothing was linked.\n")


@pytest.mark.parametrize(("count", "mismatches"), [("int", 0), ("long long", 1)])
def test_the_models_declarations_are_held_against_the_real_ones(tree, need, count, mismatches):
    need("c++")
    tree.family("hifi")
    tree.write(
        "backend/hifi/kernels/kernels.h",
        f"""
        enum compare_ops_t {{}};
        extern "C" int xa_nn_vec_tanh_f32_f32(float*, const float*, {count});
        """,
    )
    result = audit(load(tree.root / "matrix.yaml"), ToCompile(["hifi"]))
    found = [each for each in result.findings if each.rule == "compile"]
    assert len(found) == mismatches
    assert all(each.file.endswith("dsp/nnlib.h") and "vec_tanh" in each.message for each in found)


@pytest.mark.parametrize("compiler", ["", "c++ '-m32"])
def test_a_compiler_that_is_no_command(compile_dsp, compiler):
    with pytest.raises(InputError, match="--compiler: expected a command"):
        compile_dsp(compiler)
