"""The sweep's exporter, on the Python half of ExecuTorch's wheel."""

import os
import subprocess

import pytest

from gen_ci.executorch.model import read_model
from gen_ci.resources import RUNNER
from rig import INSTALLED

ON_THE_HOST = "aten.add.Tensor", "aten.max_pool2d_with_indices", "aten.view_copy"
CADENCES = {
    "cadence.quantized_conv2d_nchw": "cadence::quantized_conv2d_nchw.out",
    "cadence.quantized_linear-per_channel": "cadence::quantized_linear.out",
    "cadence.quantized_max_pool2d": "cadence::quantized_max_pool2d.out",
}

# Exporting every bundle takes a minute, so this only runs each recipe through its reference.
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
    env = os.environ | {"PYTHONPATH": f"{executorch.parent}:{RUNNER}"}
    return lambda *arguments: subprocess.run(
        [interpreter, *arguments], env=env, capture_output=True, text=True
    )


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
    assert [row for row in rows if int(row[2]) < 5] == []
