"""Which models a core skips, and which of its kernels they leave unreached."""

import shutil
from pathlib import Path

import pytest

from gen_ci.errors import InvalidFileError
from gen_ci.executorch.hooks import coverage
from gen_ci.executorch.model import Method
from gen_ci.pipeline.project import Coverage, load
from rig.pte import build_model


def test_only_a_model_that_runs_and_guards_reaches_its_operators(tree):
    tree.kernels("add", "mul", "neg", "sub")
    needs = {"runs": ["add"], "lacks": ["mul", "exp"], "broken": ["neg"]}
    models = {
        test: build_model(
            tree.root / f"{test}.pte",
            [Method("forward", [f"aten::{name}.out" for name in names], (), ())],
        )
        for test, names in needs.items()
    }
    models["damaged"] = tree.write("damaged.bpte", "it must run and fail, not be skipped")
    project = load(tree.root / "matrix.yaml")
    assert coverage(project, project.jobs["build-dsp1"], tree.root, models, ["broken"]) == Coverage(
        skips={"lacks": "dsp has no kernel for aten::exp.out"},
        unreached=["aten::mul.out", "aten::neg.out", "aten::sub.out"],
        goals="the family's 4 kernel entries",
        total=4,
    )


def test_the_list_is_that_of_the_jobs_own_folder(tree, tmp_path_factory):
    tree.kernels("add")
    folder = shutil.copytree(tree.root, tmp_path_factory.mktemp("job") / "folder")
    tree.kernels("add", "mul")
    project = load(tree.root / "matrix.yaml")
    job = project.jobs["build-dsp1"]
    models = {"m": build_model(folder / "m.pte", [Method("forward", ["aten::mul.out"], (), ())])}
    assert list(coverage(project, job, folder, models, []).skips) == ["m"]

    (listed,) = folder.rglob("functions_dsp.yaml")
    listed.write_text("no list")
    with pytest.raises(InvalidFileError) as error:
        coverage(project, job, folder, models, [])
    assert Path(error.value.findings[0].file).resolve() == tree.root / listed.relative_to(folder)
