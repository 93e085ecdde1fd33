"""gen-ci's own reader of ELF files, held against pyelftools."""

import subprocess

import pytest
from elftools.elf.elffile import ELFFile

from gen_ci.image.elf_file import SHT_NOBITS, ElfFile

SOURCE = "int table[300] = {1}, zeros[9]; int _start(int n) { return table[n] + zeros[n]; }"
COMPILERS = {
    "32 bits": "arm-none-eabi-gcc",
    "big-endian": "arm-none-eabi-gcc -mbig-endian",
    "64 bits": "riscv64-unknown-elf-gcc",
    "compressed": "arm-none-eabi-gcc -g3 -gz",
    "64 bits, compressed": "gcc -g3 -gz",
}


@pytest.mark.parametrize("compiler", COMPILERS.values(), ids=COMPILERS)
def test_sections_segments_and_symbols_agree(need, tmp_path, compiler):
    (tmp_path / "a.c").write_text(SOURCE)
    program, *options = compiler.split()
    subprocess.run([need(program), *options, "-nostdlib", "a.c"], cwd=tmp_path, check=True)

    with (tmp_path / "a.out").open("rb") as stream:
        ours, theirs = ElfFile(stream), ELFFile(stream)
        assert ours.entry == theirs["e_entry"]
        for section, expected in zip(ours.sections, theirs.iter_sections(), strict=True):
            assert ours.name_of(section) == expected.name
            assert section.address == expected["sh_addr"]
            assert section.alignment == expected["sh_addralign"]
            assert section.type == SHT_NOBITS or ours.content(section) == expected.data()
        assert [segment[1:] for segment in ours.loaded_segments()] == [
            (each["p_offset"], each["p_paddr"], each["p_filesz"])
            for each in theirs.iter_segments("PT_LOAD")
        ]
        _, rows = ours.symbol_table()
        assert [row[:3] for row in rows] == [
            (each["st_name"], each["st_value"], each["st_size"])
            for each in theirs.get_section_by_name(".symtab").iter_symbols()
        ]


def test_an_object_with_more_sections_than_its_header_can_count(tmp_path):
    (tmp_path / "a.s").write_text("".join(f".section .s{n}\n.byte 7\n" for n in range(70_000)))
    subprocess.run(["as", "a.s"], cwd=tmp_path, check=True)
    with (tmp_path / "a.out").open("rb") as stream:
        assert ElfFile(stream).content_named(".s69999") == b"\7"
