import re
import shutil
import struct

import pytest

from gen_ci.errors import InputError
from gen_ci.executorch.model import Method, read_model
from rig import REPOSITORY
from rig.pte import WHEEL, build_model, compile_bundle

MODELS = REPOSITORY / "tests/models"


@pytest.mark.parametrize(
    ("name", "operators"),
    [
        ("add", ("aten::add.out",)),
        ("dwconv1d", ("aten::convolution.out",)),
        ("linear_relu", ("aten::addmm.out", "aten::permute_copy.out", "aten::relu.out")),
    ],
)
def test_reads_exported_models(name, operators):
    assert read_model(MODELS / f"{name}.pte").operators == operators


@pytest.mark.parametrize("name", ["add", "linear_relu"])
def test_no_cut_goes_unnoticed(name, tmp_path):
    content, cut = (MODELS / f"{name}.pte").read_bytes(), tmp_path / "cut.pte"
    for length in range(len(content)):
        cut.write_bytes(content[:length])
        with pytest.raises(InputError, match="cut off" if length >= 8 else "not an ExecuTorch"):
            read_model(cut)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"PK\3\4 a zip file", "not an ExecuTorch model"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (b"\0\0\0\0ET13", "has format ET13"),
        (struct.pack("<I4s", 1 << 31, b"ET12"), "cut off or damaged"),
    ],
)
def test_says_what_a_foreign_file_is(content, words, tmp_path, gen_ci):
    (tmp_path / "modèle 1.pte").write_bytes(content)
    result = gen_ci("model", "modèle 1.pte")
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.startswith("gen-ci: modèle 1.pte ")
    assert words in result.stderr


def test_refuses_a_small_file_that_describes_an_enormous_model(tmp_path):
    path = build_model(tmp_path / "a.pte", [Method("f", ("a::b",), (), ())], repeat=60_000)
    with pytest.raises(InputError, match="more than 100,000"):
        read_model(path)


def test_lists_every_method_with_no_matrix(tmp_path, gen_ci):
    methods = [
        Method("encode", ("aten::add.out", "aten::sym_numel"), ("NpuBackend",), (4096, 16)),
        Method("version", (), (), ()),
    ]
    result = gen_ci("model", build_model(tmp_path / "a.pte", methods))
    assert result.returncode == 0
    assert result.stdout.splitlines() == [
        "method encode",
        "  planned memory: 4,112 bytes (4,096 + 16)",
        "  delegates: NpuBackend",
        "  operators:",
        "    aten::add.out",
        "    aten::sym_numel",
        "",
        "method version",
        "  planned memory: 0 bytes",
        "  delegates: none",
        "  operators: none",
    ]


def test_names_each_operator_that_the_core_lacks(tree, gen_ci):
    tree.kernels("relu")
    result = gen_ci("model", MODELS / "linear_relu.pte", "--core", "dsp1", cwd=tree.root)
    lacking = re.findall(r"(\S+) has no kernel", result.stdout)
    assert (result.returncode, lacking) == (1, ["aten::addmm.out", "aten::permute_copy.out"])


def test_the_runtimes_own_operators_need_no_kernel(tree, gen_ci):
    operators = ("aten::add.out", "aten::sym_size.int", "executorch_prim::et_view.default")
    model = build_model(tree.root / "a.pte", [Method("forward", operators, (), ())])
    result = gen_ci("model", model, "--core", "dsp1", cwd=tree.root)
    assert result.returncode == 0
    assert result.stdout.endswith("dsp1 registers every operator.\n")


@pytest.mark.parametrize(
    ("matrix", "words"),
    [
        ("cores: {dsp1: {}}", "cores.dsp1: needs a `family`"),
        ("cores: {dsp1: {family: x}}\nlayout: {backend: backend}", "functions_x.yaml"),
    ],
)
def test_gives_no_verdict_without_a_kernel_list(tree, gen_ci, matrix, words):
    tree.matrix(f"{matrix}\nstages: {{build: {{run: make}}}}")
    result = gen_ci("model", MODELS / "add.pte", "--core", "dsp1", cwd=tree.root)
    assert (result.returncode, result.stdout) == (2, "")
    assert words in result.stderr


def test_takes_the_kernel_list_that_cmake_names(tree, gen_ci):
    tree.kernels("relu").rename(tree.root / "backend/aot/chosen.yaml")
    tree.kernels("add")
    tree.cmake("generate_bindings_for_kernels(LIB_NAME a FUNCTIONS_YAML ../../aot/chosen.yaml)")
    result = gen_ci("model", MODELS / "add.pte", "--core", "dsp1", cwd=tree.root)
    assert result.returncode == 1
    assert "chosen.yaml does not list it" in result.stdout


@pytest.fixture
def bundle(need, tmp_path):
    need(WHEEL)
    program = shutil.copy(MODELS / "linear_relu.pte", tmp_path / "a.pte")
    return compile_bundle(program, forward=[([], [])] * 2)


def test_reads_a_bundle_among_several_files(bundle, tree, gen_ci):
    result = gen_ci("model", MODELS / "add.pte", bundle, "--core", "dsp1", cwd=tree.root)
    assert result.returncode == 1
    assert f"{bundle}:\nmethod forward\n  cases: 2\n" in result.stdout
    assert re.findall(r"(\w+\.b?pte): \S+ has no kernel", result.stdout) == ["a.bpte"] * 3


def test_no_cut_of_a_bundle_goes_unnoticed(bundle):
    content = bundle.read_bytes()
    for length in range(8, len(content) - 4, 3):
        bundle.write_bytes(content[:length])
        with pytest.raises(InputError, match="cut off"):
            read_model(bundle)
