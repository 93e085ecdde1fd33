"""Which jobs an event skips, and the reason that each is given.

tests/workflow/test_trust.py holds these answers against GitHub's evaluator.
"""

import pytest

from gen_ci.changes.skips import skippable_jobs, skipped_batches, skipped_jobs
from gen_ci.executorch import hooks
from gen_ci.pipeline import trust
from gen_ci.pipeline.project import load
from gen_ci.pipeline.trust import Event

MATRIX = """
    repository: acme/fw
    triggers:
      schedule: 0 3 * * *
      events: {release: , issue_comment: , pull_request_review: }
    toolchains:
      found: {installed: {variable: KIT}}
      fixed: {installed: {variable: KIT, default: /kit}}
    cores: {found: {toolchain: found}, fixed: {toolchain: fixed}}
    stages:
      open: {cores: all, run: x}
      paid: {cores: found, run: x, secrets: KEY}
      after: {needs: paid, cores: [], run: x}
      soak: {nightly: true, run: x}
    jobs:
      raw: {environment: release, steps: [{run: x}]}
"""
NIGHTLY = {"soak": "it runs only on the schedule and on manual runs"}
UNSEEN = {
    "open-found": "this pull request cannot see the variable KIT, which locates the toolchain; "
    "to run it, give toolchains.found.installed a `default`"
}


def unlicensed(reason):
    return {"paid-found": reason, "raw": reason, "after": "it needs paid-found, which is skipped"}


def outsider(who):
    remedy = "a maintainer pushes the reviewed commit to a branch here, for a new pull request"
    return UNSEEN | unlicensed(f"a pull request from {who} gets no licence; to run it, {remedy}")


NO_ACCESS = unlicensed(
    "the event issue_comment does not prove write access, and so gets no licence; "
    "to run it, a maintainer starts a manual run"
)
NOT_SET_UP = unlicensed(
    "this fork has no licence set up; to run it, set the repository variables GEN_CI_LICENSED"
)


@pytest.mark.parametrize(
    ("event", "expected"),
    [
        (Event("schedule"), {}),
        (Event("workflow_dispatch"), {}),
        (Event("push"), NIGHTLY),
        (Event("release"), NIGHTLY),
        (Event("pull_request"), NIGHTLY),
        (Event("pull_request_review"), NIGHTLY),
        (Event("pull_request", "fork"), NIGHTLY | outsider("a fork")),
        (Event("pull_request", "dependabot"), NIGHTLY | outsider("Dependabot")),
        (Event("issue_comment"), NIGHTLY | NO_ACCESS),
        (Event("schedule", has_variables=False), {}),
        (Event("schedule", in_home_repository=False), {}),
        (Event("schedule", in_home_repository=False, has_variables=False), NOT_SET_UP),
    ],
)
def test_each_skipped_job_has_its_reason(write_matrix, event, expected):
    project = load(write_matrix(MATRIX))
    skipped = skipped_jobs(project, event)
    assert skipped == skipped_batches(project, skipped) == expected


def test_a_fork_is_pointed_to_the_first_reviewed_tag(write_matrix):
    path = write_matrix("triggers: {reviewed_tags: [a/*, b/*]}\nstages: {s: {run: x}}")
    reason = trust.why_unlicensed(load(path).matrix, Event("pull_request", "fork"))
    assert reason.endswith("to a tag that matches a/*")


def test_the_expression_names_only_the_events_that_prove_whose_code_runs(write_matrix):
    plain = trust.expression(load(write_matrix("stages: {s: {run: x}}")).matrix)
    assert "(github.event_name == 'pull_request' &&" in plain
    expression = trust.expression(load(write_matrix(MATRIX)).matrix)
    assert '["push", "schedule", "workflow_dispatch", "merge_group", "release"]' in expression
    assert '["pull_request", "pull_request_review"]' in expression


def test_the_jobs_that_an_event_can_skip_apart_from_trust(write_matrix):
    assert skippable_jobs(load(write_matrix(MATRIX))) == {"open-found", "soak"}


@pytest.mark.parametrize(
    ("top", "families", "stage", "optional"),
    [
        ("", "xy", "", set()),
        ("layout: {backend: b}", "xx", "", set()),
        ("layout: {backend: b}", "xy", "", {"s-a", "s-b"}),
        ("ignore: docs", "xx", "", {"s-a", "s-b"}),
        ("ignore: docs", "xx", "ignore: []", set()),
        ("", "xx", "ignore: docs", {"s-a", "s-b"}),
    ],
)
def test_the_jobs_that_a_change_can_leave_out(write_matrix, top, families, stage, optional):
    path = write_matrix(f"""
        {top}
        cores: {{a: {{family: {families[0]}}}, b: {{family: {families[1]}}}, c: {{}}}}
        stages: {{host: {{run: x}}, s: {{cores: [a, b], run: x, {stage}}}}}
    """)
    assert skippable_jobs(load(path)) == optional


def test_a_skipped_job_does_not_keep_what_it_needs(write_matrix):
    path = write_matrix("""
        triggers: {schedule: 0 3 * * *}
        stages:
          build: {run: x, ignore: docs}
          soak: {needs: build, nightly: true, run: x, ignore: docs}
    """)
    skipped = skipped_jobs(load(path, hooks), Event("pull_request", changed=("docs/a",)))
    assert skipped == NIGHTLY | {"build": "no changed file can affect it"}


@pytest.mark.parametrize(
    ("changed", "skipped"),
    [
        ("b/hifi/op.cpp", {"export", "build-h", "build-v", "only-v", "pack"}),
        ("b/vision/op.cpp", {"export", "build-h", "build-v"}),
        ("b/hifi/ops.py", {"only-v", "pack"}),
    ],
)
def test_artifacts_carry_whatever_affects_their_job(write_matrix, changed, skipped):
    path = write_matrix("""
        layout: {backend: b}
        cores: {h: {family: hifi}, v: {family: vision}}
        stages:
          export: {run: x, artifacts: out, ignore: "*.cpp"}
          build: {needs: export, cores: all, run: x, ignore: b/}
          only: {cores: v, run: x, artifacts: out}
          pack: {needs: only, cores: [], run: x, ignore: b/}
    """)
    assert (
        skipped_jobs(load(path, hooks), Event("pull_request", changed=(changed,))).keys() == skipped
    )


@pytest.mark.parametrize(
    ("condition", "events", "may_run"),
    [
        ("startsWith(github.ref, 'refs/tags/')", "", False),
        ("${{ github.ref == 'refs/heads/main' && vars.DEPLOY }}", "", False),
        ("vars.DEPLOY && (github.ref_type == 'tag' || github.event_name == 'push')", "", False),
        ("!startsWith(github.event_name, 'pull_request')", "", False),
        ("inputs.publish", "", False),
        ("github.event_name == 'push'", "workflow_call:", False),
        ("github.event_name == 'PULL_REQUEST'", "", True),
        ("github.ref_type == 'tag' || vars.ALWAYS", "", True),
        ("!(github.ref_type == 'tag' && vars.FROZEN)", "", True),
        ("contains(github.event.pull_request.labels.*.name, 'board')", "", True),
        ("github.ref == 'refs/pull/7/merge'", "", True),
        ("inputs.publish", "workflow_call:", True),
        ("github.ref_name == 'main'", "pull_request: {types: [opened, synchronize, closed]}", True),
    ],
)
def test_a_job_whose_if_rules_out_pull_requests_keeps_nothing_running(
    write_matrix, condition, events, may_run
):
    path = write_matrix(f"""
        triggers:
          inputs: {{publish: {{type: boolean, default: false}}}}
          events: {{{events} }}
        stages:
          build: {{run: x, ignore: docs}}
          release: {{needs: build, run: x, if: "{condition}"}}
    """)
    skipped = skipped_jobs(load(path, hooks), Event("pull_request", changed=("docs/a",)))
    assert list(skipped) == ([] if may_run else ["build"])


def test_a_job_with_no_family_is_affected_by_every_family(write_matrix):
    path = write_matrix("""
        layout: {backend: b}
        cores: {h: {family: hifi}, v: {family: vision}}
        stages:
          build: {cores: all, run: x}
          host: {run: x, ignore: docs}
    """)
    skipped = skipped_jobs(load(path, hooks), Event("pull_request", changed=("b/hifi/op.cpp",)))
    assert list(skipped) == ["build-v"]


def test_only_the_templates_are_read_as_templates(write_matrix, tmp_path):
    (tmp_path / "blocks").mkdir()
    for name in ("page.j2", "blocks/notes.txt"):
        (tmp_path / name).write_text("- run: docs/a.sh")
    path = write_matrix("templates: blocks\nstages: {s: {run: x, ignore: docs}}")
    assert list(skipped_jobs(load(path, hooks), Event("pull_request", changed=("docs/a.sh",)))) == [
        "s"
    ]
