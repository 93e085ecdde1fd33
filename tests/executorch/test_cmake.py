import pytest

from gen_ci.executorch import cmake

LISTS = "backend/dsp/operators/CMakeLists.txt"


@pytest.mark.parametrize(
    "code",
    [
        'set(S "${CMAKE_CURRENT_SOURCE_DIR}/op_add.cpp")\nadd_library(ops STATIC ${S})',
        "add_library(ops ${CMAKE_SOURCE_DIR}/backend/dsp/operators/op_add.cpp)",
        'file(GLOB S CONFIGURE_DEPENDS "*.cpp")\nadd_library(ops ${S})',
        "aux_source_directory(. S)\nADD_LIBRARY(ops ${S})",
        "add_library(ops)\nforeach(n add)\ntarget_sources(ops PRIVATE op_${n}.cpp)\nendforeach()",
        "function(op n)\nadd_library(${n} op_${n}.cpp)\nendfunction()\nop(add)",
        "project(ops CXX)\nfind_package(sdk REQUIRED)\nadd_library(a ${ops_SOURCE_DIR}/op_add.cpp)",
        "add_library(ops)\nif(TARGET ops)\ntarget_sources(ops PRIVATE op_add.cpp)\nendif()",
        "add_library(ops $<$<BOOL:ON>:op_add.cpp> $<TARGET_OBJECTS:other>)",
        "add_custom_command(OUTPUT a.cpp COMMAND make)\nadd_library(ops op_add.cpp a.cpp)",
        "add_library(ops op_add.cpp ${CMAKE_CURRENT_BINARY_DIR}/registry.cpp)",
        "configure_file(a.in a.cpp)\nadd_library(ops op_add.cpp a.cpp)",
        "add_library(ops op_add.cpp)\ngen_selected_ops(LIB_NAME ops)",
    ],
)
def test_sees_a_source_however_it_is_listed(tree, code):
    tree.cmake(code)
    assert tree.findings() == []


@pytest.mark.parametrize(
    "code",
    [
        "add_library(ops # op_add.cpp\n)",
        "#[[\nadd_library(ops op_add.cpp)\n]]",
        "set(UNUSED op_add.cpp)\nadd_library(ops)",
        "if(OFF)\nadd_library(ops op_add.cpp)\nendif()",
        "file(GLOB S *.cpp)\nlist(FILTER S EXCLUDE REGEX add)\nadd_library(ops ${S})",
        "add_library(ops $<$<BOOL:OFF>:op_add.cpp>)",
        "add_custom_target(format SOURCES op_add.cpp)",
    ],
)
def test_a_mention_alone_does_not_compile_a_source(tree, code):
    tree.cmake(code)
    assert tree.rules() == ["unlisted-source"]


def test_each_core_is_checked_with_its_own_options(tree):
    tree.cmake("if(FAST AND SMALL)\nadd_library(ops op_add.cpp)\nendif()")
    matrix = """
        layout: {backend: backend}
        cores:
          one: {family: dsp, cmake: {FAST: ON}}
          two: {family: dsp, cmake: {FAST: %s}}
        stages:
          build: {cores: all, cmake: {source: backend, options: {SMALL: ON}}}
    """
    tree.matrix(matrix % "YES")
    assert tree.rules() == []
    tree.matrix(matrix % "OFF")
    assert tree.rules() == ["unlisted-source"]


@pytest.mark.parametrize("outer", ["backend/CMakeLists.txt", "CMakeLists.txt"])
def test_a_family_has_the_variables_and_functions_from_above(tree, outer):
    tree.write(outer, "set(PREFIX op_)\nmacro(op n)\nadd_library(a ${PREFIX}${n}.cpp)\nendmacro()")
    tree.cmake("op(add)")
    assert tree.rules() == []


def test_the_top_may_list_the_sources_itself(tree):
    (tree.root / LISTS).unlink()
    assert tree.rules() == ["cmake"]
    tree.write("CMakeLists.txt", "file(GLOB S backend/dsp/operators/*)\nadd_executable(app ${S})")
    assert tree.rules() == []


def test_another_familys_sources_do_not_stand_in(tree):
    tree.family("generic")
    tree.cmake("add_library(ops op_add.cpp ../../dsp/operators/op_add.cpp)", family="generic")
    tree.cmake("add_library(ops)")
    tree.write("backend/CMakeLists.txt", "add_subdirectory(generic/operators)")
    assert sorted(tree.rules()) == ["(other-family)", "unlisted-source"]


def test_a_missing_source_is_reported_where_it_is_typed(tree):
    tree.write("backend/dsp/kernels/CMakeLists.txt", "include(list.cmake)\nadd_library(k ${S})")
    tree.write("backend/dsp/kernels/list.cmake", "# fir.c is the filter\nset(S\n  fir.c\n)")
    tree.write("backend/dsp/third-party/fir.c", "")
    assert list(map(str, tree.findings())) == [
        "backend/dsp/kernels/list.cmake:3: backend/dsp/kernels/fir.c does not exist "
        "(moved to backend/dsp/third-party/fir.c?)"
    ]


def test_audits_the_list_that_cmake_gives_the_code_generator(tree):
    tree.kernels("mul", family="generic")
    tree.cmake("""
        add_library(ops op_add.cpp)
        generate_bindings_for_kernels(LIB_NAME ops FUNCTIONS_YAML ../../aot/functions.yaml)
    """)
    assert [(f.rule, f.file) for f in tree.findings()] == [
        ("undefined-kernel", "backend/aot/functions.yaml")
    ]


def test_options_that_need_the_job_do_no_harm(tree):
    tree.cmake("add_library(ops ${TOP}/backend/dsp/operators/op_add.cpp ${SDK}/start.c)")
    tree.matrix("""
        layout: {backend: backend}
        cores:
          one:
            family: dsp
            cmake: {TOP: "$ENV{GEN_CI_ROOT}", SDK: "$ENV{SDK}", CMAKE_TOOLCHAIN_FILE: x.cmake}
        stages: {build: {run: make}}
    """)
    assert tree.rules() == ["(unread)"]


@pytest.mark.parametrize("command", ["add_subdirectory(quantized)", "include(flags.cmake)"])
def test_missing_cmake_code_is_reported(tree, command):
    tree.cmake(f"add_library(ops op_add.cpp)\n{command}")
    assert [(f.rule, f.line) for f in tree.findings()] == [("missing-source", 2)]


@pytest.mark.parametrize(
    "source",
    ["../third-party/nnlib/src/a.c", "../../../submodule/a.c", "../../../sdk/a.c", "$ENV{SDK}/a.c"],
)
def test_a_source_that_the_checkout_lacks_by_design_is_a_note(tree, source):
    (tree.root / "submodule").mkdir()
    tree.cmake(f"add_library(ops op_add.cpp {source})")
    assert tree.rules() == ["(unread)"]


def test_a_command_from_a_submodule_is_a_note(tree):
    tree.cmake("include(../third-party/sdk/sdk.cmake)\nsdk_start()\nsdk_library(ops op_add.cpp)")
    assert [(f.rule, f.line, f.severity) for f in tree.findings()] == [
        ("unread", line, "note") for line in (1, 2, 3)
    ]


@pytest.mark.parametrize("code", ["\nadd_library(ops op_add.cpp", "\nlist(GET)", "\nif(A)"])
def test_broken_cmake_is_one_error_with_its_line(tree, code):
    (tree.root / LISTS).write_text(code)
    assert [(f.rule, f.file, f.line, f.severity) for f in tree.findings()] == [
        ("cmake", LISTS, 2, "error")
    ]


def test_code_above_that_needs_a_program_does_not_fail_the_family(tree):
    tree.write(
        "CMakeLists.txt", "execute_process(COMMAND x OUTPUT_VARIABLE V)\nstring(STRIP ${V} V)"
    )
    assert tree.rules() == ["(cmake)"]


def test_an_endless_loop_is_stopped(tree, monkeypatch):
    monkeypatch.setattr(cmake, "MAX_SECONDS", 0.3)
    tree.cmake("while(ON)\nendwhile()")
    assert tree.rules() == ["unreadable"]


def test_changes_nothing(tree):
    tree.cmake("""
        add_library(ops op_add.cpp)
        file(WRITE ${CMAKE_CURRENT_SOURCE_DIR}/a "")
        file(REMOVE op_add.cpp)
        configure_file(op_add.cpp ${CMAKE_CURRENT_SOURCE_DIR}/b)
        execute_process(COMMAND ${CMAKE_COMMAND} -E touch ${CMAKE_CURRENT_SOURCE_DIR}/c)
    """)
    before = sorted(tree.root.rglob("*"))
    assert tree.rules() == []
    assert sorted(tree.root.rglob("*")) == before
