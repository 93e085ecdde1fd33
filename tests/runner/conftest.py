import json
import subprocess

import pytest

from gen_ci.resources import RUNNER
from rig import INSTALLED, REPOSITORY


def _run(*command):
    command = [str(word) for word in command]
    return subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=200)


@pytest.fixture(scope="session")
def run():
    return _run


@pytest.fixture(scope="session")
def models():
    return REPOSITORY / "tests/models"


@pytest.fixture(scope="session")
def executorch(need):
    """The installed wheel."""
    return need(INSTALLED / "executorch/executorch")


@pytest.fixture(scope="session")
def configure(need):
    """configure(source, folder, **options) gives CMake's result."""

    def call(source, folder, **options):
        defines = [f"-D{name}={value}" for name, value in options.items()]
        need("ninja")
        return _run(need("cmake"), "-GNinja", "-S", source, "-B", folder, *defines)

    return call


@pytest.fixture(scope="session")
def build(configure):
    """build(source, folder, *targets, **options) must succeed, and gives the folder."""

    def call(source, folder, *targets, **options):
        configured = configure(source, folder, **options)
        assert configured.returncode == 0, configured.stdout + configured.stderr
        built = _run("ninja", "-C", folder, *targets)
        assert built.returncode == 0, built.stdout
        assert "warning" not in (built.stdout + configured.stderr).lower()
        return folder

    return call


@pytest.fixture(scope="session")
def xtensa(need):
    """The CMake options of a build for QEMU."""
    need("xtensa-lx106-elf-gcc")
    return {"CMAKE_TOOLCHAIN_FILE": RUNNER / "boards/qemu-xtensa/toolchain.cmake"}


@pytest.fixture
def make_model(executorch, tmp_path):
    """make_model(*methods) writes a .pte file, with ExecuTorch's own schema and flatc."""

    def make(*methods):
        program = {"execution_plan": methods, "constant_segment": {"offsets": [0]}}
        (source := tmp_path / "model.json").write_text(json.dumps(program))
        flatc, schema = executorch / "data/bin/flatc", executorch / "schema/program.fbs"
        subprocess.run([flatc, "--binary", "-o", tmp_path, schema, source], check=True)
        return source.with_suffix(".pte")

    return make
