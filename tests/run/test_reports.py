"""What a run publishes holds no secret, and a program's output stays text in it."""

import json
import re

LOUD = r"""
    #!/bin/bash
    echo '::error::one'; echo '  ::add-mask::two'; printf 'x\r::warning::three\n'
    echo 'see ##[error]four'
    printf '\xff\0\x1b]0;title\a]]><b>&\n'
    echo '  [0] <img/src=x>|[link](y)'
    for name in GITHUB_{ENV,OUTPUT,PATH,STATE,STEP_SUMMARY}; do
      if [[ -n ${!name-} ]]; then echo forged >> "${!name}"; fi
    done
"""


def test_a_tests_output_cannot_speak_to_github(run, write, tmp_path, verdicts):
    write("loud", LOUD)
    names = ["ENV", "OUTPUT", "PATH", "STATE", "STEP_SUMMARY"]
    files = {f"GITHUB_{name}": write(name, "") for name in names}
    matrix = """
        stages:
          s:
            tests: {t: {program: loud, expect: {values: {equal: 2}}}}
    """
    result = run(matrix, env=files | {"GITHUB_ACTIONS": "true"})
    log = result.stdout + result.stderr
    assert log.count("three") == 1
    assert re.findall(r"(?m)^\s*::(.*?)::", log) == ["error title=Test t", "error title=s"]
    assert "##[" not in log
    assert not any("forged" in file.read_text() for file in files.values())
    summary = files["GITHUB_STEP_SUMMARY"].read_text()
    assert "| t | failed |" in summary
    assert not {"<", "["} & set(summary)
    assert verdicts("s") == {"t": "value 0 is <img/src=x>|[link](y), not 2"}


def test_secrets_and_the_licence_are_masked_everywhere(run, write, tmp_path):
    write("vendor.dat", "SERVER host\nFEATURE XT_ISS SIGN=0123456789AB\n")
    write("tell", '#!/bin/sh\necho "  [0] $TOKEN"; echo "$FILLED"; cat vendor.dat')
    summary = write("summary", "")
    matrix = """
        repository: Acme/fw
        stages:
          s:
            secrets: TOKEN
            env: {LM_LICENSE_FILE: vendor.dat, FILLED: "${{ secrets.OTHER }}"}
            run: ./tell
            tests: {t: {program: tell, args: "$ENV{TOKEN}", expect: {values: {equal: 2}}}}
    """
    env = {"TOKEN": "token-7f3a9c", "FILLED": "other-5d1e", "GITHUB_STEP_SUMMARY": summary}
    result = run(matrix, env=env)
    reports = [file.read_text() for file in (tmp_path / "gen-ci-out/reports/s").iterdir()]
    assert len(reports) == 4
    for text in (result.stdout, result.stderr, *reports):
        assert "***" in text.replace("&#42;", "*")  # as the summary escapes it
    everything = "".join([result.stdout, result.stderr, summary.read_text(), *reports])
    assert not re.search("7f3a9c|5d1e|0123456789AB|SERVER", everything)


def test_every_test_keeps_the_log_of_this_run(run, write, tmp_path):
    write("say", '#!/bin/sh\necho "$1 cycles=1234"')
    matrix = """
        x-expect: &expect {contains: ok, cycles: {pattern: 'cycles=(\\d+)'}}
        stages:
          s:
            tests:
              a: {program: say, args: "$ENV{A}", expect: *expect}
              b: {program: say, args: "$ENV{B}", expect: *expect}
    """
    run(matrix, env={"A": "bad", "B": "ok"})
    result = run(matrix, env={"A": "ok", "B": "bad"})
    reports = tmp_path / "gen-ci-out/reports/s"
    assert (reports / "a.log").read_text() == "$ ./say ok\nok cycles=1234\n"
    assert (reports / "b.log").read_text() == "$ ./say bad\nbad cycles=1234\n"
    junit = (reports / "junit.xml").read_text()
    assert '<testsuite name="s" tests="2" failures="1"' in junit
    assert '<property name="cycles" value="1234" />' in junit
    assert re.search(r"(?m)^a +passed +\S+ s +1,234$", result.stdout)
    assert re.search(r"(?m)^b +failed +\S+ s +1,234 +the output lacks 'ok'$", result.stdout)


def test_endless_output_fails_at_the_limit_with_a_small_log(run, write, tmp_path, verdicts):
    write("flood", "#!/bin/sh\necho first; exec cat /dev/urandom")
    run("stages: {s: {tests: {t: {program: flood, timeout: 1, expect: {contains: first}}}}}")
    assert verdicts("s") == {"t": "still running after its time limit of 1 s"}
    log = (tmp_path / "gen-ci-out/reports/s/t.log").read_text()
    assert log.startswith("$ ./flood\nfirst\n")
    assert len(log) < 1_100_000


def test_every_job_that_ran_leaves_its_result(run, tmp_path):
    run("""
        stages:
          good: {run: touch a, artifacts: a}
          bad: {run: exit 4}
          invalid: {run: "true", env: {A: "$ENV{NOWHERE}"}}
          blocked: {needs: bad, run: "true"}
    """)
    results = {
        file.parent.name: json.loads(file.read_text())
        for file in tmp_path.glob("gen-ci-out/reports/*/result.json")
    }
    assert {job: (each["verdict"], each["exit_code"]) for job, each in results.items()} == {
        "good": ("passed", 0),
        "bad": ("failed", 1),
        "invalid": ("failed", 2),
    }
    assert (tmp_path / results["good"]["folder"] / "a").exists()
    assert (tmp_path / results["good"]["artifacts"]).exists()
    assert "exited with 4" in results["bad"]["reason"]
    assert results["invalid"]["diagnostics"][0]["line"] == 4
