"""Every image built for a core with `memory` has to fit it."""

import pytest

LINK = "xtensa-lx106-elf-gcc -nostdlib -T link.ld image.c -o"


@pytest.fixture
def build(run, write, need):
    need("xtensa-lx106-elf-gcc")
    write("image.c", "char arena[3000]; void _start(void) {}")
    write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.28)\nproject(x NONE)")

    def call(stages, budget="4KiB", linker_budget="1M"):
        write(
            "link.ld",
            f"MEMORY {{ ram : ORIGIN = 0x1000, LENGTH = {linker_budget} }}\n"
            "SECTIONS { .text : { *(.literal .text) } > ram .bss : { *(.bss) } > ram }",
        )
        return run(f"""
            cores:
              a:
                memory: {{ram: {{origin: 0x1000, size: {budget}}}}}
                simulator: {{command: [echo, ok, "{{program}}"]}}
            stages: {{{stages}}}
        """)

    return call


@pytest.mark.parametrize(
    "names", ["artifacts: out", "tests: {t: {program: out/image, expect: {contains: ok}}}"]
)
def test_an_artifact_or_test_program_is_measured(build, tmp_path, names):
    stage = f"s: {{cores: a, run: mkdir -p out; touch out/map; {LINK} out/image, {names}}}"
    fits = build(stage)
    assert fits.returncode == 0, fits.stderr
    assert "Memory of out/image on a" in fits.stdout

    over = build(stage, budget="2KiB")
    assert over.returncode == 1
    assert "bytes over the budget of region ram" in over.stderr
    assert "arena" in over.stdout
    assert not list(tmp_path.glob("gen-ci-out/*/s-a.tar"))


def test_a_cmake_stage_must_name_an_image(build):
    result = build("s: {cores: a, cmake: {}, artifacts: image.c}")
    assert result.returncode == 2
    assert "list the image under `artifacts`" in result.stderr


def test_a_library_is_left_to_the_build_that_links_it(build):
    linking = f"app: {{needs: lib, cmake: {{}}, run: {LINK} image, artifacts: image}}"
    result = build(f"lib: {{cores: a, cmake: {{}}, artifacts: image.c}}, {linking}")
    assert result.returncode == 0, result.stderr
    assert "app-a has to fit the memory" in result.stdout


def test_a_missing_image_is_called_missing(build):
    result = build("s: {cores: a, cmake: {}, artifacts: cmake-out/image}")
    assert result.returncode == 1
    assert "the artifact cmake-out/image is missing" in result.stderr


def test_the_linkers_own_overflow_gets_its_remedy(build):
    result = build(f"s: {{cores: a, run: {LINK} image}}", linker_budget="1K")
    assert result.returncode == 1
    assert "the image overflows a memory region: register fewer kernels" in result.stderr


def test_a_position_independent_image_is_measured(run, write, need):
    write("a.s", ".text\n.space 40000\n")
    link = f"{need('as')} a.s -o a.o && {need('ld')} -pie --no-dynamic-linker -e0 a.o -o a"
    result = run(f"""
        cores: {{a: {{memory: {{flash: {{origin: 0, size: 16KiB}}}}}}}}
        stages: {{s: {{cores: a, run: {link}, artifacts: a}}}}
    """)
    assert result.returncode == 1
    assert "over the budget of region flash" in result.stderr


def test_a_tool_for_the_host_is_not_held_against_the_core(build):
    result = build(
        f"s: {{cores: a, run: {LINK} image; cp /bin/true tool, artifacts: [image, tool]}}"
    )
    assert result.returncode == 0, result.stderr


def test_a_program_for_the_host_is_no_image_that_fits(build):
    tool = "s: {cores: a, run: cp /bin/true tool, artifacts: tool}"
    assert "is in no region" in build(tool).stderr
    linking = f"app: {{needs: s, cmake: {{}}, run: {LINK} image, artifacts: image}}"
    assert build(f"{tool}, {linking}").returncode == 0


COPY = "xtensa-lx106-elf-objcopy"


def test_a_raw_image_is_measured_by_the_elf_file_beside_it(build):
    stage = f"s: {{cores: a, run: {LINK} a.elf; {COPY} -O binary a.elf a.bin, artifacts: a.bin}}"
    assert build(stage).returncode == 0
    assert "bytes over the budget" in build(stage, budget="2KiB").stderr


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("b.bin", f"{COPY} -O binary a.elf b.bin"),
        ("a.hex", f"{COPY} -O ihex a.elf a.hex; rm a.elf"),
        ("b.signed", "head -c 64 /dev/zero > b.signed"),
        ("a.tgz", "tar czf a.tgz a.elf"),
    ],
)
def test_a_raw_image_alone_is_refused(build, name, command):
    result = build(f"s: {{cores: a, run: {LINK} a.elf; {command}, artifacts: {name}}}")
    assert result.returncode == 2
    assert f"{name} does not tell what it takes of each region" in result.stderr


def test_a_stage_may_convert_an_image_that_was_measured_or_hand_on_no_firmware(build):
    result = build(f"""
                s: {{cores: a, run: {LINK} a.elf, artifacts: a.elf}},
                sign: {{needs: s, run: {COPY} -O binary a.elf signed.bin, artifacts: signed.bin}},
                notes: {{cores: a, run: echo text > notes, artifacts: notes}}""")
    assert result.returncode == 0, result.stderr
    assert "notes-a has linked no image" in result.stdout


@pytest.mark.parametrize("form", ["binary", "ihex", "srec"])
@pytest.mark.parametrize("also", ["", ", a.elf"])
def test_a_raw_image_that_outgrows_the_memory_does_not_fit(build, write, form, also):
    write("image.c", 'const char name[] = "firmware"; int _start(int i) { return name[i] * i; }')
    name = {"binary": "out.bin", "ihex": "out.hex", "srec": "out.srec"}[form]
    pad = f"{COPY} -O binary a.elf raw; truncate -s %d raw; {COPY} -I binary -O {form} raw {name}"
    stages = f"""
                s: {{cores: a, run: {LINK} a.elf, artifacts: a.elf}},
                pad: {{needs: s, run: {pad}, artifacts: [{name}{also}]}}"""
    assert build(stages % 4096).returncode == 0
    assert "holds 4,097 bytes, and the memory of a stores only 4,096" in build(stages % 4097).stderr


@pytest.mark.parametrize(
    ("pack", "archive"),
    [
        ("tar czf out.tgz a.elf notes out.bin", "out.tgz"),
        ("cmake -E tar cf out.zip --format=zip out.bin", "out.zip, a.elf"),
        ("gzip -f out.bin", "out.bin.gz"),
    ],
)
def test_a_raw_image_in_an_archive_has_to_fit(build, write, pack, archive):
    write("image.c", 'const char name[] = "firmware"; int _start(int i) { return name[i] * i; }')
    write("notes", "text " * 2000)
    pad = f"{COPY} -O binary a.elf out.bin; truncate -s %d out.bin"
    stages = f"""
                s: {{cores: a, run: {LINK} a.elf, artifacts: a.elf}},
                pack: {{needs: s, run: {pad}; {pack}, artifacts: [{archive}]}}"""
    assert build(stages % 4096).returncode == 0
    assert "out.bin holds 4,097 bytes" in build(stages % 4097).stderr


def test_data_beside_an_image_is_not_taken_for_firmware(build):
    script = f"{LINK} a.elf; head -c 1M /dev/zero > vectors.bin"
    assert build(f"s: {{cores: a, run: {script}, artifacts: [a.elf, vectors.bin]}}").returncode == 0


def test_an_image_that_no_artifact_names_is_measured_too(build):
    result = build(f"s: {{cores: a, run: mkdir out; {LINK} out/a.elf}}", budget="2KiB")
    assert result.returncode == 1
    assert "does not hold out/a.elf" in result.stderr


def test_the_regions_may_come_from_the_linkers_map(run, gen_ci, write, folder_of, need):
    need("xtensa-lx106-elf-gcc")
    write("image.c", "char arena[3000]; void _start(void) {}")
    regions = "MEMORY { rom (rx) : ORIGIN = 0, LENGTH = 1K  ram (!x) : ORIGIN = 8K, LENGTH = 4K }"
    write("link.ld", regions + " SECTIONS { .text : { *(.text) } > rom .bss : { *(.bss) } > ram }")
    matrix = "cores: {a: {memory: a.map}}\nstages: {s: {cores: a, run: '%s', artifacts: a.elf}}"
    result = run(matrix % f"{LINK} a.elf -Wl,-Map=a.map")
    rows = [line.split() for line in result.stdout.splitlines()]
    assert [row[-2] for row in rows if row[:1] in (["rom"], ["ram"])] == ["1,024", "4,096"]
    assert "4,096" in gen_ci("size", folder_of("s-a") / "a.elf", "--core=a").stdout

    assert "s-a has no map a.map for a.elf" in run(matrix % f"{LINK} a.elf").stderr
    assert "a.map lists no memory region" in run(matrix % f"{LINK} a.elf; touch a.map").stderr
