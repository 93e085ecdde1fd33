"""The runner on this machine, linked with the real ExecuTorch runtime."""

import json
import re
import struct

import pytest

from gen_ci.matrix.tests import Values
from gen_ci.resources import RUNNER
from rig.pte import method, scalar, tensor

SUCCESS = "Model executed successfully"
VALUE = re.compile(Values.model_fields["pattern"].default, re.MULTILINE)


def refusal(result, code=1):
    assert (result.returncode, SUCCESS in result.stdout) == (code, False), result.stderr
    return result.stderr


def test_the_add_model_gives_two(run, runner, models):
    result = run(runner, f"--model_path={models}/add.pte")
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout == f"output 0: float32 [1]\n  [0] 2.0\n{SUCCESS}\n"


@pytest.mark.parametrize("name", ["linear_relu", "dwconv1d"])
def test_matches_torch(run, runner, models, name):
    expected = json.loads((models / f"{name}.expected.json").read_text())
    output = run(runner, "--model_path", models / f"{name}.pte").stdout
    assert output.startswith(f"output 0: float32 {expected['shape']}\n")
    assert [*map(float, VALUE.findall(output))] == pytest.approx(expected["values"], abs=1e-5)


def test_every_dtype(run, runner, make_model):
    whole = {"BOOL": "bool", "BYTE": "uint8", "CHAR": "int8", "SHORT": "int16", "INT": "int32"}
    whole |= {"LONG": "int64", "UINT16": "uint16", "UINT32": "uint32", "UINT64": "uint64"}
    real = {"HALF": "float16", "BFLOAT16": "bfloat16", "FLOAT": "float32", "DOUBLE": "float64"}
    values = [tensor(dtype, [2], 16 * index) for index, dtype in enumerate(whole | real)]
    everything = [*range(len(values))]
    expected = ""
    for index, (dtype, name) in enumerate((whole | real).items()):
        one = 1 if dtype in whole else 1.0
        expected += f"output {index}: {name} [2]\n  [0] {one}\n  [1] {one}\n"
    model = make_model(method(values, everything, everything))
    assert run(runner, "--model_path", model).stdout == f"{expected}{SUCCESS}\n"


def test_scalars_and_empty_tensors(run, runner, make_model):
    values = [scalar("Int", -(2**40)), scalar("Double", 0.1), scalar("Bool", True)]
    values += [{"val_type": "Null", "val": {}}, tensor("FLOAT", []), tensor("FLOAT", [0, 3], 16)]
    model = make_model(method(values, [*range(6)], [*range(6)]))
    assert run(runner, "--model_path", model).stdout.splitlines() == [
        *("output 0: int64 []", f"  [0] {-(2**40)}"),
        *("output 1: float64 []", "  [0] 0.10000000000000001"),
        *("output 2: bool []", "  [0] 1"),
        "output 3: none",
        *("output 4: float32 []", "  [0] 1.0"),
        "output 5: float32 [0, 3]",
        SUCCESS,
    ]


@pytest.mark.parametrize("factor", [1 / 3, -1e-30, 16777216.0, 3e38])
def test_floats_read_back_unchanged_from_unplanned_memory(run, runner, make_model, factor):
    values = [tensor("FLOAT", [1], None), scalar("Double", factor), tensor("FLOAT", [1], None)]
    model = make_model(method(values, [0], [2], ("aten::mul.Scalar_out", [0, 1, 2, 2])))
    [printed] = VALUE.findall(run(runner, "--model_path", model).stdout)
    assert struct.pack("f", float(printed)) == struct.pack("f", factor)


def test_channels_last_prints_in_torchs_order(run, runner, make_model):
    # The second tensor is a view of the first one's memory, which counts from 0 to 5.
    values = [scalar("Int", 6), tensor("LONG", [6]), tensor("LONG", [1, 2, 1, 3], 0, [0, 2, 3, 1])]
    model = make_model(method(values, [], [2], ("aten::arange.out", [0, 1, 1])))
    assert VALUE.findall(run(runner, "--model_path", model).stdout) == [*"024135"]


def test_the_first_method_or_a_named_one(run, runner, make_model):
    names = {"encode": 5, "decode": 6}
    model = make_model(*(method([scalar("Int", n)], [], [0], name=m) for m, n in names.items()))
    assert VALUE.findall(run(runner, "--model_path", model).stdout) == ["5"]
    assert VALUE.findall(run(runner, "--model_path", model, "--method=decode").stdout) == ["6"]
    message = refusal(run(runner, "--model_path", model, "--method=forward"))
    assert message.endswith("has no method 'forward'; it has these:\n  encode\n  decode\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "no model is embedded, so give --model_path"),
        (["--model_path"], "no value for --model_path"),
        (["--model_path=a", "--method="], "no value for --method"),
        (["--model_paths=a"], "unknown argument --model_paths=a"),
    ],
)
def test_bad_usage(run, runner, arguments, message):
    assert refusal(run(runner, *arguments), code=2).startswith(f"error: {message}\nusage: ")


def test_bad_files(run, runner, tmp_path):
    (tmp_path / "empty").touch()
    (tmp_path / "foreign").write_bytes(b"PK\3\4" * 100)
    for name, message in {
        "absent": "No such file or directory",
        ".": "Is a directory",
        "empty": "is empty",
        "foreign": "is not an ExecuTorch program",
    }.items():
        assert message in refusal(run(runner, "--model_path", tmp_path / name))


@pytest.mark.parametrize("name", ["add", "linear_relu"])  # without and with an extended header
def test_a_cut_off_file(run, runner, models, tmp_path, name):
    whole, cut = (models / f"{name}.pte").read_bytes(), tmp_path / "cut.pte"
    for length in (*range(8, len(whole), 29), len(whole) - 1):
        cut.write_bytes(whole[:length])
        assert refusal(run(runner, "--model_path", cut)) == f"error: {cut} is cut off or damaged\n"


def test_an_unregistered_kernel_is_named(run, runner, models, tmp_path):
    model = tmp_path / "model.pte"
    model.write_bytes((models / "linear_relu.pte").read_bytes().replace(b"::relu", b"::ruly"))
    message = refusal(run(runner, "--model_path", model))
    assert re.findall("error: kernel '(.*)' not found", message) == ["aten::ruly.out"]


def test_a_kernel_that_fails(run, runner, make_model):
    values = [tensor("FLOAT", [2]), tensor("FLOAT", [3], 16), scalar("Int", 1)]
    model = make_model(method(values, [0, 1], [0], ("aten::add.out", [0, 1, 2, 0, 0])))
    assert "error: cannot run the method" in refusal(run(runner, "--model_path", model))


@pytest.mark.parametrize("planned", [2**20, 2**32 + 16])
def test_an_exhausted_method_pool(run, runner, make_model, planned):
    model = make_model(method([scalar("Int", 1)], [], [0], planned=planned))
    message = refusal(run(runner, "--model_path", model))
    assert f"request for {planned}: build with a larger RUNNER_METHOD_POOL" in message


def test_an_exhausted_temp_pool(run, runner, make_model):
    values = [tensor("FLOAT", [20000], 32), scalar("Int", 1), scalar("Int", 0)]
    values += [scalar("Bool", True), tensor("FLOAT", [1]), tensor("LONG", [1], 16)]
    values.append({"val_type": "TensorList", "val": {"items": [4, 5]}})
    call = "aten::topk.values", [0, 1, 2, 3, 3, 4, 5, 6]
    model = make_model(method(values, [0], [4], call, planned=81000))
    assert "build with a larger RUNNER_TEMP_POOL" in refusal(run(runner, "--model_path", model))


def test_an_embedded_model_with_chosen_kernels_and_pools(
    run, build, executorch, models, make_model, tmp_path
):
    embedded = tmp_path / "embedded.pte"
    embedded.write_bytes((models / "add.pte").read_bytes())
    options = {"RUNNER_MODEL": embedded, "RUNNER_METHOD_POOL": "0x1000"}
    folder = build(RUNNER, tmp_path / "out", CMAKE_PREFIX_PATH=executorch, **options)
    runner = folder / "runner"
    assert VALUE.findall(run(runner).stdout) == ["2.0"]
    large = make_model(method([scalar("Int", 1)], [], [0], planned=5000))
    assert "a pool of 4096 bytes" in refusal(run(runner, "--model_path", large))

    embedded.write_bytes((models / "linear_relu.pte").read_bytes())
    assert run("ninja", "-C", folder).returncode == 0
    assert len(VALUE.findall(run(runner).stdout)) == 4

    build(RUNNER, folder, RUNNER_KERNELS="executorch::kernels_quantized")
    assert "kernel 'aten::relu.out' not found" in refusal(run(runner))


def test_bad_build_options(configure, executorch, tmp_path):
    good = {"RUNNER_MODEL": "", "RUNNER_TEMP_POOL": 1024, "RUNNER_EXECUTORCH_SOURCE": ""}
    for name, value, message in [
        ("RUNNER_MODEL", tmp_path / "absent.pte", "there is no such file"),
        ("RUNNER_MODEL", __file__, "is not an ExecuTorch program"),
        ("RUNNER_TEMP_POOL", "64K", "takes a positive number of bytes"),
        ("RUNNER_EXECUTORCH_SOURCE", tmp_path, "is not an ExecuTorch checkout"),
    ]:
        result = configure(RUNNER, tmp_path, CMAKE_PREFIX_PATH=executorch, **good | {name: value})
        assert result.returncode != 0
        assert message in " ".join(result.stderr.split())
