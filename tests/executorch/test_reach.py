"""Which models a core skips, and which of its kernels they leave unreached."""

import shutil
from pathlib import Path
from unittest.mock import ANY

import pytest

from gen_ci.errors import InvalidFileError
from gen_ci.executorch.hooks import gaps
from gen_ci.executorch.model import Method
from gen_ci.pipeline.project import Gaps, load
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
    assert gaps(project, project.jobs["build-dsp1"], tree.root, models, ["broken"]) == Gaps(
        skips={"lacks": "dsp has no kernel for aten::exp.out"},
        unreached=["aten::mul.out", "aten::neg.out", "aten::sub.out"],
        goals="the family's 4 kernel entries",
        total=4,
        faults=ANY,
    )


def test_the_list_is_that_of_the_jobs_own_folder(tree, tmp_path_factory):
    tree.kernels("add")
    folder = shutil.copytree(tree.root, tmp_path_factory.mktemp("job") / "folder")
    tree.kernels("add", "mul")
    project = load(tree.root / "matrix.yaml")
    job = project.jobs["build-dsp1"]
    models = {"m": build_model(folder / "m.pte", [Method("forward", ["aten::mul.out"], (), ())])}
    assert list(gaps(project, job, folder, models, []).skips) == ["m"]

    (listed,) = folder.rglob("functions_dsp.yaml")
    listed.write_text("no list")
    with pytest.raises(InvalidFileError) as error:
        gaps(project, job, folder, models, [])
    assert Path(error.value.findings[0].file).resolve() == tree.root / listed.relative_to(folder)


MATRIX = """
layout: {backend: backend}
cores:
  dsp1: {family: dsp, simulator: {command: [sh, "{program}", "{args}"]}}
stages:
  test:
    cores: all
    reach: {dsp: %s}
    tests:
      ops: {each: "*.pte", program: pass.sh, args: "{each}", expect: {contains: ok}}
"""


def write_models(tree, *names):
    tree.write("pass.sh", "echo ok\n").chmod(0o755)
    return {
        f"ops/{name}.pte": build_model(
            tree.root / f"{name}.pte", [Method("forward", [f"aten::{name}.out"], (), ())]
        )
        for name in names
    }


@pytest.fixture
def faults(tree):
    def find(kernels, models, reach="{}", broken=(), also=None):
        tree.kernels(*kernels)
        tree.matrix(MATRIX % reach)
        project = load(tree.root / "matrix.yaml")
        files = write_models(tree, *models)
        return gaps(project, project.jobs["test-dsp1"], tree.root, files, broken, also).faults

    return find


def test_a_deleted_entry_is_a_fault_unless_its_test_is_excused(faults):
    assert faults(["add", "mul"], ["add", "mul"]) == []
    lost, advice = faults(["add"], ["add", "mul"])
    assert lost == "ops/mul.pte is skipped: dsp has no kernel for aten::mul.out"
    assert "stages.test.reach.dsp.skipped" in advice
    for name in "mul.pte", "ops/mul.pte", "m*":
        assert faults(["add"], ["add", "mul"], f"{{skipped: {{not written: [{name}]}}}}") == []


def test_a_new_entry_needs_a_test_an_excuse_or_a_broken_mark(faults):
    assert faults(["add", "mul"], ["add"])[0] == "no test calls aten::mul.out"
    assert faults(["add", "mul"], ["add"], "{unreached: {no reference: ['aten::mul.out']}}") == []
    assert faults(["add", "mul"], ["add"], "{unreached: {only our models: ['*']}}") == []
    assert faults(["add", "mul"], ["add", "mul"], broken=["ops/mul.pte"]) == []


@pytest.mark.parametrize(
    ("reach", "words"),
    [
        ("{skipped: {why: [mul.pte, add.pte]}}", "ops/add.pte needs no excuse, so remove"),
        ("{skipped: {why: ['*.pte']}}", "ops/add.pte needs no excuse, so narrow"),
        ("{skipped: {why: [mul.pte, gone.pte]}}", "nothing that 'gone.pte' names is skipped"),
        ("{skipped: {why: mul.pte}, unreached: {why: ['*add*']}}", "names is unreached"),
    ],
)
def test_a_needless_excuse_is_a_fault_on_its_line(faults, reach, words):
    [fault] = faults(["add"], ["add", "mul"], reach)
    assert "matrix.yaml:7:" in fault
    assert words in fault


def test_a_further_list_runs_its_tests_but_does_not_hide_a_deleted_entry(faults, tree):
    also = tree.kernels("mul", family="further")
    lost, _ = faults(["add"], ["add", "mul"], also=also)
    assert lost == "aten::mul.out has a kernel, but no entry in functions_dsp.yaml"
    excuse = "{unlisted: {never listed: ['aten::mul.out']}}"
    assert faults(["add"], ["add", "mul"], excuse, also=also) == []
    assert faults(["add"], ["add"], excuse, also=also)[0] == "no test calls aten::mul.out"


def test_a_gap_fails_the_job_and_a_partial_run_claims_no_reach(tree, gen_ci):
    tree.matrix(MATRIX % "{}")
    write_models(tree, "add", "mul")
    tree.kernels("add", "mul")
    whole = gen_ci("run", cwd=tree.root)
    assert whole.returncode == 0
    assert "reach 2 of the family's 2" in whole.stdout
    partial = gen_ci("run", "--test", "add.pte", cwd=tree.root)
    assert partial.returncode == 0
    assert "reach" not in partial.stdout

    tree.kernels("add")
    lost = gen_ci("run", cwd=tree.root)
    assert lost.returncode == 1
    assert "ops/mul.pte is skipped" in lost.stdout + lost.stderr
