"""A stage's scripts work as the steps of a workflow do, on a laptop too."""

import json
import re

import pytest

IN_ACTIONS = {"GITHUB_ACTIONS": "true"}


def stage(**keys):
    return f"stages: {{s: {json.dumps(keys)}}}"


@pytest.mark.parametrize("env", [{}, IN_ACTIONS])
def test_what_a_script_exports_reaches_all_that_follows(run, write, env):
    write("sdk/bin/tool", '#!/bin/sh\necho "tool says $NOTE"')
    write("check", "#!/bin/sh\ntool")
    matrix = stage(
        env={"SDK": "the stage's"},
        setup=[
            'echo SDK=a=b >> "$GITHUB_ENV"; echo "$PWD/sdk/bin" >> "$GITHUB_PATH"',
            'printf "NOTE<<END\\none\\ntwo\\nEND\\n" >> "$GITHUB_ENV"',
            'echo x=1 >> "$GITHUB_OUTPUT"',
        ],
        run='test "$SDK" = a=b',
        tests={"t": {"program": "check", "expect": {"contains": "tool says one\ntwo"}}},
    )
    result = run(matrix, env=env)
    assert result.returncode == 0, result.stderr
    assert env or run(matrix, "--no-setup").returncode == 0


def test_exports_reach_later_steps_even_of_a_job_that_fails(run, marks):
    files = {"GITHUB_ENV": marks / "env", "RUNNER_TEMP": marks}
    script = 'echo A=1 >> "$GITHUB_ENV"; printf "/a\\n/b\\n" >> "$GITHUB_PATH"; false'
    assert run(stage(run=script), env=IN_ACTIONS | files).returncode == 1
    assert re.fullmatch(r"A<<(\S+)\n1\n\1\n", (marks / "gen-ci-later/env").read_text())
    assert not (marks / "env").exists()  # or every action would get it
    assert (marks / "gen-ci-later/path").read_text() == "/a\n/b\n"


@pytest.mark.parametrize("line", ["no sign", "A<<END"])
def test_a_malformed_export_fails(run, line):
    result = run(stage(run=f'echo "{line}" >> "$GITHUB_ENV"'))
    assert result.returncode == 1
    assert "GITHUB_ENV" in result.stderr.splitlines()[-2]


COMMANDS = """
echo ::group::Fetching
echo '::warning file=a.c,line=3::50%25 full'
echo ::set-env name=A::1
echo ::stop-commands::pause; echo ::error::only text; echo ::pause::
echo ::notice::done
"""


def test_its_workflow_commands_reach_github(run):
    log = run(stage(run=COMMANDS), env=IN_ACTIONS).stderr
    assert re.findall(r"(?m)^::.*", log) == [
        "::group::Fetching",
        "::warning file=a.c,line=3::50%25 full",
        "::notice::done",
        "::endgroup::",
    ]


def test_on_a_laptop_they_read_as_sentences(run):
    assert "\n-- Fetching\na.c:3: warning: 50% full\n" in run(stage(run=COMMANDS)).stderr


@pytest.mark.parametrize("env", [{}, IN_ACTIONS])
def test_a_masked_value_is_hidden_from_then_on(run, write, tmp_path, env):
    write("tell", "#!/bin/sh\ncat $MARKS/token")
    script = 'echo tok-$$-1234 > $MARKS/token; echo "::add-mask::$(./tell)"; ./tell'
    tests = {"t": {"program": "tell", "expect": {"contains": "never"}}}
    result = run(stage(run=script, tests=tests), env=env)
    reports = [file.read_text() for file in tmp_path.glob("gen-ci-out/reports/s/*")]
    shown = re.findall(r"(?m)^.*tok-\d+-1234", "".join([result.stdout, result.stderr, *reports]))
    assert [line.startswith("::add-mask::") for line in shown] == ([True] if env else [])
    assert "\n***\n" in result.stderr


@pytest.mark.parametrize(
    ("script", "named"),
    [
        ("true\nfalse | cat\ntrue", "`false | cat`, line 2"),
        ("# why\n\ntest -e nothing || exit 3\ntrue", "`test -e nothing || exit 3`, line 3"),
        ("f() {\n  false\n}\nf one\ntrue", "`f one`, line 4"),
        ("true\nls \\\n  nothing\ntrue", "`ls \\`, line 2"),
        ("set +e\nfalse\nset -e\n(true; false)", "`(true; false)`, line 4"),
        ("echo false > other\nsource ./other", "`source ./other`, line 2"),
    ],
)
def test_a_failed_script_names_its_line(run, script, named):
    assert f"gen-ci: s: {named} of its `run` script, exited" in run(stage(run=script)).stderr


def test_noting_lines_leaves_exit_codes_alone(run):
    assert run(stage(run="true\nexit\nfalse")).returncode == 0
    assert "exited with 7" in run(stage(run="set +e\n(exit 7)\nexit")).stderr


def test_scripts_start_in_the_stages_directory(run, write):
    write("fw/Makefile", "all: ; touch app")
    assert run(stage(directory="fw", run="make", artifacts="fw/app")).returncode == 0
    result = run(stage(directory="nowhere", run="make"))
    assert result.returncode == 2
    assert "s.directory: there is no folder" in result.stderr


def test_a_licence_that_a_failing_script_wrote_is_kept_out_of_the_reports(run, tmp_path):
    script = "echo FEATURE cc SIGN=$RANDOM-0123456789 > own.dat; mkdir -p $R; cp own.dat $R"
    env = {"LM_LICENSE_FILE": "own.dat", "R": "gen-ci-out/reports/s"}
    assert run(stage(env=env, setup=f"{script}; false", run="true")).returncode == 1
    assert {file.name for file in tmp_path.glob("gen-ci-out/reports/s/*")} == {
        "result.json",
        "summary.md",
    }
