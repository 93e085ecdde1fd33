"""Whatever gen-ci writes, GitHub's own parser accepts."""

import json
import random
from contextlib import suppress

from gen_ci.errors import InvalidFileError
from gen_ci.pipeline.project import load
from gen_ci.workflow.render import render
from rig import REPOSITORY
from rig.git import git

TEXTS = ("plain", "on", "3.10", "null", "it's", '"q"', "a: b #c", "é\u2028", "- [x]", "*a", "}}")
STEP = {"run": "true", "if": "failure()", "env": {"A": "${{ github.sha }}"}}


def random_matrix(rng):
    def some(**choices):
        return {key: rng.choice(values) for key, values in choices.items() if rng.random() < 0.3}

    images = "debian:12", {"image": "debian:12", "options": rng.choice(TEXTS)}
    private_image = {"image": "a/b", "username": rng.choice(TEXTS), "password_secret": "PASSWORD"}
    runners = "big", ["self-hosted", "null"], {"group": "on"}, {"variable": "R", "default": "it's"}
    stages = {}
    for name in rng.sample(["build", "on", "test_1", "null", "y"], rng.randint(1, 4)):
        stages[name] = {"run": "true"} | some(
            needs=[*stages] or [[]],
            cores=["all", "open"],
            variants=[{"opt": ["O2", "Os"]}, {"seed": list(range(40))}],
            runner=runners,
            container=[*images, private_image],
            concurrency=[*TEXTS, {"group": "board-{core}", "queue": "single"}],
            permissions=[{"packages": "read"}, {"id-token": "write", "contents": "write"}],
            submodules=[True, "recursive", rng.sample(TEXTS, 2)],
            history=[True],
            env=[{"A": rng.choice(TEXTS), "B": "${{ github.ref }}-${{ inputs.word }}"}],
            secrets=["TOKEN"],
            python=["3.12"],
            timeout=[1, 7200],
            before=[[STEP]],
            after=[[STEP]],
            compare=[True],
            cache=[False, {"public": True}],
            artifacts=["out"],
            ignore=["*.md"],
        )
    inputs = {"inputs": {"word": rng.choice(TEXTS)}}
    raw = {"steps": [STEP]} | some(needs=[*stages], container=images, name=TEXTS)
    return {
        "name": rng.choice(TEXTS),
        "tool": rng.choice(["./a b", "./gen_ci.whl", f"git+https://example.org/a@{'1' * 40}"]),
        "repository": "acme/firmware",
        "triggers": inputs | some(schedule=["0 3 * * *"], reviewed_tags=["ok/*"], tags=["v*"]),
        "toolchains": {"vendor": {"license": {"secret": "LICENCE"}} | some(container=images)},
        "cores": {"open": some(runner=runners), "dsp": {"toolchain": "vendor"}},
        "stages": stages,
    } | some(runner=runners, container=images, deployments=[True], jobs=[{"raw": raw}])


def faults(bundle, workflows):
    parsed = zip(workflows, bundle.parse(list(workflows.values())), strict=True)
    return {name: each["errors"] for name, each in parsed if each["errors"]}


def test_every_committed_workflow(bundle):
    places = "*/.github/workflows/*.yml", "workflows_out/*.yml", "tests/workflow/golden/*.yml"
    headers_alone = ":(exclude)tests/vendoring/released"
    names = git(REPOSITORY, "ls-files", *places, headers_alone).splitlines()
    assert len(names) >= 10
    assert faults(bundle, {name: (REPOSITORY / name).read_text() for name in names}) == {}


def test_random_matrices(bundle, tmp_path):
    file, workflows = tmp_path / "matrix.yaml", {}
    for seed in range(100):
        file.write_text(json.dumps(random_matrix(random.Random(seed))))
        with suppress(InvalidFileError):
            workflows[seed] = render(load(file))
    assert len(workflows) >= 40
    assert faults(bundle, workflows) == {}


def test_the_parser_refuses_a_faulty_workflow(bundle):
    text = "on: push\njobs: {a: {runs-on: x, needs: b, steps: [{run: 'true'}]}}"
    assert faults(bundle, {"needs": text, "key": text.replace("needs", "need")}).keys() == {
        "needs",
        "key",
    }
