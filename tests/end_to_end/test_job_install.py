"""What scripts/install-in-job gives each kind of job."""

import os
import re
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

from rig import REPOSITORY
from rig.act import OFFLINE, UV
from rig.git import copy_gen_ci

PACKAGE = REPOSITORY / "generator/gen_ci"
EVERY_JOB = ["cli/job", "matrix/*", "pipeline/*", "results/*"]
STAGE = ["cli/run", "compare/*", "folder/*", "guard/*", "image/*", "run/*", "steps/*", "testing/*"]
STAGE += ["toolchain/*", "transfer/*"]


@pytest.fixture
def install(tmp_path):
    def run(*parts, source=REPOSITORY):
        path = f"{sys.base_prefix}/bin:{UV.parent}:{os.defpath}"
        job = {"RUNNER_TEMP": tmp_path, "GITHUB_PATH": tmp_path / "path", "PATH": path}
        env = OFFLINE | job | {"UV_CACHE_DIR": tmp_path / "uv"}
        subprocess.run(["sh", source / "scripts/install-in-job", *parts], env=env, check=True)
        return tmp_path / "gen-ci", env

    return run


def has(home, package):
    return any(home.glob(f"lib/*/site-packages/{package}"))


@pytest.mark.parametrize(
    ("parts", "modules", "absent"),
    [
        ("job", [], "jinja2"),
        ("--check", ["cli/generate", "vendoring/*", "workflow/*"], "cmake"),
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
        names.discard("gen_ci.steps.cmake_build")
    subprocess.run([home / "bin/python", "-Ic", f"import {', '.join(names)}"], check=True)
    assert not has(home, absent)


def test_a_script_that_runs_another_command_gets_the_rest(install):
    home, env = install("--check")
    for arguments, is_complete in ((["--check"], False), (["plan"], True)):
        subprocess.run([home / "command/gen-ci", *arguments], cwd=REPOSITORY, env=env, check=True)
        assert has(home, "boto3") == is_complete


def test_a_dependency_of_a_dependency_must_have_its_hash_too(install, tmp_path, capfd):
    source = copy_gen_ci(tmp_path / "source")
    lock = source / "requirements/job.txt"
    above, name, below = lock.read_text().partition("\npydantic-core==")
    entry, rest = re.split(r"\n(?=\w)", below, maxsplit=1)
    lock.write_text(f"{above}{name}{re.sub('sha256:....', 'sha256:0000', entry)}\n{rest}")
    with pytest.raises(subprocess.CalledProcessError):
        install("job", source=source)
    assert "Hash mismatch for `pydantic-core" in capfd.readouterr().err


def test_a_job_runs_the_files_of_the_wheel(install, gen_ci_repository, tmp_path):
    source, _ = gen_ci_repository
    home, env = install("job", source=source)
    subprocess.run([UV, "build", "--quiet", "--wheel", "-o", tmp_path, source], env=env, check=True)
    (site,) = home.glob("lib/*/site-packages")
    files = filter(Path.is_file, site.glob("gen_ci/**/*"))
    with ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed = {name: wheel.read(name) for name in wheel.namelist() if name.startswith("gen_ci/")}
        assert {str(file.relative_to(site)): file.read_bytes() for file in files} == packed
        assert has(home, wheel.namelist()[-1].partition("/")[0])  # its name and version
