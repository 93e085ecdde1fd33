import re
import shutil

import pytest

from rig import INSTALLED, REPOSITORY
from rig.act import OFFLINE


@pytest.fixture
def example(tmp_path, need, loopback_only):
    """example(name) copies an example into the folder where `gen_ci` runs."""
    need("xtensa-lx106-elf-gcc")
    need("qemu-system-xtensa")
    need("python3.12")

    def copy(name):
        built = shutil.ignore_patterns("gen-ci-out", "cmake-out")
        shutil.copytree(REPOSITORY / "examples" / name, tmp_path, ignore=built, dirs_exist_ok=True)
        (tmp_path / "third-party/gen-ci").mkdir(parents=True)

    return copy


@pytest.fixture
def edit(tmp_path):
    """edit(file, old, new) changes text that must be there."""

    def replace(file, old, new):
        text = (tmp_path / file).read_text()
        assert old in text
        (tmp_path / file).write_text(text.replace(old, new))

    return replace


@pytest.fixture
def run(gen_ci):
    """run(*arguments) is `gen-ci run` with pip offline. Its result has each job's verdict."""

    def call(*arguments, env=None):
        wheels = [(INSTALLED / name).as_uri() for name in ("wheels", "wheels-3.12")]
        offline = OFFLINE | {"PIP_FIND_LINKS": " ".join(wheels)}
        result = gen_ci("run", *arguments, env=offline | (env or {}))
        result.log = result.stdout + result.stderr
        table = re.split(r"\nJob +Result", result.stdout)[-1]
        result.jobs = dict(re.findall(r"(?m)^(\S+) +(passed|failed|skipped)\b", table))
        return result

    return call
