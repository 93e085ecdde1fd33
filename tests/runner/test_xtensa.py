"""The runner compiles for Xtensa, and asks for nothing that a bare core lacks.

The wheel has no sources to cross-compile, so this stops short of the link.
"""

import re

from gen_ci.resources import RUNNER
from rig import INSTALLED

# One is built only under ASan, and the other into a library of kernels.
NOT_IN_A_BARE_RUNNER = {"isolation.cpp", "nop_kernels.cpp"}
# ISO C, as every newlib and picolibc has it. An unlisted name fails, be it mkdir or __cxa_throw.
C_LIBRARY = {
    *("errno", "strerror", "abort", "exit", "malloc", "free"),
    *("fopen", "fclose", "fgetc", "fread", "fseek", "ftell", "ferror", "fflush"),
    *("stdout", "stderr", "printf", "fprintf", "vfprintf", "snprintf"),
    *("puts", "fputs", "fputc", "putchar", "fwrite"),
    *("memcmp", "memcpy", "memset", "strcmp", "strncmp", "strlen", "strspn", "strtod"),
    *("board_clock_unit", "board_clock_start", "board_clock_stop"),  # only if the board has them
}
ALLOWED = re.compile(
    r"(vtable for )?executorch::(runtime|aten)::.*"
    r"|__[a-z]+[sd][if][23]?"  # the compiler's arithmetic
    r"|operator delete\(.*|__cxa_pure_virtual"  # named by any class with virtual functions
)


def test_needs_no_forbidden_symbol(build, xtensa, executorch, need, run, tmp_path):
    sources = {file.name for file in RUNNER.glob("src/*.cpp")} - NOT_IN_A_BARE_RUNNER
    objects = [f"CMakeFiles/runner.dir/src/{name}.obj" for name in sources]
    options = {"QEMU_XTENSA_LIBSTDCXX": need(INSTALLED / "libstdcxx"), **xtensa}
    options |= {"CMAKE_PREFIX_PATH": executorch, "CMAKE_BUILD_TYPE": "MinSizeRel"}
    options["CMAKE_SUPPRESS_DEVELOPER_WARNINGS"] = "ON"  # about the wheel's shared libraries
    build(RUNNER, tmp_path, *objects, **options)

    def symbols(kind):
        command = "xtensa-lx106-elf-nm", "--demangle", "--format=just-symbols", kind
        return set(run(*command, *(tmp_path / each for each in objects)).stdout.splitlines())

    needed = symbols("--undefined-only") - symbols("--defined-only")
    assert {"fopen", "executorch::runtime::Method::execute()", "board_clock_stop"} <= needed
    assert [name for name in needed - C_LIBRARY if not ALLOWED.fullmatch(name)] == []
