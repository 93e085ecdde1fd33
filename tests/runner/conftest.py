import subprocess
from functools import partial

import pytest

from gen_ci.resources import RUNNER
from rig import REPOSITORY
from rig.pte import WHEEL, compile_program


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
    return need(WHEEL)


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


@pytest.fixture(scope="session")
def runner(build, executorch, tmp_path_factory):
    """The runner for this machine, linked with the real ExecuTorch runtime."""
    folder = tmp_path_factory.mktemp("runner")
    return build(RUNNER, folder, CMAKE_PREFIX_PATH=executorch) / "runner"


@pytest.fixture
def make_model(executorch, tmp_path):
    """make_model(*methods) writes a .pte file."""
    return partial(compile_program, tmp_path)
