"""Selective registration, against a function that takes gen_selected_ops()'s arguments."""

import pytest

from gen_ci.resources import RUNNER

# Like ExecuTorch's, it is defined anew after every project().
CODEGEN = """
function(gen_selected_ops)
  set(names LIB_NAME OPS_SCHEMA_YAML ROOT_OPS INCLUDE_ALL_OPS OPS_FROM_MODEL)
  cmake_parse_arguments(GEN "" "" "${names}" ${ARGN})
  set(operators "${GEN_ROOT_OPS}")
  file(WRITE ${CMAKE_BINARY_DIR}/${GEN_LIB_NAME}.selected
       "${operators}${GEN_OPS_SCHEMA_YAML}${GEN_INCLUDE_ALL_OPS}")
  add_library(${GEN_LIB_NAME} INTERFACE)
endfunction()
"""
PORTABLE = "# - op: gelu.out\n- op: add.out\n  kernels: []\n- op: relu.out\n- op: _softmax.out\n"
FAMILY = '- op: add.out\n- func: "cadence::quantize.out(Tensor x, int[] y) -> Tensor(a!)"\n'
LIBRARIES = """
gen_selected_ops(LIB_NAME portable_ops_lib OPS_SCHEMA_YAML ${CMAKE_SOURCE_DIR}/portable.yaml)
add_subdirectory(backend)
"""
PROGRAM = """
add_library(glue INTERFACE)
target_link_libraries(glue INTERFACE $<LINK_ONLY:cadence_ops_lib>)
add_executable(program main.c)
target_link_libraries(program glue)
"""


@pytest.fixture
def select(configure, tmp_path):
    """select(operators, code) gives what each library was told to register, or the error."""

    def call(operators, code=LIBRARIES):
        head = "cmake_minimum_required(VERSION 3.10)\nproject({})\n" + CODEGEN
        backend = "gen_selected_ops(LIB_NAME cadence_ops_lib OPS_SCHEMA_YAML"
        backend += ' ${CMAKE_SOURCE_DIR}/family.yaml "" "")'
        languages = "C" if "add_executable" in code else "NONE"
        (tmp_path / "backend").mkdir(exist_ok=True)
        for name, text in {
            "CMakeLists.txt": head.replace("{}", f"top {languages}") + code,
            "backend/CMakeLists.txt": head.replace("{}", "backend NONE") + backend,
            "portable.yaml": PORTABLE,
            "family.yaml": FAMILY,
            "main.c": "",
        }.items():
            (tmp_path / name).write_text(text)
        result = configure(
            tmp_path,
            tmp_path / "out",
            GEN_CI_OPERATORS=operators,
            CMAKE_PROJECT_INCLUDE=RUNNER / "cmake/select_operators.cmake",
        )
        if result.returncode:
            return " ".join(result.stderr.split())
        assert result.stderr == ""
        return {file.stem: file.read_text() for file in tmp_path.glob("out/*.selected")}

    return call


def test_each_library_keeps_what_it_has_and_the_models_need(select):
    assert select("aten::_softmax.out;aten::add.out;cadence::quantize.out") == {
        "portable_ops_lib": "aten::_softmax.out,aten::add.out",
        "cadence_ops_lib": "aten::add.out,cadence::quantize.out",
    }


@pytest.mark.parametrize("operators", ["", "executorch_prim::et_view.default;aten::sym_size.int"])
def test_models_that_need_no_kernel(select, operators):
    assert select(operators) == {"portable_ops_lib": "", "cadence_ops_lib": ""}


def test_a_narrower_choice_of_the_project_stays(select):
    code = """
    gen_selected_ops(LIB_NAME few ROOT_OPS "aten::add.out,aten::mm.out" aten::sub.out)
    gen_selected_ops(LIB_NAME every INCLUDE_ALL_OPS ON)
    """
    assert select("aten::add.out;aten::relu.out;aten::sub.out", code) == {
        "few": "aten::add.out,aten::sub.out",
        "every": "aten::add.out,aten::relu.out,aten::sub.out",
    }


def test_unknown_operators_are_named(select):
    assert "no kernel in portable_ops_lib or cadence_ops_lib: aten::add aten::gelu.out " in select(
        "aten::add;aten::add.out;aten::gelu.out"
    )


def test_a_library_that_no_program_links_does_not_count(select):
    error = select("aten::add.out;aten::relu.out", LIBRARIES + PROGRAM)
    assert "no kernel in cadence_ops_lib: aten::relu.out " in error


def test_no_effect_is_an_error(select):
    assert "`cmake.models` had no effect" in select("aten::add.out", "")


def test_two_sources_of_selection_are_refused(select):
    code = "gen_selected_ops(LIB_NAME chosen OPS_FROM_MODEL a.pte)"
    assert "chosen already takes its operators from a.pte" in select("aten::add.out", code)
