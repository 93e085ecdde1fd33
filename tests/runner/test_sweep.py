"""The sweep's exporter, on the Python half of ExecuTorch's wheel."""

import os
import re
import subprocess
import sys

import pytest

from gen_ci.executorch.kernel_list import read_kernel_list
from gen_ci.executorch.model import read_model
from gen_ci.resources import RUNNER
from rig import INSTALLED, REPOSITORY

ON_THE_HOST = "aten.add.Tensor", "aten.max_pool2d_with_indices", "aten.view_copy"
CADENCES = {
    "cadence.quantized_conv2d_nchw": "cadence::quantized_conv2d_nchw.out",
    "cadence.quantized_linear-per_channel": "cadence::quantized_linear.out",
    "cadence.quantized_max_pool2d": "cadence::quantized_max_pool2d.out",
}

# This runs each recipe through its reference, and exports nothing.
SURVEY = """
from sweep.bundles import RECIPES
from sweep.draw import Draw
from sweep.operators import example_of, find_operator
for name, recipe in RECIPES.items():
    cases = list(recipe(Draw(name)))
    assert len({case.name for case in cases}) == len(cases) > 0, name
    for case in cases:
        expected = example_of(find_operator(name), case).expected
        print(name, case.name, len(set(expected[0].flatten().tolist())) if len(expected) else 0)
"""


@pytest.fixture(scope="module")
def python(need, executorch):
    interpreter = need(INSTALLED / "exporter/bin/python")

    def run(*arguments, checkouts=()):
        path = os.pathsep.join(map(str, [*checkouts, executorch.parent, RUNNER]))
        env = os.environ | {"PYTHONPATH": path}
        return subprocess.run([interpreter, *arguments], env=env, capture_output=True, text=True)

    return run


@pytest.fixture(scope="module")
def exported(python, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep")
    names = [f"operators/{name}" for name in (*ON_THE_HOST, *CADENCES)]
    result = python(RUNNER / "export_sweep.py", folder, *names, "models/perceptron")
    assert result.returncode == 0, result.stderr
    return folder


@pytest.mark.parametrize("name", ON_THE_HOST)
def test_the_real_runtime_agrees_with_torch(exported, run, runner, name):
    result = run(runner, "--model_path", exported / f"operators/{name}.bpte")
    assert (result.returncode, "\nok 1 - " in result.stdout) == (0, True), result.stdout


def test_a_wrong_kernel_is_caught(exported, run, runner, tmp_path):
    content = (exported / "operators/aten.add.Tensor.bpte").read_bytes()
    (tmp_path / "sub.bpte").write_bytes(content.replace(b"aten::add", b"aten::sub"))
    result = run(runner, "--model_path", tmp_path / "sub.bpte")
    assert (result.returncode, result.stdout.count("42 of 42 elements differ")) == (1, 2)


def test_each_bundle_calls_its_operator_alone_and_a_model_is_quantised(exported):
    for name, operator in CADENCES.items():
        assert read_model(exported / f"operators/{name}.bpte").operators == (operator,)
        methods = read_model(exported / f"operators/{name}.bpte").methods
        assert not any(size for method in methods for size in method.planned_buffers)
    [forward] = read_model(exported / "models/perceptron.bpte").methods
    assert forward.cases == 3
    assert "cadence::quantized_linear.per_tensor_out" in forward.operators


def test_a_bundle_is_the_same_whatever_is_exported_with_it(exported, python, tmp_path):
    name = "operators/cadence.quantized_conv2d_nchw"
    assert python(RUNNER / "export_sweep.py", tmp_path, name).returncode == 0
    assert (tmp_path / f"{name}.bpte").read_bytes() == (exported / f"{name}.bpte").read_bytes()


def test_every_case_of_the_backend_expects_varied_values(python):
    """A result that saturates or vanishes would hide a wrong kernel."""
    result = python("-c", SURVEY)
    assert result.returncode == 0, result.stderr
    rows = [line.split() for line in result.stdout.splitlines() if line.startswith("cadence.")]
    assert len(rows) > 150
    assert [row for row in rows if int(row[2]) < 5] == [["cadence.where_Scalar", "uneven", "2"]]


@pytest.fixture
def own(tmp_path):
    """The folder of a checkout's own tests, laid over the wheel's package."""
    folder = tmp_path / "executorch/backends/cadence/sweep"
    folder.mkdir(parents=True)
    extension = "import pkgutil\n__path__ = pkgutil.extend_path(__path__, __name__)\n"
    (tmp_path / "executorch/backends/__init__.py").write_text(extension)
    return folder


def test_the_checkouts_own_files_add_replace_and_remove_bundles(python, own, tmp_path):
    manual = (REPOSITORY / "docs/sweep.md").read_text()
    (own / "manual.py").write_text(re.search(r"(?s)```python\n(.*?)```", manual)[1])
    (own / "_shapes.py").write_text("from sweep.case import Case\nSHAPE = 2, 5\n")
    (own / "changed.py").write_text(
        "from ._shapes import SHAPE, Case\n"
        "RECIPES = {'aten.neg': lambda draw: [Case('ours', (draw.floats(*SHAPE),))]}\n"
        "RECIPES['aten.exp'] = None\n"
    )
    globs = "operators/aten.leaky_relu", "operators/aten.neg", "operators/aten.exp*", "*/keywords"
    out = tmp_path / "out"
    result = python(RUNNER / "export_sweep.py", out, *globs, checkouts=[tmp_path])
    assert result.returncode == 0, result.stderr
    methods = {file.stem: read_model(file).methods[0].name for file in out.glob("*/*.bpte")}
    assert methods == {
        "aten.leaky_relu": "uneven",
        "aten.neg": "ours",
        "aten.expand_copy": "uneven",
        "keywords": "forward",
    }


def test_no_case_of_a_recipe_is_lost_in_silence(python, own, tmp_path):
    (own / "faulty.py").write_text(
        "from sweep.case import Case\n"
        "RECIPES = {'aten.neg-twice': lambda draw: [Case('a', (draw.floats(2),))] * 2}\n"
        "RECIPES['aten.neg-empty'] = lambda draw: []\n"
    )
    out = tmp_path / "out"
    result = python(RUNNER / "export_sweep.py", out, "operators/aten.neg*", checkouts=[tmp_path])
    assert (result.returncode, result.stdout) == (1, f"Exported 1 of 3 bundles to {out}.\n")
    assert "two cases are called a" in result.stderr
    assert "the recipe gives no case" in result.stderr


@pytest.mark.parametrize(
    ("second", "words"),
    [("MODELS = {'m': 2}", "m is also in"), ("MODEL = {'n': 2}", "has no RECIPES or MODELS")],
)
def test_no_file_of_the_checkout_is_lost_in_silence(own, tmp_path, second, words):
    (own / "a.py").write_text("MODELS = {'m': 1}")
    (own / "b.py").write_text(second)
    code = "from sweep.repository import with_own; with_own('MODELS', {})"
    env = os.environ | {"PYTHONPATH": f"{tmp_path}:{RUNNER}"}
    result = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True)
    assert result.stderr.startswith(f"error: {own / 'b.py'}")
    assert words in result.stderr


def test_lists_the_kernels_that_are_declared_and_defined_but_not_listed(tmp_path):
    files = {
        "aot/functions.yaml": "- func: cadence::a.out(Tensor x) -> Tensor\n- op: flip.out\n",
        "aot/ops_registrations.py": "".join(
            f"lib.define('{name}(Tensor x) ' '-> Tensor')\n"
            for name in ("a.out", "b", "b.per_tensor_out", "python_only.out")
        ),
        "generic/operators/op.cpp": "T& a_out(T&) {}\nT& b_per_tensor_out(T&) {}\nT& c_out() {}",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    lister, output = RUNNER / "cmake/list_unlisted.py", tmp_path / "unlisted.yaml"
    subprocess.run([sys.executable, lister, tmp_path, output], check=True)
    listed = read_kernel_list(output)
    assert listed.findings == []
    assert [name for name in listed.operators if "cadence" in name] == ["cadence::b.per_tensor_out"]
    assert listed.kernels[0].name == "impl::generic::b_per_tensor_out"
    assert "aten::_cat_nop.out" in listed.operators
    assert "aten::flip.out" not in listed.operators
