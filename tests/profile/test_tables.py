"""gen-ci's own readers of DWARF, held against pyelftools."""

import subprocess
from pathlib import Path

import pytest
from elftools.dwarf.callframe import FDE
from elftools.elf.elffile import ELFFile

from gen_ci.profile.program import Program

SOURCE = Path(__file__).with_name("programs") / "cases.c"


@pytest.mark.parametrize("version", [3, 4, 5])
@pytest.mark.parametrize("compiler", ["arm-none-eabi-gcc", "riscv64-unknown-elf-gcc"])
def test_lines_and_frames_agree(need, tmp_path, compiler, version):
    options = f"--specs=picolibc.specs --oslib=semihost -O2 -gdwarf-{version} -ffunction-sections"
    case = "-DCASE=array", "-DSIZE=900", '-DILLEGAL="nop"'
    file = tmp_path / "program"
    subprocess.run([need(compiler), *options.split(), *case, SOURCE, "-o", file], check=True)
    program = Program(file)

    with file.open("rb") as stream:
        dwarf = ELFFile(stream).get_dwarf_info()
        tables = (dwarf.line_program_for_CU(unit).get_entries() for unit in dwarf.iter_CUs())
        states = [entry.state for table in tables for entry in table if entry.state]
        frames = [each.get_decoded().table for each in dwarf.CFI_entries() if isinstance(each, FDE)]
    linked = min(span.start for span in program.spans)  # the tables of dropped code start at 0
    assert [(start, line, starts) for start, _, _, line, starts in program.line_rows()] == [
        (state.address, state.line, bool(state.is_stmt))
        for state in states
        if state.address >= linked and state.line and not state.end_sequence
    ]
    assert str(SOURCE) in {file for _, _, file, _, _ in program.line_rows()}
    sizes = {row["pc"]: row["cfa"].offset for rows in frames for row in rows}
    assert all(sizes[address] == size for address, size in program.frames.items() if size)
    assert max(program.frames.values()) >= 900
