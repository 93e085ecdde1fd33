"""Which models a core skips, and which of its kernels they leave unreached."""

from gen_ci.executorch.coverage import Coverage, coverage
from gen_ci.executorch.model import Method
from gen_ci.pipeline.project import load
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
    assert coverage(project, project.jobs["build-dsp1"], models, ["broken"]) == Coverage(
        skips={"lacks": "dsp has no kernel for aten::exp.out"},
        unreached=["aten::mul.out", "aten::neg.out", "aten::sub.out"],
        entries=4,
    )
