"""What one job hands to the next, and what it may not."""

import io
import os
import shutil
import tarfile

import pytest

from gen_ci.archives.chunks import BLOCK, BadArchiveError
from gen_ci.steps.restore import unpack

LICENCE = "# for Acme\nFEATURE XT_ISS xtensad 14.0 permanent uncounted SIGN=0123456789AB\n"
TOKEN = "token-7f3a9c"


def test_modes_times_and_links_reach_a_fresh_checkout(gen_ci, write_matrix, tmp_path, folder_of):
    here = write_matrix(
        """
        stages:
          build:
            run: |
              mkdir -p "sortie é/empty" && cd "sortie é"
              echo 'echo hello' > tool && chmod 751 tool && touch -d @1000000000.25 tool
              ln tool hard; ln -s tool soft; ln -s "$PWD/tool" absolute; ln -s /bin/sh system
            artifacts: sortie é
          use: {needs: build, run: '"sortie é/absolute" > said'}
        """,
        "mon dépôt/matrix.yaml",
    ).parent
    assert gen_ci("run", "build", cwd=here).returncode == 0
    there = tmp_path / "fresh"
    shutil.copytree(here / "gen-ci-out/artifacts", there / "gen-ci-out/artifacts")
    shutil.copy(here / "matrix.yaml", there)
    shutil.rmtree(here)

    assert gen_ci("run", "use", cwd=there).returncode == 0
    out = folder_of("use", there) / "sortie é"
    assert (out.parent / "said").read_text() == "hello\n"
    assert (out / "tool").stat().st_mode & 0o777 == 0o751
    assert (out / "tool").stat().st_mtime == 1e9 + 0.25
    assert (out / "hard").samefile(out / "tool")
    links = [str((out / name).readlink()) for name in ("soft", "absolute", "system")]
    assert links == ["tool", "tool", "/bin/sh"]
    assert (out / "empty").is_dir()


def test_each_core_gets_its_own_and_a_job_with_no_core_gets_all(run, folder_of):
    result = run("""
        cores: {a: {}, b: {}}
        stages:
          build: {cores: all, run: echo $GEN_CI_CORE > image, artifacts: image}
          test: {needs: build, run: 'test $(cat image) = $GEN_CI_CORE'}
          bundle: {needs: build, cores: [], run: grep -r . gen-ci-out/from | sort > all}
    """)
    assert result.returncode == 0, result.stderr
    assert (folder_of("bundle") / "all").read_text().split() == [
        "gen-ci-out/from/build-a/image:a",
        "gen-ci-out/from/build-b/image:b",
    ]


def test_what_was_restored_serves_only_the_job_that_needs_it_and_only_while_it_does(run):
    matrix = """
        stages:
          build: {run: mkdir out; touch out/program, artifacts: out}
          use: {needs: [%s], run: test -e out/program}
          forgot-needs: {run: test ! -e out}
    """
    assert run(matrix % "build").returncode == 0
    assert run(matrix % "", "use").returncode == 1


def test_a_glob_hands_on_every_match_and_must_have_one(run, tmp_path):
    matrix = "stages: {s: {run: mkdir t; touch t/test_a t/test_b t/other, artifacts: t/%s}}"
    assert run(matrix % "test_*").returncode == 0
    with tarfile.open(tmp_path / "gen-ci-out/artifacts/s.tar") as archive:
        assert archive.getnames() == ["t/test_a", "t/test_b"]
    assert "the artifact t/none_* is missing" in run(matrix % "none_*").stderr


def test_a_failed_run_leaves_no_tar_of_an_earlier_one(run, tmp_path):
    matrix = """
        stages:
          build: {run: 'test -z "${BREAK-}" && touch a', artifacts: a}
          sign: {needs: build, run: touch b, artifacts: b}
    """
    assert run(matrix).returncode == 0
    assert run(matrix, env={"BREAK": 1}).returncode == 1
    assert not list((tmp_path / "gen-ci-out/artifacts").iterdir())
    result = run(matrix, "sign", env={"GITHUB_ACTIONS": "true"})
    assert result.returncode == 3
    assert "`gen-ci run build` makes it" in result.stderr


@pytest.mark.parametrize(
    ("script", "message"),
    [("true", "is missing"), ("ln -s nowhere out", "is missing"), ("mkfifo out", "is not a file")],
)
def test_an_artifact_must_be_there(run, script, message):
    result = run(f"stages: {{s: {{run: '{script}', artifacts: out}}}}")
    assert result.returncode == 1
    assert f"the artifact out {message}" in result.stderr


def test_the_whole_project_leaves_out_git_and_the_work_folder(run, write, tmp_path):
    assert run("stages: {s: {run: 'true', artifacts: .}}").returncode == 0
    with tarfile.open(tmp_path / "gen-ci-out/artifacts/s.tar") as archive:
        assert archive.getnames() == ["matrix.yaml"]


@pytest.mark.parametrize(
    ("script", "artifact", "carried"),
    [
        ("true", "tools/bin", "toolchain"),
        ("true", ".", "toolchain"),
        ("ln -s ../tools/bin/cc out/x", "out", "toolchain"),
        ("ln -s ../tools out/x", "out/x/bin/cc", "toolchain"),
        ("ln tools/bin/cc out/x", "out", "a copy of"),
        ("cp tools/bin/cc out/x", "out", "a copy of"),
        ("cp $LM_LICENSE_FILE out/x", "out", "the secret LICENCE"),
        ("(echo log; tail -n 1 $LM_LICENSE_FILE) > out/x", "out", "the secret LICENCE"),
        ("(echo log; cat tools/own.dat) > out/x", "out", "the licence /"),
        (f"(head -c {BLOCK - 5} /dev/zero; echo $TOKEN) > out/x", "out", "the secret TOKEN"),
        ("tar -czf out/x -C tools bin", "out", "a copy of"),
        ("touch out/$TOKEN", "out", "the secret TOKEN"),
        ("ln -s $TOKEN out/x", "out", "the secret TOKEN"),
        ("tr a b < tools/bin/cc > out/x; touch out/empty", "out", None),
    ],
)
def test_nothing_private_is_packed(run, write, tmp_path, script, artifact, carried):
    write("tools/bin/cc", "#!/bin/sh\n" + "# a compiler\n" * 10)
    write("tools/empty", "")
    write("tools/own.dat", "INCREMENT XT_XCC xtensad SIGN=FEDCBA987654\n")
    matrix = f"""
        repository: Acme/fw
        toolchains:
          t:
            installed: tools
            license: {{secret: LICENCE}}
            env: {{XTENSAD_LICENSE_FILE: "1@host:$ENV{{GEN_CI_TOOLCHAIN}}/own.dat"}}
        cores: {{a: {{toolchain: t}}}}
        stages:
          s: {{cores: a, secrets: TOKEN, run: [mkdir out, '{script}'], artifacts: {artifact}}}
    """
    result = run(matrix, env={"LICENCE": LICENCE, "TOKEN": TOKEN})
    assert result.returncode == (1 if carried else 0), result.stderr
    assert (tmp_path / "gen-ci-out/artifacts/s-a.tar").exists() == (not carried)
    assert (carried or "") in result.stderr.partition("would carry")[2]
    assert TOKEN not in result.stderr


@pytest.mark.parametrize("ending", ["true", "false"])
def test_a_report_that_leaks_is_removed_and_fails_the_job(run, tmp_path, ending):
    script = f"mkdir -p $R; echo $TOKEN | gzip > $R/x; {ending}"
    stage = f"{{secrets: TOKEN, env: {{R: gen-ci-out/reports/s}}, run: '{script}'}}"
    result = run(f"repository: Acme/fw\nstages: {{s: {stage}}}", env={"TOKEN": TOKEN})
    assert result.returncode == 1
    assert "the report s/x was removed" in result.stderr
    assert {each.name for each in (tmp_path / "gen-ci-out/reports/s").iterdir()} == {
        "result.json",
        "summary.md",
    }


def _tar(path, *members):
    with tarfile.open(path, "w") as archive:
        for name, kind, target in members:
            member = tarfile.TarInfo(name)
            member.type, member.linkname = kind, target
            member.size = 3 if kind == tarfile.REGTYPE else 0
            archive.addfile(member, io.BytesIO(b"new"))
    return path


FILE, LINK, HARD = tarfile.REGTYPE, tarfile.SYMTYPE, tarfile.LNKTYPE


@pytest.fixture
def outside(tmp_path):
    (tmp_path / "root").mkdir()
    (tmp_path / "kept").write_text("old")
    yield tmp_path / "kept"
    assert (tmp_path / "kept").read_text() == "old"
    assert {each.name for each in tmp_path.iterdir()} == {"root", "kept", "in.tar"}


@pytest.mark.parametrize(
    "members",
    [
        [("../kept", FILE, "")],
        [("up", LINK, ".."), ("up/kept", FILE, "")],
        [("up", LINK, ".."), ("up/new/file", FILE, "")],
        [("x", HARD, "../kept")],
        [("up", LINK, ".."), ("x", HARD, "up/kept")],
        [(".git/config", FILE, "")],
        [("pipe", tarfile.FIFOTYPE, "")],
    ],
)
def test_nothing_is_restored_outside_the_root(tmp_path, outside, members):
    with pytest.raises(BadArchiveError, match=r"no place|out of the project|not a file"):
        unpack(_tar(tmp_path / "in.tar", *members), tmp_path / "root")


def test_a_link_is_replaced_and_not_written_through(tmp_path, outside):
    (tmp_path / "root/soft").symlink_to(outside)
    os.link(outside, tmp_path / "root/hard")
    file = _tar(tmp_path / "in.tar", ("soft", FILE, ""), ("hard", FILE, ""))
    unpack(file, tmp_path / "root")
    assert [each.read_text() for each in (tmp_path / "root").iterdir()] == ["new", "new"]


@pytest.mark.parametrize("length", [0, 600, 1024])
def test_a_cut_off_tar_is_refused(run, tmp_path, length):
    (tmp_path / "gen-ci-out/artifacts").mkdir(parents=True)
    file = _tar(tmp_path / "gen-ci-out/artifacts/a.tar", ("x", FILE, ""), ("y", FILE, ""))
    os.truncate(file, length)
    matrix = "stages: {a: {run: 'true', artifacts: x}, b: {needs: a, run: 'true'}}"
    result = run(matrix, "b", env={"GITHUB_ACTIONS": "true"})
    assert result.returncode == 3
    assert "cannot restore gen-ci-out/artifacts/a.tar" in result.stderr
