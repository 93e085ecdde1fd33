"""Which targets, and which configurations, supply a family's kernels."""

import json

import pytest

REGISTERS = "gen_operators_lib(LIB_NAME ops_lib KERNEL_LIBS ops)\n"
WITH_OPTION = "add_library(ops)\nif(ADD)\n target_sources(ops PRIVATE op_add.cpp)\nendif()"


@pytest.mark.parametrize(
    "code",
    [
        "add_executable(check op_add.cpp)",
        "add_executable(check)\ntarget_sources(check PRIVATE op_add.cpp)",
        "add_library(aid op_add.cpp)\nadd_executable(check)\ntarget_link_libraries(check aid)",
    ],
)
def test_a_source_that_the_operator_library_does_not_link_is_unlisted(tree, code):
    tree.cmake(f"add_library(ops)\n{REGISTERS}{code}")
    assert tree.rules() == ["unlisted-source"]


@pytest.mark.parametrize(
    "code",
    [
        "add_library(ops)\ntarget_link_libraries(ops PRIVATE $<BUILD_INTERFACE:inner>)",
        "add_library(ops $<TARGET_OBJECTS:inner>)",
        "add_library(dsp::x ALIAS inner)\nadd_library(ops)\ntarget_link_libraries(ops dsp::x)",
    ],
)
def test_a_source_that_it_links_indirectly_counts(tree, code):
    tree.cmake(f"add_library(inner OBJECT op_add.cpp)\n{code}\n{REGISTERS}")
    assert tree.rules() == []


def test_with_no_operator_library_a_test_is_known_by_its_name_or_folder(tree):
    tree.cmake("add_executable(op_tests op_add.cpp)")
    assert tree.rules() == ["unlisted-source"]
    tree.cmake("add_subdirectory(tests)")
    tree.write("backend/dsp/operators/tests/CMakeLists.txt", "add_executable(a ../op_add.cpp)")
    assert tree.rules() == ["unlisted-source"]


def matrix(stage):
    return f"layout: {{backend: backend}}\ncores: {{a: {{family: dsp}}}}\nstages: {{b: {stage}}}"


def test_every_variant_is_audited(tree):
    tree.cmake(WITH_OPTION)
    axis = "{add: {with: {cmake: {ADD: ON}}, other: {cmake: {ADD: %s}}}}"
    for value, rules in ("YES", []), ("OFF", ["unlisted-source"]):
        tree.matrix(matrix(f"{{cores: all, cmake: {{targets: x}}, variants: {axis % value}}}"))
        tree.write("CMakeLists.txt", "")
        assert tree.rules() == rules


def test_a_presets_variables_count(tree):
    tree.cmake(WITH_OPTION)
    tree.write("CMakeLists.txt", "")
    base = {"name": "base", "cacheVariables": {"ADD": {"type": "BOOL", "value": True}}}
    presets = [base, {"name": "dsp", "inherits": "base"}, {"name": "plain"}]
    tree.write("CMakePresets.json", json.dumps({"configurePresets": presets}))
    for preset, rules in ("dsp", []), ("plain", ["unlisted-source"]):
        tree.matrix(matrix(f"{{cores: all, cmake: {{preset: {preset}}}}}"))
        assert tree.rules() == rules
