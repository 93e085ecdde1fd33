"""The rules on a finished job, each on the smallest job that keeps or breaks it."""

import pytest

from gen_ci.matrix.raw import WorkflowJob
from gen_ci.pipeline.project import load
from gen_ci.workflow.decisions import HAS_CACHE, IS_GUARDED, PlannedJob, StageSteps
from gen_ci.workflow.verify import broken_rules

GATE = "needs.gate.outputs.licensed == 'true'"
PIN = "a" * 40
RUN = {"run": "gen-ci run a"}
WORK = StageSteps("a", None, (), (), None, False, (), None, "reports", ())


@pytest.fixture
def broken(write_matrix):
    matrix = load(write_matrix("stages: {a: {run: x}}")).matrix

    def rules(keys, is_raw=False, **decided):
        job = WorkflowJob.from_mapping(
            {"needs": ["gate"], "timeout-minutes": 5, "steps": [RUN]} | keys
        )
        raw = job if is_raw else None
        planned = PlannedJob("stage", "a", "a", "x", 5, command=RUN["run"], raw=raw, **decided)
        return list(broken_rules(matrix, planned, job))

    return rules


@pytest.mark.parametrize(
    ("condition", "is_safe"),
    [
        (f"${{{{ {GATE} }}}}", True),
        (f"${{{{ {GATE} && (a || (b || c)) && d}}}}", True),
        (f"${{{{ {GATE} && a == ')||}}}}' }}}}", True),
        (f"${{{{ {GATE} && (a)}}}}", True),
        (f"${{{{ {GATE} || a }}}}", False),
        (f"${{{{ {GATE} && (a) || (b) }}}}", False),
        (f"${{{{ {GATE} && a) && (b }}}}", False),
        (f"${{{{ {GATE} && (a }}}}", False),
        (f"${{{{ {GATE} }}}} ${{{{ a }}}}", False),
        (f"${{{{ {GATE} }}}} ", False),
        (f"${{{{ {GATE} && a", False),
        (f"${{{{ !{GATE} }}}}", False),
    ],
)
def test_a_licensed_job_cannot_start_without_the_gates_word(broken, condition, is_safe):
    expected = [] if is_safe else ["its `if` must be one expression with balanced brackets"]
    assert broken({"if": condition}, licensed=True) == expected


@pytest.mark.parametrize(
    ("keys", "wanted"),
    [
        ({"permissions": "write-all"}, "`id-token: write`"),
        ({"permissions": {"id-token": "write"}}, "`id-token: write`"),
        ({"permissions": "read-all"}, None),
        ({"permissions": {"id-token": "none", "contents": "write"}}, None),
        ({"environment": "other"}, "an environment"),
        ({"env": {"A": "${{ secrets.A }}"}}, "a secret"),
        ({"env": {"A": "${{ secrets.GITHUB_TOKEN }} secrets.A"}}, None),
    ],
)
def test_an_open_job_has_no_privilege(broken, keys, wanted):
    found = [message.partition(",")[0] for message in broken(keys)]
    assert found == ([f"it uses {wanted}"] if wanted else [])


@pytest.mark.parametrize(
    ("action", "path", "condition", "work", "is_allowed"),
    [
        ("upload-artifact", "reports", IS_GUARDED, WORK, True),
        ("upload-artifact", "reports", IS_GUARDED, None, False),
        ("upload-artifact", "reports", None, WORK, False),
        ("upload-artifact", "a.tar", None, WORK._replace(artifact_file="a.tar"), True),
        ("upload-artifact", "a.tar", "always()", WORK._replace(artifact_file="a.tar"), False),
        ("upload-artifact", "a.tar", None, WORK, False),
        ("upload-pages-artifact", "reports", IS_GUARDED, WORK, False),
        ("cache/save", "gen-ci-out/cache", HAS_CACHE, WORK._replace(keeps_cache=True), True),
        ("cache/save", "gen-ci-out/cache", HAS_CACHE, WORK, False),
        ("Cache", "gen-ci-out/cache", HAS_CACHE, WORK._replace(keeps_cache=True), False),
        ("cache/restore", "anything", None, WORK, True),
    ],
)
def test_what_a_licensed_job_may_publish(broken, action, path, condition, work, is_allowed):
    step = {"uses": f"actions/{action}@{PIN}", "with": {"path": path}, "if": condition}

    def refused(environment):
        keys = {"if": f"${{{{ {GATE} }}}}", "environment": environment, "steps": [RUN, step]}
        messages = broken(keys, licensed=True, work=work)
        return [message.partition(" could publish ")[0] for message in messages]

    assert refused("Licensed") == ([] if is_allowed else [f"actions/{action}"])
    assert refused("docs") == refused("pages") == []  # these cannot reach the store


def test_a_raw_job_reads_only_the_jobs_that_it_needs(broken):
    def reading(text):
        return broken({"needs": ["Build-m4"], "env": {"A": f"${{{{ {text} }}}}"}}, is_raw=True)

    assert reading("needs.build-M4.result == 'needs.other'") == []
    assert "'build'" in reading("needs.build.result")[0]


def test_an_expression_in_a_script_is_quoted_up_to_60_characters(broken):
    (message,) = broken({"steps": [RUN, {"run": "${{" + "a" * 99 + "}}"}]})
    assert message.startswith("${{" + "a" * 60 + "}} in a script invites injection")
