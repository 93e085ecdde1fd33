import struct
import subprocess

import pytest

from gen_ci.errors import InputError
from gen_ci.image import measure as measuring
from gen_ci.matrix.cores import Region

ROM = Region.model_construct(origin=0x40200000, size=1 << 20)


def measure(image, regions):
    return measuring.measure(image, "image", "dsp", regions)


def ram(size, **reserve):
    return Region.model_construct(origin=0x3FFE0000, size=size, reserve=reserve)


@pytest.fixture
def image(xtensa_image):
    return xtensa_image[0]


@pytest.fixture
def linker(xtensa_image):
    return xtensa_image[1]


@pytest.fixture
def binutil(need):
    def run(name, *arguments):
        return subprocess.check_output([need(f"xtensa-lx106-elf-{name}"), *arguments], text=True)

    return run


def test_agrees_with_binutils(image, linker, binutil, tmp_path):
    usage = measure(image, {"rom": ROM, "ram": ram(1 << 17)})
    assert usage.faults == []
    assert {region.name: region.used for region in usage.regions} == linker
    binutil("objcopy", "-O", "binary", image, tmp_path / "rom.bin")
    assert usage.regions[0].used == (tmp_path / "rom.bin").stat().st_size
    _, data, bss = map(int, binutil("size", image).splitlines()[1].split()[:3])
    assert 0 <= usage.regions[1].used - data - bss < 256  # the arena's alignment


@pytest.mark.parametrize("over", [0, 1])
def test_reserves_count_to_the_byte(image, linker, over):
    usage = measure(
        image, {"rom": ROM, "ram": ram(linker["ram"] + 300 - over, stack=200, heap=100)}
    )
    assert (usage.regions[1].over, len(usage.faults)) == (over, over)


def test_sections_pushed_past_the_end_count_against_their_region(image, linker, binutil):
    usage = measure(image, {"rom": ROM, "ram": ram(1000)})
    assert (usage.regions[1].over, len(usage.faults)) == (linker["ram"] - 1000, 1)
    rows = map(str.split, binutil("nm", "--size-sort", "--reverse-sort", image).splitlines())
    in_ram = [(name, int(size, 16)) for size, kind, name in rows if kind in "BD"]
    assert usage.regions[1].largest == in_ram


def test_a_hole_is_free(image, linker):
    (both,) = measure(image, {"all": ram(4 << 20)}).regions
    assert both.used == linker["rom"] + linker["ram"]


def test_a_stripped_image_is_still_measured(image, linker, binutil, tmp_path):
    binutil("strip", image, "-o", tmp_path / "bare.elf")
    (_, region) = measure(tmp_path / "bare.elf", {"rom": ROM, "ram": ram(1000)}).regions
    assert (region.used, region.largest) == (linker["ram"], [])


def test_blank_load_addresses_mean_the_run_addresses(image, linker, tmp_path):
    content = bytearray(image.read_bytes())
    table, width, count = struct.unpack_from("<I10xHH", content, 28)
    for index in range(count):
        struct.pack_into("<I", content, table + index * width + 12, 0)
    (tmp_path / "blank.elf").write_bytes(content)
    usage = measure(tmp_path / "blank.elf", {"rom": ROM, "ram": ram(1 << 17)})
    assert (usage.faults, usage.regions[0].used) == ([], linker["rom"] - 1200)


def test_refuses_what_is_not_a_whole_linked_image(image, need, tmp_path):
    (tmp_path / "text").write_text("")
    (tmp_path / "cut").write_bytes(image.read_bytes()[:-50])
    subprocess.run([need("xtensa-lx106-elf-as"), "text", "-o", "object"], cwd=tmp_path, check=True)
    causes = {"text": "not an ELF", "cut": "cut off", "object": "not a linked", "no": "cannot read"}
    for name, words in causes.items():
        with pytest.raises(InputError, match=words):
            measure(tmp_path / name, {"rom": ROM})


@pytest.fixture
def size(image, gen_ci, write_matrix, tmp_path):
    def run(regions):
        write_matrix(f"cores: {{dsp: {{memory: {{{regions}}}}}}}\nstages: {{build: {{run: make}}}}")
        summary = {"GITHUB_STEP_SUMMARY": tmp_path / "summary.md"}
        return gen_ci("size", image, "--core", "dsp", env=summary)

    return run


def test_shows_bars_here_and_in_the_job_summary(size, tmp_path):
    result = size("""rom: {origin: 0x40200000, size: 1MiB},
        ram: {origin: 0x3ffe0000, size: 64KiB, reserve: {stack: 16KiB}}""")
    assert (result.returncode, result.stderr) == (0, "")
    row = ["ram", "███████▒▒▒▒▒░░░░░░░░", "57.5%", "21,280", "16,384", "65,536", "27,872"]
    assert row in map(str.split, result.stdout.splitlines())
    assert f"| {' | '.join(row)} |" in (tmp_path / "summary.md").read_text()


def test_over_budget_fails_with_the_bytes_and_the_largest_symbols(size):
    result = size("rom: {origin: 0x40200000, size: 1MiB}, ram: {origin: 0x3ffe0000, size: 20000}")
    assert result.returncode == 1
    assert "1,280 bytes over the budget of region ram on dsp" in result.stderr
    assert "Largest symbols in ram\n Bytes  Symbol\n20,000  arena\n" in result.stdout


def test_a_section_in_no_region_fails(size):
    result = size("ram: {origin: 0x3ffe0000, size: 64KiB}")
    assert result.returncode == 1
    assert "the stored copy of .data (1,200 bytes at 0x4020" in result.stderr


def test_a_core_without_regions_gets_no_verdict(size):
    result = size("")
    assert result.returncode == 2
    assert "cores.dsp: has no `memory`" in result.stderr
