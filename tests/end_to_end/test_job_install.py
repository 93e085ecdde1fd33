"""What scripts/install-in-job gives each kind of job."""

import os
import subprocess
import sys

import pytest

from rig import REPOSITORY
from rig.act import OFFLINE, UV

PACKAGE = REPOSITORY / "generator/gen_ci"
EVERY_JOB = ["cli/job", "matrix/*", "pipeline/*", "results/*"]
STAGE = ["cli/run", "comparison/*", "execution/*", "image/*", "running/*", "testing/*"]
STAGE += ["toolchain/*", "transfer/*"]


@pytest.fixture
def install(tmp_path):
    def run(*parts):
        path = f"{sys.base_prefix}/bin:{UV.parent}:{os.defpath}"
        job = {"RUNNER_TEMP": tmp_path, "GITHUB_PATH": tmp_path / "path", "PATH": path}
        env = OFFLINE | job | {"UV_CACHE_DIR": tmp_path / "uv"}
        subprocess.run(["sh", REPOSITORY / "scripts/install-in-job", *parts], env=env, check=True)
        return tmp_path / "gen-ci", env

    return run


def has(home, package):
    return any(home.glob(f"lib/*/site-packages/{package}"))


@pytest.mark.parametrize(
    ("parts", "modules", "absent"),
    [
        ("job", [], "jinja2"),
        ("--check", ["cli/generate", "workflow/*"], "cmake"),
        ("audit", ["cli/audit", "executorch/**/*"], "boto3"),
        ("run", STAGE, "cmake"),
        ("run cmake store", [*STAGE, "store/*", "executorch/model"], "tree_sitter"),
    ],
)
def test_a_job_can_import_all_that_its_command_may(install, parts, modules, absent):
    home, _ = install(*parts.split())
    files = [file for glob in (*EVERY_JOB, *modules) for file in PACKAGE.glob(f"{glob}.py")]
    names = {".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts) for file in files}
    if "cmake" not in parts:
        names.discard("gen_ci.execution.cmake_build")
    subprocess.run([home / "bin/python", "-Ic", f"import {', '.join(names)}"], check=True)
    assert not has(home, absent)


def test_a_script_that_runs_another_command_gets_the_rest(install):
    home, env = install("--check")
    for arguments, is_complete in ((["--check"], False), (["plan"], True)):
        subprocess.run([home / "command/gen-ci", *arguments], cwd=REPOSITORY, env=env, check=True)
        assert has(home, "boto3") == is_complete
