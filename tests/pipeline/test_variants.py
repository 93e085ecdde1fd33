"""Which jobs variants and shards give, and what each of them is told."""

import re

import pytest

from gen_ci.changes.skips import skipped_jobs
from gen_ci.errors import InputError, InvalidFileError
from gen_ci.pipeline.project import load
from gen_ci.pipeline.trust import Event

BUILD = """
repository: acme/fw
ignore: [/docs/, /flags/]
toolchains: {gcc: {env: {CC: gcc}}, armclang: {secrets: CODE}}
cores: {m0: {cmake: {OPT: core}}, m4: {}}
stages:
  build:
    cores: all
    variants:
      opt: {O2: {cmake: {OPT: -O2}}, Os: {env: {FLAGS: flags/small.txt}}}
      cc: {gcc: {toolchain: gcc}, armclang: {toolchain: armclang}}
    except: [m0-*-armclang]
    cmake: {options: {OPT: stage}}
    artifacts: cmake-out/app
"""
BUILDS = ["m0-O2-gcc", "m0-Os-gcc", "m4-O2-gcc", "m4-O2-armclang", "m4-Os-gcc", "m4-Os-armclang"]


@pytest.fixture
def project(write_matrix):
    return lambda later="": load(write_matrix(f"{BUILD}  {later}"))


def needs_of(project, stage):
    return {
        job.id.removeprefix(stage): [need.removeprefix("build-") for need in job.needs]
        for job in project.jobs.values()
        if job.key.stage == stage
    }


def test_a_value_sets_options_variables_and_the_toolchain(project):
    jobs = project().jobs
    assert list(jobs) == [f"build-{each}" for each in BUILDS]
    options = {
        job_id: [option.text for option in job.cmake_options] for job_id, job in jobs.items()
    }
    assert [options[f"build-{each}"] for each in BUILDS[:2]] == [["-O2"], ["core"]]
    job = jobs["build-m4-Os-armclang"]
    assert (job.tools.name, job.secrets) == ("armclang", ["CODE"])
    assert {name: text for name, text, _ in job.environment} == {
        "GEN_CI_VARIANT_OPT": "Os",
        "GEN_CI_VARIANT_CC": "armclang",
        "FLAGS": "flags/small.txt",
    }


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("", {f"-{each}": [each] for each in BUILDS}),
        ("cores: []", {"": BUILDS}),
        ("variants: {}", {"-m0": BUILDS[:2], "-m4": BUILDS[2:]}),
        ("variants: {cc: armclang}", {f"-{each}": [each] for each in BUILDS[3::2]}),
        ("cores: m4, variants: {cc: []}", {"-m4-O2": BUILDS[2:4], "-m4-Os": BUILDS[4:]}),
        ("cores: [], variants: {opt: O2}", {"-O2": [BUILDS[0], *BUILDS[2:4]]}),
        ("except: [m4-*, '*-Os-*']", {"-m0-O2-gcc": BUILDS[:1]}),
        (
            "cores: m0, variants: {opt: O2, py: [3.11, 3.12]}",
            {"-m0-O2-gcc-3_11": BUILDS[:1], "-m0-O2-gcc-3_12": BUILDS[:1]},
        ),
    ],
)
def test_a_later_stage(project, keys, expected):
    assert needs_of(project(f"test: {{needs: build, run: x, {keys}}}"), "test") == expected


def test_a_second_need_does_not_bring_back_an_exception(project):
    both = project("model: {cores: all, run: x}\n  test: {needs: [model, build], run: x}")
    assert list(needs_of(both, "test")) == [f"-{each}" for each in BUILDS]


def test_only_gathered_artifacts_land_apart(project):
    jobs = project(
        "test: {needs: build, run: x}\n  all: {needs: build, variants: {cc: []}, run: x}"
    ).jobs
    build = jobs["build-m4-O2-gcc"]
    assert not jobs["test-m4-O2-gcc"].gathers(build)
    assert jobs["all-m4-O2"].gathers(build)


def test_a_fork_loses_only_the_licensed_variants(project):
    skipped = skipped_jobs(project("test: {needs: build, run: x}"), Event("pull_request", "fork"))
    assert set(skipped) == {
        f"{stage}-{each}" for stage in ("build", "test") for each in BUILDS[3::2]
    }


def test_a_file_that_one_value_names_runs_only_its_jobs(project):
    skipped = skipped_jobs(project(), Event("pull_request", changed=("flags/small.txt",)))
    assert set(skipped) == {f"build-{each}" for each in BUILDS if "O2" in each}


def test_fetch_asks_for_a_job_where_a_core_has_several_toolchains(project):
    built = project()
    assert [built.tools(name).name for name in ("m0", "build-m4-O2-armclang")] == [
        "gcc",
        "armclang",
    ]
    with pytest.raises(InputError, match="m4 has several toolchains: name a job"):
        built.tools("m4")


def test_shards_are_not_inherited(write_matrix):
    stages = "stages: {test: {shards: 2, run: x, junit: a.xml}, last: {needs: test, run: x}}"
    jobs = load(write_matrix(stages)).jobs
    assert [job.shard for job in jobs.values()] == [(1, 2), (2, 2), None]
    assert jobs["last"].needs == ("test-1of2", "test-2of2")


MANY = ", ".join(f"a{number}: [x, y]" for number in range(40))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("needs: build, except: m3-*", "except[0]: 'm3-*' matches no combination"),
        ("needs: build, except: '*'", "leaves the stage with no job"),
        ("needs: build, variants: {opt: O3}", "unknown value of the stages it needs 'O3'"),
        ("needs: build, cores: m0, variants: {cc: armclang}", "share no variant with it"),
        ("needs: build, variants: {x: {y: {toolchain: gcc}}}", "'cc' and 'x' both set `toolchain`"),
        ("variants: {x: {y: {toolchain: gxx}}}", "unknown toolchain 'gxx'"),
        ("variants: {x: {y: {evn: {}}}}", "unknown key 'evn' (did you mean 'env'?)"),
        ("variants: {x: {y: {cmake: {A: 1}}}}", "no stage with this value has `cmake`"),
        ("variants: {x: []}", "has no values"),
        ("variants: {x: [a, A]}", "job id 't-A' collides"),
        ("variants: [a, b]", "variants: expected a mapping"),
        (f"variants: {{{MANY}}}", "more than 10,000 combinations"),
        ("shards: 2", "`shards` needs `tests` or `junit`"),
    ],
    ids=lambda text: text[:40],
)
def test_refused(project, keys, message):
    with pytest.raises(InvalidFileError, match=re.escape(message)):
        project(f"t: {{run: x, {keys}}}")


def test_run_gives_each_variant_its_own_artifacts(write_matrix, gen_ci):
    write_matrix("""
        triggers: {inputs: {debug: {type: boolean, default: true}}}
        stages:
          build:
            variants: {opt: {O2: {env: {FLAGS: "$ENV{FLAGS} -O2"}}, Os: {env: {FLAGS: -Os}}}}
            env: {FLAGS: -g, MODE: "${{ inputs.debug && 'Debug' || 'Release' }}"}
            run: echo "$MODE $FLAGS" > out
            artifacts: out
          test:
            needs: build
            env: {FLAGS: ''}
            run: echo "$GEN_CI_VARIANT_OPT has $(cat out)"
    """)
    output = gen_ci("run").stderr
    assert "O2 has Debug -g -O2" in output
    assert "Os has Debug -Os" in output
