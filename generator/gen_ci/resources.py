"""Where the files that ship with gen-ci are."""

from pathlib import Path

PACKAGE = Path(__file__).parent
_IN_WHEEL = PACKAGE / "shipped"

SHIPPED = _IN_WHEEL if _IN_WHEEL.is_dir() else PACKAGE.parents[1]
TEMPLATES = SHIPPED / "templates"
RUNNER = SHIPPED / "runner"
PRESETS = {
    "cmake-qemu": SHIPPED / "examples/cmake-qemu/matrix.yaml",
    "cortex-m": SHIPPED / "examples/cortex-m/matrix.yaml",
    "executorch-cadence": SHIPPED / "matrix.yaml",
    "rt600": SHIPPED / "examples/rt600/matrix.yaml",
    "zephyr": SHIPPED / "examples/zephyr/matrix.yaml",
}
# What `init` can start from instead. A project's Makefile often only calls one of the others.
BUILD_FILES = {
    "cmake": ("CMakeLists.txt",),
    "meson": ("meson.build",),
    "cargo": ("Cargo.toml",),
    "make": ("Makefile", "GNUmakefile", "makefile"),
}
