import re
import subprocess

import pytest

PROGRAM = """
const char weights[5000] = {1};
int counters[300] = {1};
char arena[20000] __attribute__((aligned(256)));
int _start(int i) { return weights[i] + counters[i] + arena[i]; }
"""
LINKER_SCRIPT = """
MEMORY { rom : ORIGIN = 0x40200000, LENGTH = 1M  ram : ORIGIN = 0x3ffe0000, LENGTH = 128K }
SECTIONS {
  .text : { *(.literal*) *(.text*) } > rom
  .rodata : { *(.rodata*) } > rom
  .data : { *(.data*) } > ram AT> rom
  .bss (NOLOAD) : { *(.bss*) *(COMMON) } > ram AT> ram
}
"""


@pytest.fixture(scope="session")
def xtensa_image(tmp_path_factory, need):
    """An image with debug sections and copied data, and the linker's count for each region."""
    folder = tmp_path_factory.mktemp("image")
    (folder / "main.c").write_text(PROGRAM)
    (folder / "link.ld").write_text(LINKER_SCRIPT)
    flags = ["-g", "-nostdlib", "-Tlink.ld", "-Wl,--print-memory-usage", "-o", "image é.elf"]
    command = [need("xtensa-lx106-elf-gcc"), "main.c", *flags]
    report = subprocess.check_output(command, cwd=folder, text=True)
    used = {name: int(size) for name, size in re.findall(r"(\w+): +(\d+) B", report)}
    return folder / "image é.elf", used
