"""The RT600 matrix, with the open compiler from a real store and a small tree of kernels."""

import re
import shutil
from pathlib import Path

import pytest

from rig import REPOSITORY, oidc, store, vendor
from rig.archives import zip_bytes

MATRIX = REPOSITORY / "examples/rt600/matrix.yaml"
CORE = "nxp_rt600_RI23_11_newlib"
MODELS = REPOSITORY / "tests/models"
IMAGE = "gen-ci-out/build/build-rt600/runner"


@pytest.fixture(scope="module")
def bucket(tmp_path_factory, need, loopback_only):
    """The variables of a store that holds stand-ins under the example's keys."""
    need(store.WEED)
    folder = tmp_path_factory.mktemp("rt600")
    archives = {
        "XtensaTools_RI_2023_11_linux.tgz": need(vendor.TOOLS_ARCHIVE).read_bytes(),
        f"{CORE}_linux.tgz": vendor.core_archive(CORE),
        "SDK_25_12_00_EVK-MIMXRT685.zip": zip_bytes(
            {"devices/MIMXRT685S/xtensa/min-rt/package.ld": "linked_with_the_sdk = 1;"}
        ),
    }
    for name, content in archives.items():
        (folder / name).write_bytes(content)
    account = store.account(MATRIX, "rt600")
    with oidc.issuer() as issuer, store.running(folder / "store", issuer, [account]) as server:
        yield [folder / name for name in archives], server.owner | account.variables


@pytest.fixture
def variables(bucket, example, edit, gen_ci, tmp_path):
    """Lays the project out, and changes only what the open tools and the small tree cannot take."""
    example("rt600")
    shutil.copytree(Path(__file__).with_name("small_executorch"), tmp_path, dirs_exist_ok=True)
    for folder in ("cmake", "runtime"):
        shutil.copytree(REPOSITORY / "examples/pipeline" / folder, tmp_path / folder)
    for old, new in {
        "source: $ENV{GEN_CI_RUNNER}": "source: .",
        "python -m examples.portable.scripts.export --model_name=add": f"cp '{MODELS}/add.pte' .",
        "-mlsp=": "-l:package.ld -L",
        "sram: {origin: 0x200000,": "sram: {origin: 0x60000000,",  # where QEMU has its memory
        "itcm: {origin: 0x24020000,": "itcm: {origin: 0x50000000,",
    }.items():
        edit("matrix.yaml", old, new)
    matrix = tmp_path / "matrix.yaml"
    matrix.write_text(re.sub(r"submodules: \[[^]]*\]", "submodules: false", matrix.read_text()))
    archives, env = bucket
    published = gen_ci("store", "publish", *archives, env=env)
    assert published.returncode == 0, published.stderr
    return env


def test_every_kernel_overflows_and_the_models_own_fit_and_run(variables, run, edit, tmp_path):
    result = run("--no-setup", env=variables)
    jobs = "model", "build-rt600", "build-rt600-iss", "iss-test-rt600-iss"
    assert (result.returncode, result.jobs) == (0, dict.fromkeys(jobs, "passed")), result.log
    image = (tmp_path / IMAGE).read_bytes()
    assert (MODELS / "add.pte").read_bytes() in image
    assert (b"linked_with_the_sdk" in image, b"delay_line" in image) == (True, False)

    edit("matrix.yaml", "models: add.pte", "models: []")
    result = run("build", "--core=rt600", "--no-setup", env=variables)
    assert result.returncode == 1
    assert "the memory of rt600 does not hold cmake-out/runner" in result.log
    assert "delay_line" in result.log


def test_a_model_that_the_family_cannot_run_fails_before_the_build(variables, run, edit, tmp_path):
    edit("matrix.yaml", "/add.pte' .", "/linear_relu.pte' add.pte")
    result = run("--core=rt600", "--no-setup", env=variables)
    assert result.jobs == {"model": "passed", "build-rt600": "failed"}, result.log
    assert "aten::relu.out" in result.log
    assert not (tmp_path / IMAGE).exists()
