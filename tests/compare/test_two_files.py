"""`gen-ci size OLD NEW`, on what a real compiler makes."""

import subprocess

import pytest

PROGRAM = """
namespace dsp { template <int N> struct Filter { static const char taps[]; }; }
template <> const char dsp::Filter<3>::taps[TAPS] = {1};
extern "C" int _start(int i) { return dsp::Filter<3>::taps[i]; }
"""


@pytest.fixture
def build(tmp_path, need):
    def run(name, source, *flags):
        (tmp_path / name).write_text(source)
        command = [need("xtensa-lx106-elf-gcc"), "-g", "-nostdlib", *flags, name]
        subprocess.run([*command, "-o", f"{name}.elf"], cwd=tmp_path, check=True)
        return f"{name}.elf"

    return run


def test_names_the_section_and_the_symbol_that_grew_without_a_matrix(build, gen_ci):
    files = build("a.cpp", PROGRAM, "-DTAPS=100"), build("b.cpp", PROGRAM, "-DTAPS=1100")
    result = gen_ci("size", *files)
    assert (result.returncode, result.stderr) == (0, "")
    rows = [line.split() for line in result.stdout.splitlines()]
    for name in ".rodata", "dsp::Filter<3>::taps":
        assert ["100", "1,100", "+1,000", "+1000.00%", name] in rows
    assert "-1,000" in gen_ci("size", *reversed(files)).stdout


def test_debug_paths_and_renumbered_statics_are_no_change(build, gen_ci):
    f = "int f(int i) { static int first[9]; return first[i]++; }"
    g = "int _start(int i) { static int second[5]; return second[i]++; }"
    result = gen_ci("size", build("a.c", f + g), build("a-much-longer-name.c", g + f))
    assert result.stdout.startswith("No change in size")


def test_with_a_core_the_new_image_has_to_fit(build, gen_ci, write_matrix):
    write_matrix("cores: {c: {memory: {all: {origin: 0, size: 1KiB}}}}\nstages: {s: {run: make}}")
    small, large = (build(f"{n}.cpp", PROGRAM, f"-DTAPS={n}", "-Wl,-Ttext=0") for n in (100, 1100))
    assert gen_ci("size", large, small, "--core=c").returncode == 0
    result = gen_ci("size", small, large, "--core=c")
    assert result.returncode == 1
    assert "Regions of 1100.cpp.elf" in result.stdout


def test_one_file_needs_a_core(gen_ci):
    result = gen_ci("size", "a.elf")
    assert result.returncode == 2
    assert "give --core" in result.stderr
