from gen_ci.pipeline.project import load
from rig import REPOSITORY

CADENCE = (REPOSITORY / "matrix.yaml").read_text()


def needs(path):
    return {job: list(ids) for job, ids in load(path).needs.items()}


def test_each_core_waits_for_its_own_builds(write_matrix):
    path = write_matrix("""
        cores: {x: {}, y: {}, z: {disabled: not ready}}
        stages:
          report: {needs: test, cores: [], run: r}
          test: {needs: [build, extra, data], run: t}
          build: {cores: all, run: b}
          extra: {cores: y, run: e}
          data: {run: d}
    """)
    assert list(needs(path).items()) == [
        ("build-x", []),
        ("build-y", []),
        ("extra-y", []),
        ("data", []),
        ("test-x", ["build-x", "data"]),
        ("test-y", ["build-y", "extra-y", "data"]),
        ("report", ["test-x", "test-y"]),
    ]


STAGES_OF_A_CORE = ("xtensa-build", "sweep-build", "iss-test")


def added_jobs(tmp_path, text):
    (tmp_path / "matrix.yaml").write_text(text)
    return needs(tmp_path / "matrix.yaml").keys() - needs(REPOSITORY / "matrix.yaml").keys()


def test_enabling_a_core_is_deleting_one_line(tmp_path):
    text = "".join(line for line in CADENCE.splitlines(True) if "disabled:" not in line)
    assert added_jobs(tmp_path, text) == {f"{stage}-fusion_g3" for stage in STAGES_OF_A_CORE}


def test_adding_a_core_is_one_block(tmp_path):
    block = """\
  hifi5:
    family: hifi
    toolchain: RJ-2025.5
    config: {name: hifi5, archive: {key: hifi5_linux.tgz}}
    simulator: *xt-run
"""
    text = CADENCE.replace("  fusion_g3:\n", f"{block}  fusion_g3:\n", 1)
    assert added_jobs(tmp_path, text) == {
        f"{stage}-hifi5" for stage in (*STAGES_OF_A_CORE, "op-tests")
    }
