"""Bad input: exit 2, with the place and the cause."""

import pytest

from gen_ci.errors import InputError
from gen_ci.pipeline.project import load

STAGE = "stages: {a: {run: make}}"
SIMULATED = 'cores: {x: {simulator: {command: [sim, "{program}"]}}, y: {}}\n'
STORE = "repository: a/b\nstore: {variables: {role: %s, region: G, bucket: B}}\n" + STAGE


def errors(path):
    with pytest.raises(InputError) as raised:
        load(path)
    return str(raised.value).replace(f"{path}:", "").splitlines()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            f"cores:\n  hifi4:\n    toolchian: x\n{STAGE}",
            "3:5: cores.hifi4: unknown key 'toolchian' (did you mean 'toolchain'?)",
        ),
        (
            "stages: {a: {tests: {t: {program: p, expect: {contain: x}}}}}",
            "1:47: stages.a.tests.t.expect: unknown key 'contain' (did you mean 'contains'?)",
        ),
        (f"runner: {{defualt: x}}\n{STAGE}", "1:10: runner: unknown key 'defualt' (did you mean"),
        ("stages:\n  a: {run: x}\n  a: {run: y}", "3:3: duplicate key 'a' (first on line 2)"),
        ("stages: {a: {run: x, timeout: soon}}", "1:22: stages.a.timeout: expected a whole number"),
        ("stages: {a: {run: x, timeout: 0}}", "stages.a.timeout: should be greater than 0"),
        (
            "stages: {a: {run: x, timeout: 7201}}",
            "timeout: should be less than or equal to 7200",
        ),
        ("stages: {a: {run: x, lfs: maybe}}", "stages.a.lfs: expected true or false, not 'maybe'"),
        ("stages: {a: {run: x, before: x}}", "stages.a.before: expected a list, not 'x'"),
        ("stages: {a: {run: x, if: ''}}", "stages.a.if: is empty"),
        ("stages: {a: {run: x, condition: x}}", "stages.a: unknown key 'condition'"),
        (f"toolchains: {{t: {{kind: arm}}}}\n{STAGE}", "expected 'generic' or 'xtensa', not 'arm'"),
        ("stages:\n  a:\n    run:\n    - echo a: b", "4:7: stages.a.run[0]: expected text, not a"),
        ("stages:\n  a:\n    run:", "3:5: stages.a.run[0]: has no value"),
        ("stages:\n  a:", "2:3: stages.a: expected a mapping, not nothing"),
        ("stages: {a: {python: 3.12}}", "a stage needs `run`, `cmake` or `tests`"),
        ("stages: {}", "1:1: stages: is empty"),
        ("triggers: {}", "1:1: missing key 'stages'"),
        ("stages: {a b: {run: x}}", "1:10: stages: expected a letter, then letters"),
        (
            "stages: {build: {run: x}, b: {run: x, needs: [biuld]}}",
            "1:47: stages.b.needs[0]: unknown stage 'biuld' (did you mean 'build'?)",
        ),
        ("stages: {a: {run: x, needs: b}, b: {run: x, needs: a}}", "cycle: a -> b -> a"),
        ("stages: {a: {run: x, needs: a}}", "stages.a.needs: needs form a cycle: a -> a"),
        ("cores: {hifi4: {}}\nstages: {a: {run: x, cores: hifi}}", "(did you mean 'hifi4'?)"),
        (
            f"cores: {{c: {{toolchain: gcc}}}}\n{STAGE}",
            "1:13: cores.c.toolchain: unknown toolchain",
        ),
        ("cores: {b: {}}\nstages: {a: {run: x, cores: b}, A-b: {run: x}}", "collides with a job"),
        ("stages: {result: {run: x}}", "job id 'result' collides with a job that gen-ci adds"),
        (f"jobs: {{a: {{uses: ./x}}}}\n{STAGE}", "job id 'a' collides with a stage"),
        (f"triggers: {{schedule: 0 8 * *}}\n{STAGE}", "bad cron: expected five fields"),
        (f"triggers: {{schedule: 0 24 * * *}}\n{STAGE}", "'24' is not a valid hour (0 to 23)"),
        (f"triggers: {{schedule: '*/2 * * * *'}}\n{STAGE}", "at most every 5 minutes"),
        (f"triggers:\n  schedule: * 8 * * *\n{STAGE}", "2:14: "),
        (STORE % "'arn:aws:iam::111122223333:role/ci'", "store.variables.role: this is an ARN"),
        (STORE % "my-role", "expected the name of a CI variable or secret, never its value"),
        (f"store: {{variables: {{role: R, region: G, bucket: B}}}}\n{STAGE}", "needs `repository`"),
        (f"output: ../ci.yml\n{STAGE}", "1:1: output: '../ci.yml' leaves the repository"),
        ("stages: {a: {run: x, artifacts: [a/../../b]}}", "artifacts[0]: 'a/../../b' leaves"),
        ("stages: {a: {run: x, artifacts: /etc}}", "'/etc' leaves the repository"),
        ("stages: {a: {run: x, artifacts: a\\b}}", "with forward slashes"),
        ("stages: {a: {run: 'echo ${{ github.head_ref }}'}}", "put it under `env`"),
        ("stages: {a: {run: x, runner: '${{ vars.R }}'}}", "takes no `${{ }}` expression"),
        ("stages: {a: {run: x, env: {A: '${{ x'}}}", "never closed"),
        ("stages: {a: {run: x, env: {a: 1, A: 2}}}", "duplicate of 'a'"),
        ("stages: {a: {run: x, runner: {variable: R}}}", "give a `default`"),
        ("stages: {a: {run: x, nightly: true}}", "needs `triggers.schedule`"),
        ("stages: {a: {run: x, after: [{use: a/b@v1}]}}", "(did you mean 'uses'?)"),
        (f"cores: {{c: {{disabled: false}}}}\n{STAGE}", "to enable, delete the line"),
        ("cores: {c: {disabled: broken}}\nstages: {a: {run: x, cores: c}}", "no stage has a job"),
        (f"toolchains: {{t: {{archive: {{url: 'https://a/b'}}}}}}\n{STAGE}", "needs its `sha256`"),
        (f"cores: {{c: {{archives: {{A: {{key: k}}}}}}}}\n{STAGE}", "the matrix has no `store`"),
        (f"cores: {{c: {{config: {{name: n}}}}}}\n{STAGE}", "`kind: xtensa` go together"),
        (f"cores: {{c: {{memory: {{r: {{origin: 0, size: 1KB}}}}}}}}\n{STAGE}", "number of bytes"),
        ("stages: {a: {tests: {t: {program: p, expect: {}}}}}", "give `contains`, `values`"),
        (
            SIMULATED + "stages: {a: {cores: x, tests: {t: {program: p, expect: {exit_code: 0}}}}}",
            "a simulator can exit 0 after a crash",
        ),
        (
            SIMULATED + "stages: {a: {cores: y, tests: {t: {program: p, expect: {gtest: 1}}}}}",
            "cores.y: needs a `simulator`",
        ),
        (
            SIMULATED
            + "stages: {a: {cores: all, tests: {t: {cores: x, program: p, expect: {gtest: 1}}}}}",
            "no test is for 'y', so its job would pass on nothing",
        ),
        (
            SIMULATED + "stages: {a: {cores: x, run: x}, b: {needs: a, cores: y, run: x}}",
            "no stage that it needs runs for the core 'y'",
        ),
        ("stages:\n\ta: {run: x}", "2:1: found character that cannot start any token; indent with"),
        (f"runner:\xa0big\n{STAGE}", "replace the no-break space"),
        (f"```yaml\n{STAGE}", "remove the Markdown fence"),
        (f"ignore: '[z-a]'\n{STAGE}", "1:1: ignore[0]: '[z-a]' is not a .gitignore pattern"),
        (f"ignore: 'v[[:digit:]]'\n{STAGE}", "write a range, such as [0-9]"),
        ("stages: *missing", "1:9: no complete anchor &missing"),
        ("stages: &loop {a: *loop}", "no complete anchor &loop"),
        (f"{STAGE}\n---", "3:1: a second YAML document"),
        ("stages:\n  a:\n    run: ! grep x y", "3:10: YAML tags are not read"),
    ],
)
def test_names_the_place_and_the_cause(write_matrix, text, expected):
    [error] = errors(write_matrix(text))
    assert expected in error


@pytest.mark.parametrize(
    ("tool", "expected"),
    [
        ("gen-ci", "is not ours on any registry"),
        ("gen-ci==0.1.0", "is not ours on any registry"),
        ("git+https://example.org/gen-ci@main", "a git URL at a full commit"),
        (f"git+https://me:token@example.org/gen-ci@{'a' * 40}", "user or password"),
        ("../gen-ci", "leaves the repository"),
    ],
)
def test_tool_is_a_path_or_a_commit(tmp_path, tool, expected):
    (tmp_path / "m.yaml").write_text(f"name: x\ntool: {tool}\n{STAGE}")
    [error] = errors(tmp_path / "m.yaml")
    assert expected in error


def test_root_stays_in_the_repository(write_matrix, tmp_path):
    (tmp_path / "repository/.git").mkdir(parents=True)
    assert (
        load(write_matrix(f"root: ..\n{STAGE}", "repository/ci/m.yaml")).matrix_file == "ci/m.yaml"
    )
    [error] = errors(write_matrix(f"root: ../..\n{STAGE}", "repository/ci/m.yaml"))
    assert "leaves the repository" in error


def test_all_errors_come_at_once_and_the_output_stays(write_matrix, gen_ci, tmp_path):
    write_matrix(STAGE)
    gen_ci()
    output = tmp_path / ".github/workflows/demo.yml"
    before = output.read_bytes()
    write_matrix("""
        triggers: {schedule: daily}
        stages:
          a: {run: x, needs: b, timeuot: 5}
          b: {run: x, needs: [a, c]}
          b: {run: y}
    """)
    result = gen_ci()
    assert result.returncode == 2
    places = [line.split(": ")[0] for line in result.stderr.splitlines()]
    assert places == [f"matrix.yaml:{place}" for place in ("1:12", "3:15", "3:25", "4:26", "5:3")]
    assert result.stdout == ""
    assert output.read_bytes() == before


def test_missing_and_empty_files(gen_ci, tmp_path):
    assert "run `gen-ci init`" in gen_ci().stderr
    (tmp_path / "matrix.yaml").touch()
    assert gen_ci().stderr == "matrix.yaml:1:1: expected a mapping with name, tool and stages\n"
    assert gen_ci("-f", ".").returncode == 2


def test_errors_are_annotations_in_a_job(write_matrix, gen_ci):
    write_matrix('stages: {a: {run: x, "\\n::error::x": 1}}')
    lines = gen_ci("--check", env={"GITHUB_ACTIONS": "true"}).stderr.splitlines()
    [command] = [line for line in lines if line.startswith("::")]
    assert command.startswith("::error file=matrix.yaml,line=1,col=22::stages.a: unknown key")
