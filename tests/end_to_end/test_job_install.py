"""What scripts/install-in-job gives a job."""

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

IMPORT_EVERY_MODULE = """
import importlib, pkgutil, gen_ci
for module in pkgutil.walk_packages(gen_ci.__path__, "gen_ci."):
    if module.name != "gen_ci.__main__":
        importlib.import_module(module.name)
"""


def job_variables(temporary):
    """A machine with a Python and uv, whose stage has a PYTHONPATH that would break gen-ci."""
    (temporary / "stage").mkdir(exist_ok=True)
    (temporary / "stage/pathspec.py").write_text("raise SystemExit('a module of the stage')")
    return OFFLINE | {
        "PATH": f"{sys.base_prefix}/bin:{UV.parent}:{os.defpath}",
        "PYTHONPATH": temporary / "stage",
        "RUNNER_TEMP": temporary,
        "GITHUB_PATH": temporary / "path",
        "UV_CACHE_DIR": temporary / "uv",
    }


def install(source, temporary):
    script = source / "scripts/install-in-job"
    subprocess.run(["sh", script], env=job_variables(temporary), check=True)
    return temporary / "gen-ci"


@pytest.fixture(scope="module")
def home(gen_ci_repository, tmp_path_factory):
    return install(gen_ci_repository[0], tmp_path_factory.mktemp("runner temp"))


def test_a_job_has_all_that_any_command_needs(home):
    subprocess.run([UV, "pip", "check", "--python", home], check=True)
    subprocess.run([home / "bin/python", "-I", "-c", IMPORT_EVERY_MODULE], check=True)


def test_only_the_command_goes_on_path_and_it_ignores_the_stages_modules(home):
    folder = Path((home.parent / "path").read_text().removesuffix("\n"))
    assert [file.name for file in folder.iterdir()] == ["gen-ci"]
    env = job_variables(home.parent)
    subprocess.run([folder / "gen-ci", "plan"], cwd=REPOSITORY, env=env, check=True)


def test_a_job_runs_the_wheel_that_pip_builds(home, gen_ci_repository, tmp_path):
    pip = [sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path]
    subprocess.run([*pip, gen_ci_repository[0]], env=OFFLINE, check=True)
    with ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed = {name: wheel.read(name) for name in wheel.namelist() if name.startswith("gen_ci/")}
    (site,) = home.glob("lib/*/site-packages")
    files = [file for file in site.glob("gen_ci/**/*") if file.is_file() and file.suffix != ".pyc"]
    assert {str(file.relative_to(site)): file.read_bytes() for file in files} == packed


@pytest.mark.parametrize(("lock", "package"), [("job", "pydantic-core"), ("build", "pluggy")])
def test_a_dependency_of_a_dependency_must_have_its_hash_too(lock, package, tmp_path, capfd):
    source = copy_gen_ci(tmp_path / "source")
    file = source / f"requirements/{lock}.txt"
    above, name, below = file.read_text().partition(f"\n{package}==")
    entry, rest = re.split(r"\n(?=\w)", below, maxsplit=1)
    file.write_text(f"{above}{name}{re.sub('sha256:....', 'sha256:0000', entry)}\n{rest}")
    with pytest.raises(subprocess.CalledProcessError):
        install(source, tmp_path)
    assert f"Hash mismatch for `{package}" in capfd.readouterr().err
