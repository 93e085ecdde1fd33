"""The ways in which vendors' linker scripts lay out memory. Only addresses and sizes matter."""

import subprocess
from typing import NamedTuple

import pytest

from gen_ci.compare.sizes import image_change
from gen_ci.image.measure import measure
from gen_ci.matrix.cores import Region
from gen_ci.results.images import ImageResult, RegionResult

MEMORY = """MEMORY { FLASH : ORIGIN = 0, LENGTH = 64K  RAM : ORIGIN = 0x20000000, LENGTH = 8K
                     CCM : ORIGIN = 0x10000000, LENGTH = 4K }"""
START = ".text : { *(.text) } > FLASH  .data : { *(.data) } > RAM AT> FLASH"
BSS = f"{START} .bss : {{ *(.bss) }} > RAM"
TOP = "ORIGIN(RAM) + LENGTH(RAM)"


def region(origin, size, **reserve):
    return Region.model_construct(origin=origin, size=size, reserve=reserve)


class Linked(NamedTuple):
    image: ImageResult
    ram: RegionResult


@pytest.fixture
def link(tmp_path, need):
    """link(script, sizes, **reserve) measures an image whose sections have these sizes."""

    def run(script, sizes=(), regions=(), source="", **reserve):
        sizes = {".text": 512, ".data": 96, ".bss": 2000} | dict(sizes)
        lines = (f".section {name}\n.space {size}\n" for name, size in sizes.items())
        (tmp_path / "a.s").write_text("".join(lines) + f"{source}\n")
        (tmp_path / "a.ld").write_text(f"{MEMORY} SECTIONS {{ {script} }}")
        for tool, *words in ("as", "a.s", "-o", "a.o"), ("ld", "-Ta.ld", "-e0", "a.o", "-o", "a"):
            subprocess.run([need(f"xtensa-lx106-elf-{tool}"), *words], cwd=tmp_path, check=True)
        memory = {"ram": region(0x20000000, 8192, **reserve), "flash": region(0, 65536)}
        image = measure(tmp_path / "a", "a", "c", memory | dict(regions), with_symbols=True)
        return Linked(image, ram=image.regions[0])

    return run


@pytest.mark.parametrize("kind", ["(COPY)", "(INFO)", "(DSECT)", ""])
@pytest.mark.parametrize("over", [0, 1])
def test_a_heap_and_a_stack_that_are_not_allocated_add_up(link, kind, over):
    """As in CMSIS and the first Pico SDK. The linker gives both the same address."""
    script = (
        f"{BSS} .heap {kind} : {{ *(.heap) }} > RAM .stack_dummy {kind} : {{ *(.stack) }} > RAM"
    )
    _, ram = link(script, {".heap": 4096, ".stack": 2000 + over})
    assert (ram.used, ram.over) == (8192 + over, over)


def test_such_a_stack_counts_at_the_top_or_without_an_address(link):
    for address in f"{TOP} - 4K", "0":
        _, ram = link(
            f"{BSS} .stack {address} (COPY) : {{ *(.stack) }}", {".stack": 4096}, heap=2001
        )
        assert (ram.used, ram.over) == (6192, 1)


def test_such_a_section_counts_under_any_name(link):
    regions = {"ccm": region(0x10000000, 4096)}
    image, _ = link(f"{BSS} .arena (COPY) : {{ *(.arena) }} > CCM", {".arena": 4000}, regions)
    assert image.regions[2].used == 4000


def test_such_a_stack_in_no_region_fails(link):
    image, _ = link(f"{BSS} .stack (COPY) : {{ *(.stack) }} > CCM", {".stack": 100})
    (fault,) = image.faults
    assert fault.startswith(".stack (100 bytes at 0x10000000) is in no region")


@pytest.mark.parametrize(
    ("name", "address"),
    [(".defmt", "1"), ("log_strings", "0xffff8000"), (".stack_sizes", "0"), (".debug_info", "")],
)
def test_tables_for_tools_take_no_memory(link, name, address):
    image, ram = link(f"{BSS} {name} {address} (INFO) : {{ *({name}) }}", {name: 30000})
    assert (image.faults, ram.used, image.regions[1].used) == ([], 2096, 608)


def test_stm32s_heap_and_stack_count(link):
    _, ram = link(f"{BSS} ._user_heap_stack : {{ . = . + 0x200; . = . + 0x400; }} > RAM")
    assert ram.used == 2096 + 0x600


@pytest.mark.parametrize(("stack", "over"), [(2096, 0), (2097, 1), (3000, 904), (4096, 2000)])
def test_an_alignment_hole_is_no_room_for_a_reserve(link, stack, over):
    """As with the MPU's alignment in Zephyr."""
    _, ram = link(f"{START} .bss ALIGN(4096) : {{ *(.bss) }} > RAM", stack=stack)
    assert (ram.used, ram.holes, ram.over) == (2096, 4000, over)


def test_the_hole_below_a_stack_that_is_not_allocated_is_no_room_either(link):
    script = f"{BSS} .stack ALIGN(4096) (COPY) : {{ *(.stack) }} > RAM"
    assert link(script, {".stack": 4000}, heap=1000).ram.over == 904


@pytest.mark.parametrize("over", [0, 1])
def test_the_room_below_a_stack_at_the_top_is_a_heaps(link, over):
    script = f"{BSS} .stack {TOP} - 4K (NOLOAD) : {{ . += 4K; }} > RAM"
    assert link(script, heap=2000 + over).ram.over == over


def test_each_reserve_needs_its_room_in_one_piece(link):
    script = f"{BSS} .mailbox 0x20001410 (NOLOAD) : {{ . += 48; }} > RAM"
    assert link(script, heap=3040, stack=3008).image.faults == []
    image, ram = link(script, heap=4000)
    assert ram.over == 960
    assert "gaps between its sections" in image.faults[0]


FILLING_HEAP = f"{BSS} .heap (NOLOAD) : {{ . = ABSOLUTE({TOP}); }} > RAM"  # as in the Pico SDK


@pytest.mark.parametrize("over", [0, 1])
def test_a_heap_that_takes_the_rest_must_hold_its_reserve(link, over):
    assert link(FILLING_HEAP, heap=6096 + over).ram.over == over
    assert link(FILLING_HEAP, stack=over).ram.over == over


def test_a_heap_that_takes_the_rest_hides_no_growth(link):
    change = image_change(link(FILLING_HEAP).image, link(FILLING_HEAP, {".bss": 3000}).image)
    assert (change.total.change, change.regions[0].change) == (1000, 1000)


ELASTIC = {
    "fill": (".text", f"{BSS} .fill : {{ BYTE(255); . = ABSOLUTE(64K); }} > FLASH"),
    "fill behind the data's copy": (
        ".data",
        f"{BSS} .pad : {{ BYTE(1); . = ABSOLUTE(64K); }} > FLASH",
    ),
    "aligned heap": (".bss", f"{BSS} .heap ALIGN(1K) (NOLOAD) : {{ . = ABSOLUTE({TOP}); }} > RAM"),
    "unnamed room": (".bss", f"{BSS} .pool (NOLOAD) : {{ . = ABSOLUTE({TOP}); }} > RAM"),
    "stack below the data": (
        ".bss",
        ".text : { *(.text) *(.data) } > FLASH"
        " .stack (NOLOAD) : { . += LENGTH(RAM) - SIZEOF(.bss); } > RAM .bss : { *(.bss) } > RAM",
    ),
}


@pytest.mark.parametrize("layout", ELASTIC)
def test_room_that_takes_the_rest_neither_hides_growth_nor_makes_any(link, layout):
    section, script = ELASTIC[layout]
    small, large = (link(script, {section: size}).image for size in (1008, 3008))
    growth, saving = image_change(small, large), image_change(large, small)
    assert growth.total.change == max(region.change for region in growth.regions) == 2000
    assert max(change.change for change in (saving.total, *saving.regions)) <= 0


def test_padding_within_a_section_hides_no_growth_of_its_symbols(link):
    script = f"{START} .bss : {{ *(.bss) *(COMMON) . = ABSOLUTE({TOP}); }} > RAM"
    small, large = (link(script, source=f".comm table, {size}").image for size in (100, 2100))
    assert image_change(small, large).total.change == 2000


def test_a_buffer_is_no_spacer_whatever_its_section_is_called(link):
    script = f"{BSS} .dummy_rx (NOLOAD) : {{ *(.dummy_rx) }} > RAM"
    source = '.section .dummy_rx, "aw", @nobits\nrx: .space {}\n.size rx, . - rx'
    small, large = (link(script, source=source.format(size)).image for size in (100, 2100))
    assert image_change(small, large).total.change == 2000


def test_padding_within_a_section_hides_no_growth_of_bare_data(link):
    script = ".text : { *(.text) *(.data) . = ABSOLUTE(64K); } > FLASH =0xff"
    small, large = (link(script, {".data": size, ".bss": 0}).image for size in (96, 2144))
    assert image_change(small, large).total.change == 2048


def test_a_larger_stack_is_growth(link):
    images = (
        link(f"{BSS} .stack {TOP} - {size} (NOLOAD) : {{ . += {size}; }} > RAM").image
        for size in (1024, 2048)
    )
    assert image_change(*images).total.change == 1024


def test_code_seen_through_two_buses_fills_both_regions_and_grows_once(link):
    """As in ESP-IDF."""
    script = """.text : { *(.text) } > FLASH  .dram0.dummy (NOLOAD) : { . += SIZEOF(.text); } > RAM
                .data : { *(.data) } > RAM  .bss : { *(.bss) } > RAM"""
    (before, ram), (after, _) = link(script), link(script, {".text": 1512})
    assert ram.used == 512 + 2096
    assert image_change(before, after).total.change == 1000


def test_a_region_inside_another_is_measured_too(link):
    regions = {"dma": region(0x20000400, 2048, buffers=1000)}
    image, ram = link(BSS, regions=regions)
    assert ram.used == 2096
    assert ram.over == 0
    assert image.regions[2].used == 1072
    assert image.regions[2].over == 24


def test_a_section_that_was_put_into_an_inner_region_has_to_fit_it(link):
    script = f"{BSS} .state 0x3000 : {{ *(.state) }}"
    regions = {"state": region(0x3000, 512)}
    assert link(script, {'.state, "a"': 512}, regions).image.faults == []
    assert link(script, {'.state, "a"': 600}, regions).image.regions[2].over == 88


def test_a_section_that_runs_into_the_next_region_overflows_its_own(link):
    regions = {"ram": region(0x20000000, 2048), "next": region(0x20000800, 4096)}
    image, ram = link(BSS, regions=regions)
    assert (ram.over, image.regions[2].used) == (48, 0)
