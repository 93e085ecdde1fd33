"""Raw steps, raw jobs and templates, and the rules that hold for them."""

import re
import shutil

import pytest
import yaml

from gen_ci.errors import InvalidFileError
from gen_ci.pipeline.project import load
from gen_ci.resources import TEMPLATES
from gen_ci.workflow.render import render

PIN = "a" * 40
STAGE = "stages: {a: {run: x}}\n"
HOME = "repository: acme/fw\n"


def jobs(path):
    return yaml.safe_load(render(load(path)))["jobs"]


@pytest.mark.parametrize(
    "privilege",
    [
        "permissions: {id-token: write}",
        "permissions: write-all",
        "environment: release",
        "env: {KEY: '${{ secrets.KEY }}'}",
        "env: {ALL: '${{ toJSON(Secrets) }}'}",
    ],
)
def test_a_privileged_raw_job_is_licensed(write_matrix, privilege):
    raw = f"jobs: {{b: {{if: vars.A || vars.B, needs: a, steps: [{{run: x}}], {privilege}}}}}"
    job = jobs(write_matrix(HOME + STAGE + raw))["b"]
    assert job["if"] == "${{ needs.gate.outputs.licensed == 'true' && (vars.A || vars.B) }}"
    assert job["needs"] == ["gate", "a"]


def test_raw_jobs_take_part_in_needs(write_matrix):
    result = jobs(
        write_matrix("""
        cores: {x: {}, y: {}}
        stages:
          build: {needs: first, cores: all, run: x}
        jobs:
          first: {steps: [{run: x, env: {T: "${{ secrets.GITHUB_TOKEN }}"}}]}
          last: {needs: build, uses: ./.github/workflows/last.yml}
        """)
    )
    assert result["build-x"]["needs"] == ["first"]
    assert result["last"]["needs"] == ["build-x", "build-y"]
    assert result["result"]["needs"] == ["drift", "first", "build-x", "build-y", "last"]
    assert result["first"]["timeout-minutes"] == 60
    assert "if" not in result["first"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "stages: {a: {run: x, after: [{run: 'echo ${{ github.head_ref }}'}]}}",
            "invites injection",
        ),
        (
            "stages: {a: {run: x, after: [{uses: ./script, with: {script: '${{ env.X }}'}}]}}",
            "invites injection",
        ),
        (STAGE + "jobs: {b: {steps: [{run: '${{ env.X }}'}]}}", "jobs.b: ${{ env.X }} in a script"),
        ("stages: {a: {run: x, env: {K: '${{ secrets.K }}'}}}", "it uses a secret, which only"),
        (
            f"stages: {{a: {{run: x, env: {{K: '${{{{ {'x' * 21_001} }}}}'}}}}}}",
            "21,000 characters",
        ),
        ("stages: {a: {run: x, after: [{uses: 'docker://alpine'}]}}", "docker://IMAGE@sha256"),
        (
            HOME + STAGE + "jobs: {b: {environment: {name: Licensed}, "
            f"steps: [{{uses: actions/cache/save@{PIN}}}]}}}}",
            "actions/cache/save could publish",
        ),
        ("stages: {a: {run: x, secrets: K}}", "missing key 'repository'"),
        (
            HOME
            + f"stages: {{a: {{run: x, secrets: K, before: [{{uses: actions/cache@{PIN}}}]}}}}",
            "actions/cache could publish the toolchain or licence",
        ),
        (
            HOME
            + "stages: {a: {run: x, secrets: K, after: [{uses: actions/upload-artifact@v7.0.0}]}}",
            "could publish the toolchain or licence",
        ),
        (
            HOME + STAGE + "jobs: {b: {environment: e, if: 'vars.A) || (true', steps: [{run: x}]}}",
            "jobs.b.if: unexpected ')'",
        ),
    ],
    ids=lambda value: value[:40],
)
def test_refused(write_matrix, text, expected):
    with pytest.raises(InvalidFileError, match=re.escape(expected)):
        jobs(write_matrix(text))


def test_a_raw_job_can_be_switched_off(write_matrix):
    job = jobs(write_matrix(STAGE + "jobs: {b: {if: false, steps: [{run: x}]}}"))["b"]
    assert job["if"] == "${{ false }}"


@pytest.mark.parametrize(
    ("template", "old", "new", "expected"),
    [
        ("job.yml.j2", "if job.condition", "if false", "its `if` must be"),
        ("jobs/result.yml.j2", "toJSON(needs)", "secrets.KEY", "it uses a secret"),
        ("steps/install.yml.j2", "<< SETUP_UV >>", "astral-sh/setup-uv@v10", "is not pinned"),
        ("steps/work.yml.j2", "<< work.reports_folder >>", ".", "could publish"),
    ],
)
def test_the_rules_hold_for_gen_cis_own_templates(
    write_matrix, tmp_path, monkeypatch, template, old, new, expected
):
    edited = shutil.copytree(TEMPLATES, tmp_path / "shipped") / template
    edited.write_text(edited.read_text().replace(old, new))
    monkeypatch.setattr("gen_ci.workflow.render.TEMPLATES", tmp_path / "shipped")
    with pytest.raises(InvalidFileError, match=re.escape(expected)):
        jobs(write_matrix(HOME + "stages: {a: {run: x, secrets: K}}"))


@pytest.fixture
def override(write_matrix, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "blocks").mkdir()

    def generate(**blocks):
        for name, text in blocks.items():
            (tmp_path / f"blocks/{name}.j2").write_bytes(text.encode())
        return jobs(write_matrix("templates: blocks\nstages: {a: {run: x, cache: false}}"))

    return generate


@pytest.mark.parametrize("line_break", ["\x85", "\u2028", "\u2029"])
def test_no_line_break_that_only_yaml_1_1_knows_reaches_the_file(override, tmp_path, line_break):
    override(settings=f"runs-on: x # {line_break}timeout-minutes: 5")
    assert "# \n    timeout-minutes: 5\n" in render(load(tmp_path / "matrix.yaml"))


def test_templates_override_one_block_each(override):
    result = override(
        settings="\ufeffruns-on: [self-hosted, << job.stage >>]\r\ntimeout-minutes: 5",
        steps="- run: before\n<< super() >>\n",
    )
    assert result["a"]["runs-on"] == ["self-hosted", "a"]
    assert [step.get("run") for step in result["a"]["steps"][4:6]] == [
        "before",
        "exec gen-ci run a",
    ]
    checkout, _, uv = result["drift"]["steps"][:3]
    checkout["with"]["fetch-depth"] = 2  # a stage's job finds the changed lines
    assert result["a"]["steps"][0] == checkout
    assert result["a"]["steps"][2] == uv
    assert result["result"]["runs-on"] == "ubuntu-24.04"


@pytest.mark.parametrize(
    ("block", "text", "expected"),
    [
        ("chekout", "", "blocks/chekout.j2: unknown block 'chekout' (did you mean 'checkout'?)"),
        ("checkout", "\n<< jbo.id >>", "blocks/checkout.j2:2: 'jbo' is undefined"),
        ("checkout", "\n\n<% if %>", "blocks/checkout.j2:3: Expected an expression"),
        ("checkout", "<< job.__class__.__mro__ >>", "unsafe"),
        ("checkout", "- uses: actions/checkout@v4", "actions/checkout@v4 is not pinned"),
        ("checkout", "- a: [", "the result is not valid YAML"),
        ("checkout", "- just text", "must be a list of mappings"),
        ("steps", "- run: 'true'", "no step runs the stage"),
        ("settings", "runs-on: x", "every job needs `timeout-minutes`"),
        ("settings", "<< super() >>environment: cadence", "it uses an environment"),
        ("settings", "<< super() >>permissions: {id-token: write}", "`id-token: write`"),
        ("settings", "<< super() >>continue-on-error: true", "would hide its failure"),
        ("settings", "<< super() >>name: again", "duplicate key 'name'"),
        ("settings", "<< super() >>'environment': &e {name: x}", "it uses an environment"),
        ("settings", '<< super() >>env: {K: "\\x24{{ secrets.K }}"}', "it uses a secret"),
        ("settings", "<< super() >>snapshot: ${{ secrets.K }}", "it uses a secret"),
        ("settings", "<< super() >><< '<<' >>: {environment: x}", "does not merge"),
        ("settings", "<< super() >>? [a]\n: b", "a key must be text"),
        ("checkout", "- run: 'never closed", "the result is not valid YAML"),
        ("checkout", "- run: [a]", "`run` takes text"),
        ("checkout", "- run: a # \u2028- uses: a/b@v1", "a/b@v1 is not pinned"),
        ("checkout", "- run: \x01", "unacceptable character"),
        ("checkout", "- &loop {with: *loop}", "nested more than 40 levels"),
        ("checkout", "- << '[' * 60 >><< ']' * 60 >>", "nested more than 40 levels"),
        (
            "checkout",
            "- &a0 [x]\n<% for n in range(30) %>"
            "- &a<< n + 1 >> [*a<< n >>, *a<< n >>]\n<% endfor %>",
            "more than 200,000 values",
        ),
        ("access", "", "unknown block 'access'"),
    ],
)
def test_bad_templates(override, block, text, expected):
    with pytest.raises(InvalidFileError, match=re.escape(expected)):
        override(**{block: text})
