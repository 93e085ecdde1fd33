import json
import shutil

import pytest


def test_a_core_whose_family_is_gone(tree):
    (tree.root / "backend/dsp").rename(tree.root / "backend/dsp2")
    (finding,) = [each for each in tree.findings() if each.severity == "error"]
    assert (finding.rule, finding.line) == ("missing-family", 3)
    assert "did you mean 'dsp2'?" in finding.message


def test_a_backend_with_no_family_does_not_pass(tree):
    tree.matrix("layout: {backend: backend/aot}\nstages: {build: {run: make}}")
    assert tree.rules() == ["missing-family"]


def test_a_family_with_no_core_is_a_note_and_is_still_audited(tree):
    tree.family("vision")
    tree.family("generic")
    assert tree.rules() == ["(unbuilt-family)"]
    tree.kernels("mul", family="vision")
    tree.kernels("mul", family="generic")
    assert tree.rules() == ["undefined-kernel", "undefined-kernel", "(unbuilt-family)"]


@pytest.mark.parametrize(
    ("second", "rule"), [("disabled: later", "(undefined-kernel)"), ("", "undefined-kernel")]
)
def test_a_family_fails_unless_all_its_cores_are_disabled(tree, second, rule):
    tree.kernels("mul")
    tree.matrix(f"""
        layout: {{backend: backend}}
        cores:
          one: {{family: dsp, disabled: later}}
          two: {{family: dsp, {second}}}
        stages: {{build: {{run: make}}}}
    """)
    assert tree.rules() == [rule]


def test_a_renamed_kernel_list_does_not_pass(tree):
    tree.kernels("add").rename(tree.root / "backend/aot/functions_dps.yaml")
    assert tree.rules() == ["(stray)", "missing-list"]


@pytest.mark.parametrize("file", ["backend/dsp/ops/a.cpp", "backend/examples/a.py"])
def test_notes_a_folder_out_of_place(tree, file):
    tree.write(file, "")
    assert tree.rules() == ["(stray)"]


def test_a_moved_backend_takes_one_key(tree):
    (tree.root / "examples").mkdir()
    shutil.move(tree.root / "backend", tree.root / "examples")
    (finding,) = tree.findings()
    assert finding.message == "layout.backend: backend does not exist (moved to examples/backend?)"
    matrix = tree.root / "matrix.yaml"
    matrix.write_text(matrix.read_text().replace("backend: ", "backend: examples/"))
    assert tree.findings() == []


@pytest.mark.parametrize(
    "stage",
    [
        "run: ci/build.sh --fast",
        "run: CC=gcc ./ci/build.sh",
        "setup: [make, ci/build.sh], run: make",
        "run: 'make && bash \"ci/build.sh\" > log'",
        'run: "make # first\\nsource ci/build.sh"',
        "run: 'if true; then python3 ci/build.py; fi'",
        "cmake: {toolchain_file: ci/dsp.cmake}",
        "cmake: {source: ci/firmware}",
    ],
)
def test_reports_a_path_of_the_matrix_that_is_gone(tree, stage):
    tree.write("ci/README", "")
    tree.matrix(f"stages:\n  build: {{{stage}}}")
    assert [(f.rule, f.line, f.severity) for f in tree.findings()] == [("missing-path", 2, "error")]


@pytest.mark.parametrize(
    "stage",
    [
        "run: cmake-out/check.sh",
        "run: $HOME/a.sh && ~/b.sh && /opt/c.sh && d.sh",
        "run: cd sub && ./build.sh",
        "run: echo ci/build.sh 'x; ci/build.sh'",
        'run: "cat <<END\\nci/build.sh\\nEND"',
        "run: curl -o get.sh $URL && sh get.sh",
        "run: test -f ci/hook.sh && ci/hook.sh",
        "setup: git clone $HOST/sdk.git, run: sdk/install.sh",
        "setup: tar xf sdk.tgz, cmake: {toolchain_file: sdk/dsp.cmake}",
        "cmake: {source: '$ENV{GEN_CI_RUNNER}'}",
        "run: ./configure && out/check.sh, artifacts: out",
        "run: \"echo $'it\\\\'s'\"",
    ],
)
def test_leaves_alone_what_is_not_a_source_path(tree, stage):
    tree.matrix(f"stages:\n  build: {{{stage}}}")
    assert tree.findings() == []


def test_a_folder_that_setup_may_make_is_a_note_unless_it_has_moved(tree):
    tree.matrix("stages: {build: {setup: west update, cmake: {source: modules/sample}}}")
    assert tree.rules() == ["(missing-path)"]
    tree.write("samples/sample/CMakeLists.txt", "")
    assert tree.rules() == ["missing-path"]


def test_the_new_place_is_the_one_most_like_the_old(tree):
    for folder in ("a", "backends/dsp/ci", "tools/ci"):
        tree.write(f"{folder}/build.sh", "")
    tree.matrix("templates: blocks\nstages: {build: {run: examples/dsp/ci/build.sh}}")
    assert [finding.message for finding in tree.findings()] == [
        "templates: blocks does not exist",
        "stages.build.run: examples/dsp/ci/build.sh does not exist "
        "(moved to backends/dsp/ci/build.sh?)",
    ]


def test_a_pass_does_not_claim_a_link(tree, gen_ci):
    result = gen_ci("audit", cwd=tree.root)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout == (
        "0 errors, 0 notes in the matrix's paths and the kernels of dsp (1).\n"
        "Nothing was compiled, so the code may still fail to link.\n"
    )


def test_an_ascii_terminal_still_gets_the_finding(tree, gen_ci):
    tree.cmake("add_library(ops op_add.cpp é.c)")
    result = gen_ci("audit", cwd=tree.root, env={"PYTHONIOENCODING": "ascii"})
    assert (result.returncode, result.stderr) == (1, "")
    assert "\\xe9.c does not exist" in result.stdout


def test_findings_come_as_text_annotations_and_json(tree, gen_ci):
    tree.kernels("mul")
    file, message = (
        "backend/aot/functions_dsp.yaml",
        "impl::dsp::native::mul_out is defined nowhere",
    )
    job = {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": tree.root}
    result = gen_ci("audit", "-f", "../matrix.yaml", cwd=tree.root / "backend", env=job)
    assert result.returncode == 1
    assert result.stdout.startswith(f"aot/functions_dsp.yaml:3: {message} [undefined-kernel]\n")
    assert result.stderr == f"::error file={file},line=3::{message} [undefined-kernel]\n"

    result = gen_ci("audit", "--format=json", cwd=tree.root)
    place = {"file": file, "line": 3, "column": None}
    finding = {"rule": "undefined-kernel", "message": message, "severity": "error", **place}
    assert result.returncode == 1
    assert json.loads(result.stdout) == {
        "passed": False,
        "kernels": {"dsp": 1},
        "findings": [finding],
    }
