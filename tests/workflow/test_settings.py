"""Triggers, runners, permissions, concurrency and caches, as the workflow has them."""

import json
import re
import subprocess

import pytest
import yaml

from gen_ci.changes.skips import skipped_jobs
from gen_ci.errors import InvalidFileError
from gen_ci.matrix.events import EVENTS
from gen_ci.pipeline.project import load
from gen_ci.pipeline.trust import Event
from gen_ci.workflow.render import render

MAKE = "stages: {a: {run: make}}"


@pytest.fixture
def workflow(write_matrix):
    return lambda text: yaml.safe_load(render(load(write_matrix(text))))


def test_actionlint_knows_every_event_and_type(write_matrix, need, tmp_path):
    events = {
        name: {"types": kind.types.split()} if kind.types else "" for name, kind in EVENTS.items()
    }
    inputs = {
        "a": "text",
        "b": {"type": "boolean", "default": True},
        "c": {"type": "number", "default": 2},
        "d": {"type": "choice", "options": ["x", "1"], "required": True},
    }
    env = {name.upper(): f"${{{{ inputs.{name} }}}}" for name in inputs}
    matrix = {
        "repository": "a/b",
        "triggers": {"events": events, "inputs": inputs},
        "stages": {"a": {"run": "x", "env": env, "secrets": "KEY"}},
    }
    (tmp_path / "out.yml").write_text(render(load(write_matrix(yaml.safe_dump(matrix)))))
    result = subprocess.run(
        [need("actionlint"), tmp_path / "out.yml"], capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("[self-hosted, lab]", ["self-hosted", "lab"]),
        ("{group: lab}", {"group": "lab"}),
        ("{group: lab, labels: dsp}", {"group": "lab", "labels": "dsp"}),
        ("{variable: V, default: [a, b]}", """${{ vars.V || fromJSON('["a", "b"]') }}"""),
    ],
)
def test_every_job_gets_the_runner(workflow, typed, written):
    jobs = workflow(f"runner: {typed}\n{MAKE}")["jobs"]
    assert [job["runs-on"] for job in jobs.values()] == [written] * 3


def test_a_board(workflow):
    jobs = workflow("""
        cores: {evk: {runner: evk}}
        stages:
          build: {cores: all, runner: large, permissions: {packages: read}, run: x}
          flash: {needs: build, concurrency: "board-{core}", run: x}
        jobs: {msvc: {runs-on: windows-latest, if: false, steps: [{run: x}]}}
    """)["jobs"]
    assert [jobs[name]["runs-on"] for name in ("build-evk", "flash-evk")] == ["large", "evk"]
    assert jobs["build-evk"]["permissions"] == {"contents": "read", "packages": "read"}
    assert jobs["flash-evk"]["concurrency"] == {"group": "board-evk", "queue": "max"}
    assert jobs["msvc"]["if"] == "${{ false }}"


@pytest.mark.parametrize(("key", "extra"), [("", {"deployment": False}), ("deployments: true", {})])
def test_an_id_token_makes_a_stage_licensed(workflow, key, extra):
    job = workflow(
        f"{key}\nrepository: a/b\nstages: {{a: {{run: x, permissions: {{id-token: write}}}}}}"
    )["jobs"]["a"]
    assert job["environment"] == {"name": "licensed", **extra}
    assert "steps.gen-ci.outputs.guarded == 'true'" in job["steps"][-2]["if"]


def test_a_fork_skips_a_toolchain_that_only_a_variable_finds(write_matrix):
    project = load(
        write_matrix("""
        toolchains: {a: {installed: {variable: HOME_A}}, b: {installed: {variable: B, default: /b}}}
        cores: {a: {toolchain: a}, b: {toolchain: b}}
        stages: {build: {cores: all, run: x}}
    """)
    )
    ((job, reason),) = skipped_jobs(project, Event("pull_request", "fork")).items()
    assert job == "build-a"
    assert "HOME_A" in reason
    assert "skipped)['build-a']" in render(project)
    assert skipped_jobs(project, Event("pull_request")) == {}


def after(uses, path, condition, cache="true"):
    step = json.dumps({"uses": uses, "if": condition, "with": {"path": path}})
    stage = f"cmake: {{}}, secrets: K, cache: {cache}, after: [{step}]"
    return f"repository: a/b\nstages: {{a: {{{stage}}}}}"


GUARDED = "${{ !cancelled() && steps.gen-ci.outputs.cache == 'true' }}"
SAVE, LEAK = "actions/cache/save@v5.0.5", "could publish the toolchain"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (after(SAVE, "gen-ci-out/cache", GUARDED), LEAK),
        (after(SAVE, "gen-ci-out/cache", "always()", "{public: true}"), LEAK),
        (after(SAVE, "gen-ci-out/downloads", GUARDED, "{public: true}"), LEAK),
        (after("actions/upload-artifact@v7.0.0", "gen-ci-out/reports/a", "always()"), LEAK),
        ("triggers: {events: {pull_request_target: }}", "pull_request_target is refused"),
        ("triggers: {events: {workflow_run: {}}}", "workflow_run is refused"),
        ("triggers: {events: {relase: {}}}", "did you mean 'release'?"),
        ("triggers: {events: {release: {types: publish}}}", "did you mean 'published'?"),
        ("triggers: {events: {pull_request: {paths: a}}}", "would wait for ever"),
        ("triggers: {events: {pull_request: {types: labeled}}}", "opened and synchronize"),
        ("triggers: {inputs: {a: {type: boolean, default: maybe}}}", "not a value of this boolean"),
        ("triggers: {tags: ['!v*']}", "only takes away"),
        ("triggers:\n  branches: main, develop", "as [main, develop]"),
        ("triggers:\n  branches: main develop", "as [main, develop]"),
        ("ignore: /docs/,/site/", "as [/docs/, /site/]"),
        ("runner: self-hosted, linux", "as [self-hosted, linux]"),
        ("runner: windows-latest", "only on Linux"),
        ("cores: {a: {runner: [self-hosted, macOS]}}", "only on Linux"),
        ("cores: {a: {env: {LIST: a,b}}}", "'b' is read as a key with no value"),
        ("cores: {a: {env: {A: \u201cb\u201d}}}", "YAML does not take \u201c for a quote"),
        ("stages: {a: {run: test $A = \u2018b\u2019}}", "the shell does not take \u2018"),
        ("stages: {a: {run: x, permissions: {package: read}}}", "did you mean 'packages'?"),
        ("stages: {a: {run: x, after: [{run: x, id: i}, {run: x, id: i}]}}", "'i' is used twice"),
        ("jobs: {b: {uses: ./b.yml, runs-on: x}}", "takes no `runs-on` beside `uses`"),
    ],
    ids=lambda text: text[-40:],
)
def test_refused(workflow, text, message):
    with pytest.raises(InvalidFileError, match=re.escape(message)):
        workflow(text if "stages:" in text else f"{text}\n{MAKE}")


def test_typographic_quotes_are_text_where_they_cannot_be_meant_as_quotes(workflow):
    script = 'echo "\u201ca\u201d" don\u2019t # \u201cb\u201d'
    assert workflow(f"stages:\n  a:\n    run: |\n      {script}")["jobs"]["a"]


def test_every_named_matrix_is_written_and_checked(write_matrix, gen_ci):
    write_matrix(MAKE, "other.yaml", "Other")
    write_matrix(MAKE)
    both = "-f", "other.yaml", "-f", "matrix.yaml"
    assert (gen_ci().returncode, gen_ci(*both, "--check").returncode) == (0, 1)
    assert (gen_ci(*both).returncode, gen_ci(*both, "--check").returncode) == (0, 0)
    assert "takes one matrix" in gen_ci(*both, "plan").stderr


def test_plan_refuses_what_generating_refuses(write_matrix, gen_ci):
    write_matrix("stages: {a: {run: x, after: [{run: 'echo ${{ github.head_ref }}'}]}}")
    assert "invites injection" in gen_ci("plan").stderr
