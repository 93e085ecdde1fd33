"""A job runs when a pull request changes what it names, whatever `ignore` says."""

import pytest

from gen_ci.changes.skips import skippable_jobs, skipped_jobs
from gen_ci.pipeline.project import load
from gen_ci.pipeline.trust import Event

IGNORE = "ignore: [/ex/, /docs/, /.gitmodules]\n"


def running(path, *changed):
    project = load(path)
    skipped = skipped_jobs(project, Event("pull_request", changed=changed))
    assert skipped.keys() <= skippable_jobs(project)  # only these have an `if` in the workflow
    return project.needs.keys() - skipped.keys()


def assert_reads(path, changed):
    assert "s-c" in running(path, changed)
    assert "s-c" not in running(path, "docs/index.rst")


@pytest.mark.parametrize(
    ("script", "changed"),
    [
        ("./ex/a.sh", "ex/a.sh"),
        ("cat 'ex/a b.c'", "ex/a b.c"),
        (r"cat ex/a\ b.c", "ex/a b.c"),
        ('cat "$GEN_CI_ROOT"/ex/a.c', "ex/a.c"),
        ("cat ${GEN_CI_ROOT}/ex/a.c", "ex/a.c"),
        ('cat "$(git rev-parse --show-toplevel)/ex/a.c"', "ex/a.c"),
        ("cat $PWD/ex/a.c", "ex/a.c"),
        ("cat ${FILE:-ex/a.c}", "ex/a.c"),
        ("cat ex/$GEN_CI_CORE/a.c", "ex/c/a.c"),
        ("x=$(<ex/a.c)", "ex/a.c"),
        ("tool --config=ex/a.toml", "ex/a.toml"),
        ("cc -Iex/include", "ex/include/a.h"),
        ("cc -Wl,-Tex/a.ld", "ex/a.ld"),
        ("cc @ex/flags", "ex/flags"),
        ("make -C ex", "ex/deep/a.c"),
        ("cd ex/app/build && cmake ..", "ex/app/a.c"),
        ("cd ex/app; cat ../lib/a.c", "ex/lib/a.c"),
        ("cc ex/*/a.[ch]", "ex/app/a.h"),
        ("cc ex/**/*.c", "ex/a/b/c.c"),
        ("cc ex/{a,b}.c", "ex/b.c"),
        ("find . -name '*.c'", "ex/app/a.c"),
        ("pip install './ex/tool[all]'", "ex/tool/setup.py"),
        ("python -m ex.tool.export", "ex/tool/export.py"),
        ("python -m ex.tool.export", "ex/__init__.py"),
        ("python -m checkout.ex.tool", "ex/tool/__main__.py"),
        ("python -c 'import ex.tool'", "ex/tool.py"),
        ("ex/submodule/build.sh", "ex/submodule"),
    ],
)
def test_paths_in_scripts(write_matrix, script, changed):
    stage = f"stages:\n  s:\n    cores: all\n    run: |\n      {script}\n"
    assert_reads(write_matrix(IGNORE + "cores: {c: {}}\n" + stage), changed)


@pytest.mark.parametrize(
    "keys",
    [
        "cmake: {source: ex/app}",
        "cmake: {source: ex/other, options: {LIBRARY: ../app}}",
        "cmake: {toolchain_file: ex/app/a}",
        "cmake: {models: ex/app/a}",
        "cmake: {options: {FOLDERS: 'one;ex/app'}}",
        "cmake: {env: {CFLAGS: -O2 -Iex/app}}",
        "run: x, env: {PYTHONPATH: 'one:$ENV{GEN_CI_ROOT}/ex/app'}",
        "run: x, env: {APP: '${{ github.workspace }}/ex/app'}",
        "run: x, setup: ex/app/a",
        "run: x, artifacts: ex/app",
        "run: x, submodules: [ex/app]",
        "run: x, before: [{uses: ./ex/app}]",
        "run: x, before: [{uses: ./action, with: {file: ex/app/a}}]",
        "run: x, after: [{run: make, working-directory: ex/app}]",
        "tests: {t: {program: ex/app/a, expect: {contains: docs}}}",
        "tests: {t: {program: p, cores: c, args: --in=ex/app/a, expect: {contains: ok}}}",
    ],
)
def test_paths_in_a_stage(write_matrix, keys):
    cores = "cores: {c: {simulator: {command: ['{program}', '{args}']}}}\n"
    path = write_matrix(f"{IGNORE}{cores}stages: {{s: {{cores: all, {keys}}}}}")
    assert_reads(path, "ex/app/a")
    assert not running(path, "ex/application/a")


@pytest.mark.parametrize(
    ("toolchain", "core"),
    [
        ("installed: ex/app", ""),
        ("setup: . ex/app/a", ""),
        ("env: {SPECS: ex/app/a}", ""),
        ("", "env: {BOARD: ex/app}"),
        ("", "cmake: {BOARD: ex/app}"),
        ("", "simulator: {command: [ex/app/a, '{program}']}"),
    ],
)
def test_paths_of_a_core_affect_that_core_alone(write_matrix, toolchain, core):
    path = write_matrix(
        f"{IGNORE}toolchains: {{t: {{{toolchain}}}}}\n"
        f"cores: {{c: {{toolchain: t, {core}}}, other: {{}}}}\n"
        "stages: {s: {cores: all, cmake: {source: .}}}"
    )
    assert running(path, "ex/app/a") == {"s-c"}
    assert not running(path, "ex/other")


def test_paths_of_the_jobs_that_it_needs(write_matrix):
    path = write_matrix(
        IGNORE + "cores: {c: {}}\n"
        "jobs: {raw: {runs-on: x, steps: [{name: no docs, run: ex/raw.sh}]}}\n"
        "stages: {m: {needs: raw, run: ex/m.sh}, s: {needs: m, cores: all, run: x}}"
    )
    assert_reads(path, "ex/raw.sh")
    assert_reads(path, "ex/m.sh")


def test_paths_in_templates(write_matrix, tmp_path):
    (tmp_path / "blocks").mkdir()
    (tmp_path / "blocks/checkout.j2").write_text("- uses: ./ex/action\n")
    stages = "templates: blocks\ncores: {c: {}}\nstages: {s: {cores: all, run: x}}"
    assert_reads(write_matrix(IGNORE + stages), "ex/action/action.yml")


def test_a_raw_step_that_names_a_link(write_matrix, tmp_path):
    (tmp_path / "ex").mkdir()
    (tmp_path / "ex/a.sh").touch()
    (tmp_path / "scripts").symlink_to("ex")
    (tmp_path / "top").symlink_to(".")
    stages = "stages: {s: {cores: all, run: x, before: [run: sh scripts/a.sh top]}}"
    assert_reads(write_matrix(f"{IGNORE}cores: {{c: {{}}}}\n{stages}"), "ex/a.sh")


def test_a_matrix_that_is_a_link(write_matrix, tmp_path):
    path = write_matrix(IGNORE + "cores: {c: {}}\nstages: {s: {cores: all, run: x}}")
    (tmp_path / "ex").mkdir()
    path.symlink_to(path.rename(tmp_path / "ex/real.yaml"))
    assert_reads(path, "ex/real.yaml")


@pytest.mark.parametrize("submodules", ["[ex/sub]", "true", "recursive"])
@pytest.mark.parametrize("changed", [".gitmodules", "ex/sub"])
def test_submodules(write_matrix, tmp_path, submodules, changed):
    (tmp_path / ".gitmodules").write_text('[submodule "sub"]\n\tpath = ex/sub\n')
    stage = f"stages: {{s: {{cores: all, run: x, submodules: {submodules}}}}}"
    assert_reads(write_matrix(IGNORE + "cores: {c: {}}\n" + stage), changed)


def test_a_stage_with_its_own_ignore(write_matrix):
    path = write_matrix(
        IGNORE + "cores: {c: {}}\nstages:\n"
        "  lint: {run: x}\n"
        "  host: {ignore: [/docs/], run: cat docs/api.h, artifacts: out}\n"
        "  test: {ignore: [/docs/, /src/, /tests/a/], needs: host, run: x}\n"
        "  manual: {ignore: [], cores: all, run: x}\n"
        "  s: {cores: all, run: x}\n"
    )
    always = {"lint", "manual-c"}
    assert running(path, "docs/index.md") == always
    assert running(path, "docs/api.h") == {*always, "host", "test"}
    assert running(path, "ex/a.c") == {*always, "host", "test"}
    assert "test" in running(path, "src/a.c")  # it tests what host makes of that file


def test_a_core_and_a_variant_add_to_the_list(write_matrix):
    path = write_matrix("""
        ignore: [/docs/, /boards/*]
        cores: {a: {ignore: "!/boards/a/"}, b: {ignore: "!/boards/b/"}}
        stages:
          s: {cores: all, run: x, variants: {os: {bare: {ignore: /rtos/}, rtos: {}}}}
          host: {run: x, variants: {of: {code: {ignore: /manual/}}}}
    """)
    assert running(path, "docs/a") == {"host-code"}
    assert running(path, "boards/a/pins.c") == {"host-code", "s-a-bare", "s-a-rtos"}
    assert running(path, "rtos/port.c") == {"host-code", "s-a-rtos", "s-b-rtos"}
    assert "host-code" not in running(path, "manual/a")
