import json

import jsonschema
import pytest
import yaml

from gen_ci.matrix import reader
from gen_ci.matrix.schema import schema
from gen_ci.pipeline.project import load
from rig import REPOSITORY

MATRICES = [
    REPOSITORY / "matrix.yaml",
    *sorted(REPOSITORY.glob("examples/*/matrix.yaml")),
    *sorted(REPOSITORY.glob("tests/workflow/golden/*.yaml")),
]
VALIDATOR = jsonschema.Draft202012Validator(schema())


def test_the_command_prints_a_valid_schema_that_describes_every_key(gen_ci):
    printed = json.loads(gen_ci("schema").stdout)
    VALIDATOR.check_schema(printed)
    for model in (printed, *printed["$defs"].values()):
        assert [key for key, spec in model["properties"].items() if "description" not in spec] == []


@pytest.mark.parametrize("path", MATRICES, ids=lambda path: str(path.relative_to(REPOSITORY)))
def test_accepts_each_matrix_typed_or_all_quoted(path):
    VALIDATOR.validate(yaml.safe_load(path.read_bytes()))
    VALIDATOR.validate(reader.read(path).data)


def test_accepts_what_an_editor_gives_another_type(write_matrix):
    path = write_matrix("""
        triggers: {schedule: 0 8 * * *, branches: 1.0}
        cores:
          a: {cmake: {A: ON, B: 010, C: ~, D: }, memory: {m: {origin: 0x10, size: 4K}}}
        stages:
          a: {run: true, python: 3.10, submodules: TRUE, nightly: 1, timeout: "5"}
          b: {tests: {t: {program: 7, args: 1, expect: {values: {equal: 2, tolerance: 1e-3}}}}}
    """)
    load(path)
    VALIDATOR.validate(yaml.safe_load(path.read_bytes()))


@pytest.mark.parametrize("stage", [{"rnu": "x"}, {"run": {}}, {"cmake": "x"}, {"timeout": 0}])
def test_refuses_mistakes(stage):
    assert not VALIDATOR.is_valid({"name": "x", "tool": "./x", "stages": {"a": stage}})
